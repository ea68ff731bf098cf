// Search results, each with the cheapest delivery to the buyer's town.

import { h, put } from "/console/kit/dom.js";
import { several } from "/console/kit/format.js";
import { ask, track } from "./gateway.js";
import { euros, failure, picture, townPicker } from "./parts.js";

const query = `query Results($search: String, $bbox: [Float!]) {
  listings(search: $search, limit: 60) { id title picture priceMinor town seller { rating { stars } } delivery(bbox: $bbox) { priceMinor } }
}`;

/** @typedef {import("./parts.js").Listing & {seller: {rating: {stars: number}}, delivery: {priceMinor: number | null}}} Result */

/**
 * @param {import("./parts.js").Visit} visit
 * @param {string} words
 */
export async function showSearch({ main, signal, shop }, words) {
  const input = h("input", { type: "search", value: words, maxlength: 100, placeholder: "Lamp, bicycle, tent…", "aria-label": "Search" });
  const heading = h("h1", { role: "status" });
  const results = h("ul", { class: "results" });
  let latest = 0;

  async function search() {
    const turn = ++latest;
    /** @type {{listings: Result[]}} */
    const { listings } = await ask("Results, with delivery", query, { search: input.value, bbox: shop.town.bbox }, signal);
    if (turn !== latest) return;
    put(heading, listings.length > 0 ? several(listings.length, "listing") : "Nothing", input.value.trim() && ` for “${input.value.trim()}”`);
    put(results, listings.map(card));
  }
  const searchAgain = () => search().catch((error) => put(results, h("li", {}, failure(error))));

  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    history.replaceState(null, "", `#/?${new URLSearchParams({ q: input.value })}`);
    track("search", { words: input.value });
    return searchAgain();
  }

  await search();
  put(main, h("form", { role: "search", onsubmit }, input, h("button", { class: "primary" }, "Search"), townPicker(shop, searchAgain)), heading, results);
}

/** @param {Result} listing */
const card = (listing) =>
  h("li", {}, h("a", { class: "card", href: `#/listing/${listing.id}` },
    picture(listing),
    h("b", {}, euros(listing.priceMinor)),
    h("span", {}, listing.title),
    h("small", {}, `${listing.town} · ★ ${listing.seller.rating.stars.toFixed(1)}`),
    listing.delivery.priceMinor === null
      ? h("small", {}, "Collection only")
      : h("small", { class: "good" }, `Delivery from ${euros(listing.delivery.priceMinor)}`)));
