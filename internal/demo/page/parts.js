// What several of the shop's pages show.

import { h, svg } from "/console/kit/dom.js";
import { money } from "/console/kit/format.js";
import { track } from "./gateway.js";

/**
 * @typedef {import("/console/kit/viewport.js").Box} Box
 * @typedef {{name: string, bbox: Box}} Town
 * @typedef {{capacity: number, rate: number, seconds: number, patience: number, storm: {factor: number, at_seconds: number, seconds: number}}} StormPlan
 *
 * @typedef {object} Visit one page, from when it is asked for until the next is
 * @property {HTMLElement} main
 * @property {AbortSignal} signal
 * @property {{town: Town, towns: Town[], console: string, storm: StormPlan}} shop its town is the buyer's
 *
 * @typedef {{id: string, title: string, picture: string, priceMinor: number, town: string}} Listing
 */

export const euros = money("EUR", 2);

/** @type {(least: number, most: number) => string} */
export const days = (least, most) => (least !== most ? `${least}–${most} days` : `${most} day${most === 1 ? "" : "s"}`);

/** @param {Listing} listing */
export const picture = (listing) =>
  h("div", { class: "picture", style: { "--hue": String((Number(listing.id) * 67) % 360) } },
    svg("svg", { viewBox: "0 0 64 64", "aria-hidden": "true" }, svg("use", { href: `/demo/page/goods.svg#${listing.picture}` })));

/** @param {unknown} error */
export const failure = (error) => h("p", { class: "failure", role: "alert" }, error instanceof Error ? error.message : String(error));

/**
 * @param {Visit["shop"]} shop
 * @param {() => void} changed
 */
export function townPicker(shop, changed) {
  const onchange = () => {
    shop.town = shop.towns[select.selectedIndex];
    track("choose_town", { town: shop.town.name });
    changed();
  };
  const select = h("select", { onchange }, shop.towns.map((town) => h("option", { selected: town === shop.town }, town.name)));
  return h("label", { class: "town" }, "Deliver to ", select);
}
