// A listing, with "show number" and the pickup map.

import { h, put } from "/console/kit/dom.js";
import { several } from "/console/kit/format.js";
import { ask, track } from "./gateway.js";
import { euros, failure, picture } from "./parts.js";
import { pickupMap } from "./pickup.js";

const query = `query Listing($id: ID!) {
  listing(id: $id) { id title picture priceMinor town weightKg lat lon seller { name rating { stars reviews } } }
}`;

/** @type {Record<string, string>} */
const kinds = {
  TRACKING: "A tracking number: this seller counts their calls.",
  ANONYMOUS: "An anonymous number: this listing hides the seller's own.",
  REAL: "The seller's real number: nothing protects this listing.",
};

/**
 * @param {import("./parts.js").Visit} visit
 * @param {string} id
 */
export async function showListing(visit, id) {
  const { listing } = await ask("The listing", query, { id }, visit.signal);
  const back = h("a", { href: "#/" }, "← All listings");
  if (!listing) return put(visit.main, back, h("h1", {}, "There is no such listing"));
  track("view", { listing: id });

  const { name, rating } = listing.seller;
  put(visit.main, back,
    h("section", { class: "listing" }, picture(listing),
      h("div", {},
        h("h1", {}, listing.title),
        h("p", { class: "price" }, euros(listing.priceMinor)),
        h("p", {}, `${listing.town} · ${listing.weightKg} kg`),
        h("p", {}, `${name} · ★ ${rating.stars.toFixed(1)} from ${several(rating.reviews, "review")}`),
        phone(visit, id))),
    pickupMap(visit, listing));
}

/**
 * @param {import("./parts.js").Visit} visit
 * @param {string} id
 */
function phone({ signal }, id) {
  const answer = h("div", { role: "status" });
  const button = h("button", { class: "primary", id: "show-number", onclick: () => reveal().catch((error) => put(answer, failure(error))) }, "Show number");

  async function reveal() {
    track("show_number", { listing: id });
    const { listing } = await ask("The number", "query Number($id: ID!) { listing(id: $id) { phone { kind display error } } }", { id }, signal);
    if (listing.phone.error) throw new Error("No number can be shown just now.");
    put(button, listing.phone.display);
    put(answer, h("p", {}, kinds[listing.phone.kind]));
  }
  return h("div", { class: "phone" }, button, answer);
}
