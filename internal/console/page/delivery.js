// Delivery: the map of prices.

import { ask, onlyLatest } from "./api.js";
import { bookDesk } from "./delivery-book.js";
import { explanation } from "./delivery-explain.js";
import { h, put } from "./kit/dom.js";
import { count, money, several } from "./kit/format.js";
import { PointMap } from "./kit/map.js";
import { card, field, load, quiet, select, tabs, valuesOf } from "./parts.js";

/**
 * @typedef {{box: import("./kit/map.js").Box, seller: [number, number], providers: string[], decimals: number, default_size_cm: string}} Outline
 * @typedef {{provider: string, id: string, lat: number, lon: number, price_minor: number | null}} Point
 * @typedef {{total: number, served: number, lowest_minor: number, highest_minor: number, points: Point[]}} Survey
 */

/** @param {import("./parts.js").Visit} visit */
export function delivery(visit) {
  const { signal, part } = visit;
  return [tabs("delivery", { "": "Map", book: "Tariff book" }, part === "book" ? part : ""),
    part === "book" ? bookDesk(visit) : load(h("div", { class: "stack" }), async () => {
      const [status, outline] = await Promise.all([ask("delivery", { signal }), ask("delivery/outline", { signal })]);
      if (!outline) return card("There is no book yet", null, quiet(h("a", { href: "#/delivery/book" }, "Upload one"), ", and its prices will show here."));
      return priceMap(visit, outline, money(status.currency, outline.decimals));
    })];
}

/**
 * @param {import("./parts.js").Visit} visit
 * @param {Outline} outline
 * @param {(minor: number | null) => string} spell
 */
function priceMap({ signal, session }, outline, spell) {
  const [nextSurvey, nextExplanation] = [onlyLatest(signal), onlyLatest(signal)];
  const summary = h("div", { id: "summary", class: "map-foot", role: "status" });
  const detail = h("aside", { id: "explanation", class: "card", "aria-live": "polite" },
    h("h2", {}, "Why this price?"), quiet("Pick a point for the sum behind its price, or the reason it has none. Drag the pin to move the seller."));
  const form = parcelForm(outline, refresh);
  const { from_lat: lat, from_lon: lon, radius_km: radius } = /** @type {Record<string, HTMLInputElement>} */ (/** @type {unknown} */ (form.elements));
  /** @type {Point | undefined} */
  let picked;
  let pause = 0;

  /** @type {PointMap<Point>} */
  const map = new PointMap({
    label: "Pickup points", tiles: session.tiles, attribution: session.attribution, onView: survey,
    onPick: (point) => ((picked = point), explain()),
    onSeller: (at) => {
      [lat.value, lon.value] = [at.lat.toFixed(5), at.lon.toFixed(5)];
      refresh();
    },
  });

  // People write a decimal comma, and a size with spaces or ×.
  const parcel = () => Object.fromEntries(Object.entries(valuesOf(form)).map(([name, text]) =>
    [name, name === "provider" ? text : text.replace(/,(?=\d{1,2}\b|\d{4})/g, ".").replace(/\s*[x×*]\s*/gi, "x")]));

  function placeSeller() {
    const { from_lat, from_lon, radius_km } = parcel();
    const at = { lat: parseFloat(from_lat), lon: parseFloat(from_lon) };
    map.setSeller(Math.abs(at.lat) <= 90 && Math.abs(at.lon) <= 180 ? at : null, 1000 * (Number(radius_km || radius.placeholder) || 0));
  }

  function refresh() {
    placeSeller();
    pause ||= setTimeout(() => ((pause = 0), survey(), explain()), 100);
  }

  function survey() {
    const query = { ...parcel(), bbox: map.box().map((edge) => edge.toFixed(5)).join() };
    load(summary, async () => {
      /** @type {Survey} */
      const s = await ask("delivery/survey", { query, signal: nextSurvey() }).catch((error) => {
        if (error.name !== "AbortError") map.show([]); // no price may outlast its parcel
        throw error;
      });
      map.show(s.points.map((p) => (p.price_minor === null
        ? { ...p, tone: null }
        : { ...p, label: spell(p.price_minor), tone: (p.price_minor - s.lowest_minor) / (s.highest_minor - s.lowest_minor || 1) })));
      return legend(s, spell);
    });
  }

  function explain() {
    if (!picked) return;
    const point = picked;
    map.trace([point]);
    load(detail, async () => {
      /** @type {import("./delivery-explain.js").Explanation} */
      const e = await ask("delivery/explain", { query: { ...parcel(), point_provider: point.provider, point_id: point.id }, signal: nextExplanation() });
      const dropoff = e.shown && e.tariffs[0].dropoff;
      map.trace(dropoff ? [dropoff, point] : [point]);
      return explanation(e, spell);
    });
  }

  placeSeller();
  map.fit(outline.box);
  put(summary, "Pricing the points…");
  return [form, h("div", { class: "split" }, h("section", { class: "card flush" }, map.element, summary), detail)];
}

/**
 * @param {Outline} outline
 * @param {() => void} oninput
 */
function parcelForm({ seller, providers, default_size_cm }, oninput) {
  /** @type {(label: string, name: string, props: import("./parts.js").Props) => HTMLElement} */
  const number = (label, name, props) => field(label, h("input", { name, inputmode: "decimal", autocomplete: "off", ...props }));
  return h("form", { class: "card row", "aria-label": "Parcel", oninput, onsubmit: () => false },
    number("Weight, kg", "weight_kg", { value: "1.5" }),
    number("Size, cm", "size_cm", { placeholder: default_size_cm, inputmode: "text" }),
    number("Value", "value", { placeholder: "0" }),
    number("Seller's latitude", "from_lat", { value: seller[0].toFixed(5) }),
    number("Longitude", "from_lon", { value: seller[1].toFixed(5) }),
    number("Reach, km", "radius_km", { placeholder: "50" }),
    field("Carrier", select({ name: "provider" }, [["", "Any"], ...providers.map((p) => /** @type {[string, string]} */ ([p, p]))])));
}

/**
 * @param {Survey} s
 * @param {(minor: number) => string} spell
 */
function legend(s, spell) {
  if (s.total === 0) return "No point is in view.";
  return [
    h("span", {}, `${count(s.served)} of ${several(s.total, "point")} in view take${s.served === 1 ? "s" : ""} this parcel.`,
      s.points.length < s.total && ` ${count(s.points.length)} are drawn; zoom in for all.`),
    s.served > 0 && h("span", { class: "key" }, spell(s.lowest_minor), h("i", { class: "ramp" }), spell(s.highest_minor)),
    s.served < s.total && h("span", { class: "key" }, h("i", { class: "ring" }), "no price")];
}
