// The sum behind one point's price, or the reason that it has none.

import { h } from "./kit/dom.js";
import { distance } from "./kit/format.js";
import { badge, notice, quiet, sentence } from "./parts.js";

/**
 * @typedef {{provider: string, id: string, lat: number, lon: number, name?: string, address?: string, source?: string}} Place
 * @typedef {{code: string, detail: string}} Reason
 * @typedef {object} Option
 * @property {string} tariff
 * @property {number} [price_minor]
 * @property {Reason} [reason]
 * @property {number} [billable_kg]
 * @property {Place & {distance_m: number}} [dropoff]
 * @property {{from_area: string, to_area: string, zone: string, min_days?: number, max_days?: number}} [route]
 * @property {{amount_minor: number, up_to_kg?: number, price_minor: number, source: string, extra_steps?: number, extra_price_minor?: number}} [base]
 * @property {{name: string, amount_minor: number, source: string}[]} [fees]
 * @typedef {{point: Place, shown: boolean, reason?: Reason, tariffs: Option[]}} Explanation
 * @typedef {(minor: number) => string} Spell
 */

/** @type {(e: Explanation, spell: Spell) => import("./parts.js").Child} */
export const explanation = ({ point, shown, reason, tariffs }, spell) => [
  h("h2", {}, point.name || `${point.provider} ${point.id}`),
  quiet([point.address, `${point.provider} ${point.id}`, point.source].filter(Boolean).join(" · ")),
  reason && notice("warn", h("b", {}, "No price. "), sentence(reason.detail)),
  tariffs.map((option, i) => tariff(option, shown && i === 0, spell)),
];

/** @type {(option: Option, offered: boolean, spell: Spell) => HTMLElement} */
function tariff({ tariff, price_minor, reason, billable_kg, dropoff, route, base, fees = [] }, offered, spell) {
  /** @type {(what: string, source: string, minor: number) => HTMLElement} */
  const line = (what, source, minor) => h("tr", {}, h("td", {}, what, h("small", {}, source)), h("td", { class: "number" }, spell(minor)));
  const days = route?.max_days && `, ${route.min_days === route.max_days ? "" : `${route.min_days} to `}${route.max_days} day${route.max_days === 1 ? "" : "s"}`;
  return h("section", { class: "tariff" },
    h("h3", {}, tariff, offered && badge("good", "offered")),
    dropoff && quiet(`From ${dropoff.name || dropoff.id}, ${distance(dropoff.distance_m)} from the seller.`),
    route && quiet(`${route.from_area || "Anywhere"} to ${route.to_area || "anywhere"}`, route.zone && `, zone ${route.zone}`, days || "", "."),
    reason && h("p", { class: "warn" }, sentence(reason.detail)),
    base && price_minor !== undefined && h("table", { class: "sum" },
      h("tbody", {},
        line(base.up_to_kg ? `${billable_kg} kg, at the rate up to ${base.up_to_kg} kg` : `${billable_kg} kg`, base.source, base.price_minor),
        !!base.extra_steps && line(`${base.extra_steps} × ${spell(base.extra_price_minor ?? 0)} for the weight over that`, "", base.amount_minor - base.price_minor),
        fees.map((fee) => line(fee.name, fee.source, fee.amount_minor))),
      h("tfoot", {}, line("Price", "", price_minor))));
}
