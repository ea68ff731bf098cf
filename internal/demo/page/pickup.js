// The pickup points in view, each priced for one listing.

import { h, put } from "/console/kit/dom.js";
import { several } from "/console/kit/format.js";
import { PointMap } from "/console/kit/map.js";
import { call, track } from "./gateway.js";
import { days, euros, failure, townPicker } from "./parts.js";

/**
 * @typedef {object} Quote
 * @property {string} provider
 * @property {string} id
 * @property {string} name
 * @property {string} address
 * @property {number} lat
 * @property {number} lon
 * @property {number} price_minor
 * @property {number} min_days
 * @property {number} max_days
 */

/**
 * @param {import("./parts.js").Visit} visit
 * @param {{id: string, lat: number, lon: number, weightKg: number}} listing
 */
export function pickupMap({ signal, shop }, listing) {
  const summary = h("p", { id: "points", role: "status" }, "Pricing the points…");
  const choice = h("p", { id: "choice", role: "status" });
  /** @type {PointMap<Quote>} */
  const map = new PointMap({ label: "Pickup points", onPick: choose, onView: (box) => price(box).catch((error) => put(summary, failure(error))) });
  let latest = 0;

  /** @param {import("./parts.js").Box} box */
  async function price(box) {
    const turn = ++latest;
    const parcel = `from_lat=${listing.lat.toFixed(5)}&from_lon=${listing.lon.toFixed(5)}&weight_kg=${listing.weightKg}`;
    const reply = await call("Prices for the map", `/v1/delivery/quotes?${parcel}&bbox=${box.map((n) => n.toFixed(5))}&details=true&limit=2000`, undefined, signal);
    /** @type {{quotes: Quote[]}} */
    const { quotes } = await reply.json();
    if (turn !== latest) return;
    const prices = quotes.map((q) => q.price_minor);
    const [least, most] = [Math.min(...prices), Math.max(...prices)];
    map.show(quotes.map((q) => ({ ...q, label: euros(q.price_minor), tone: (q.price_minor - least) / (most - least || 1) })));
    put(summary, quotes.length > 0
      ? `${several(quotes.length, "point")} in view, from ${euros(least)}. Drag the map, or pick one.`
      : "No point in view takes this parcel.");
  }

  /** @param {Quote} quote */
  function choose(quote) {
    track("choose_point", { listing: listing.id, provider: quote.provider, point: quote.id });
    map.trace([quote]);
    put(choice, h("b", {}, `${euros(quote.price_minor)}, in ${days(quote.min_days, quote.max_days)}`), ` · ${quote.name} (${quote.provider}), ${quote.address}`);
  }

  map.fit(shop.town.bbox);
  return h("section", { class: "panel" },
    h("header", {}, h("div", {}, h("h2", {}, "Pick it up near you"), summary), townPicker(shop, () => map.fit(shop.town.bbox))),
    map.element, choice);
}
