// Phones: pools, leases, the audit trail and calls. Real numbers arrive masked.

import { ask } from "./api.js";
import { h, patch, put } from "./kit/dom.js";
import { count, duration, moment, percent, several } from "./kit/format.js";
import { action, badge, card, code, field, figures, keepUp, load, meter, notice, quiet, searchForm, select, table, tabs } from "./parts.js";

/**
 * @typedef {import("./parts.js").Visit} Visit
 * @typedef {import("./parts.js").Child} Child
 * @typedef {{pool: string, free: number, leased: number, cooling: number}} Pool
 * @typedef {{phone: string, state?: string, kind?: string, user?: string, label?: string, item?: string, until?: string, free_at?: string}} Lease
 * @typedef {{time: string, via: string, token?: string, viewer?: string, user: string, item?: string, kind?: string, error?: string}} Reveal
 * @typedef {{day: string, calls: number, answered: number, missed: number, seconds: number}} Day
 * @typedef {{time: string, kind: string, to: string, from?: string, item?: string, status: string, seconds: number}} Call
 */

/** @type {Record<string, (visit: Visit) => Child>} */
const parts = { "": pools, seller, audit, calls };

/** @param {Visit} visit */
export function phones(visit) {
  const part = Object.hasOwn(parts, visit.part) ? visit.part : "";
  return [tabs("phones", { "": "Pools", seller: "A seller", audit: "Audit trail", calls: "Calls" }, part), parts[part](visit)];
}

/** @param {string} word */
const spaced = (word) => word.replaceAll("_", " ");

/** @param {string | undefined} user */
const sellerLink = (user) => user && h("a", { href: `#/phones/seller?${new URLSearchParams({ user })}` }, user);

/** @type {(label: string, name: string, query: URLSearchParams, props?: import("./parts.js").Props) => HTMLElement} */
const textField = (label, name, query, props) => field(label, h("input", { name, id: name, value: query.get(name), autocomplete: "off", ...props }));

/**
 * Shows a list a page at a time, each in the place of the one before.
 * @param {(after?: string) => Promise<[content: Child, next: string | undefined]>} page
 */
function paged(page) {
  const place = h("div", { class: "stack", tabindex: -1 });
  /** @type {(trail: (string | undefined)[]) => Promise<Child>} */
  const turnTo = async (trail) => {
    const [content, next] = await page(trail.at(-1));
    /** @type {(text: string, to: (string | undefined)[]) => HTMLElement} */
    const turn = (text, to) => action(text, place, () => (place.focus(), turnTo(to)), { class: text.toLowerCase() });
    return [content, h("div", { class: "row" }, trail.length > 1 && turn("Previous", trail.slice(0, -1)), next && turn("Next", [...trail, next]))];
  };
  return load(place, () => turnTo([undefined]));
}

/** @param {Visit} visit */
function pools({ signal, query }) {
  const [pool, state] = [query.get("pool") || "tracking", query.get("state") ?? ""];
  const counts = h("div", { class: "stack" });
  const trouble = keepUp(signal, async () => {
    /** @type {{remote_sources: string[] | null, pools: Pool[], reveals: Record<string, number>}} */
    const o = await ask("phones", { signal });
    patch(counts,
      !!o.remote_sources?.length && notice("quiet", `These numbers come from a service of yours, and are not listed here: ${o.remote_sources.join(", ")}.`),
      h("div", { class: "grid" }, o.pools.map(poolCard)),
      card("What listings showed", h("small", {}, "since this process started"), figures(Object.entries(o.reveals).map(([outcome, n]) => [spaced(outcome), count(n)]))));
  }, 5000);
  return [trouble, counts, card("Numbers and leases", null,
    searchForm("phones/",
      field("Pool", select({ name: "pool", id: "pool" }, [["tracking", "Tracking"], ["anonymous", "Anonymous"]], pool)),
      field("State", select({ name: "state", id: "state" }, [["", "Any"], ["leased", "Leased"], ["cooling", "Cooling"], ["free", "Free"]], state))),
    paged(async (after) => {
      /** @type {{numbers: Lease[], next?: string}} */
      const { numbers, next } = await ask(`phones/pools/${encodeURIComponent(pool)}`, { query: { state, after }, signal });
      return [table("Numbers", {
        Number: (n) => code(n.phone), State: (n) => badge(n.state === "free" ? "good" : n.state === "cooling" ? "warn" : "quiet", n.state),
        Seller: (n) => [sellerLink(n.user), n.label && ` (${n.label})`], Item: (n) => n.item,
        Until: (n) => (n.state === "free" ? "" : n.until || n.free_at ? moment(n.until ?? n.free_at) : "no\u00a0end"),
      }, numbers, state ? `No number is ${state}.` : ["The pool is empty. Add numbers with ", code(`POST /v1/phones/pools/${pool}`), "."]), next];
    }))];
}

/** @param {Pool} p */
function poolCard({ pool, free, leased, cooling }) {
  const all = free + leased + cooling;
  return card(`The ${pool} pool`, all > 0 && 10 * free <= all ? badge("warn", "running low") : h("small", {}, several(all, "number")),
    meter([[leased / all, "var(--series-0)"], [cooling / all, "var(--series-2)"]]),
    figures([["Leased", count(leased)], ["Cooling", count(cooling)], ["Free", count(free)]]));
}

/** @param {Visit} visit */
function seller({ signal, query }) {
  const user = query.get("user");
  return [card("Look up a seller", null, searchForm("phones/seller", textField("Seller's id", "user", query, { required: true }))),
    user && load(h("div", { class: "stack" }), async () => {
      /** @type {{numbers: {label?: string, masked: string}[], leases: Lease[]}} */
      const found = await ask("phones/seller", { query: { user }, signal });
      const same = new URLSearchParams({ user });
      return [
        card("Real numbers", h("small", {}, h("a", { href: `#/phones/audit?${same}` }, "Who asked"), " · ", h("a", { href: `#/phones/calls?${same}` }, "Calls")),
          table("Real numbers", { Number: (n) => code(n.masked), Label: (n) => n.label }, found.numbers, "The store has no number of this seller's.")),
        card("Leases", null, table("Leases", {
          Number: (l) => code(l.phone), Kind: (l) => l.kind, Label: (l) => l.label, Item: (l) => l.item, Until: (l) => (l.until ? moment(l.until) : "no\u00a0end"),
        }, found.leases, "This seller has no lease."))];
    })];
}

/** @param {Visit} visit */
function audit({ signal, query }) {
  const asked = { minutes: "60", ...Object.fromEntries(query) };
  return card("Who was shown what", h("small", {}, "oldest first"),
    searchForm("phones/audit", textField("Seller", "user", query), textField("Viewer", "viewer", query),
      field("In the last", select({ name: "minutes", id: "minutes" }, [["5", "5 minutes"], ["60", "hour"], ["1440", "day"], ["43200", "30 days"], ["0", "all that is kept"]], asked.minutes))),
    paged(async (after) => {
      /** @type {{entries: Reveal[], next?: string, damaged_records?: number}} */
      const { entries, next, damaged_records: damaged } = await ask("phones/audit", { query: { ...asked, after }, signal });
      return [[!!damaged && notice("bad", `${several(damaged, "record")} of the trail could not be read.`), table("Audit trail", {
        Time: (e) => moment(e.time), Seller: (e) => sellerLink(e.user), Item: (e) => e.item, Viewer: (e) => e.viewer,
        Shown: (e) => (e.error ? badge("bad", spaced(e.error)) : badge(e.kind === "real" ? "warn" : "good", e.kind)), Through: (e) => [e.via, e.token && ` (${e.token})`],
      }, entries, next ? "Nothing so far. There is more to search." : "No number was asked for in that time.")], next];
    }));
}

/** @param {Visit} visit */
function calls({ signal, query }) {
  const report = h("div", { class: "stack" });
  put(report, quiet("Counting…"));
  return [card("Calls to leased numbers", h("small", {}, "the last 30 days, unless you give others"),
    searchForm("phones/calls", textField("Seller", "user", query, { placeholder: "all" }), textField("From", "from", query, { type: "date" }), textField("To", "to", query, { type: "date" }))),
  load(report, async () => {
    /** @type {{timezone: string, days: Day[], calls: Call[], truncated: boolean}} */
    const r = await ask("phones/calls", { query: Object.fromEntries(query), signal });
    const sum = (/** @type {"calls" | "answered" | "seconds"} */ key) => r.days.reduce((total, day) => total + day[key], 0);
    const most = Math.max(...r.days.map((day) => day.calls));
    return [
      figures([["Calls", count(sum("calls"))], ["Answered", percent(sum("answered") / sum("calls"))], ["An answered call lasts", duration(sum("seconds") / sum("answered"))]]),
      card("By day", h("small", {}, r.timezone), table("Calls by day", {
        Day: (d) => d.day, "#Calls": (d) => count(d.calls), "#Answered": (d) => count(d.answered), "#Missed": (d) => count(d.missed), "#Talk": (d) => duration(d.seconds),
        "Answered and missed": (d) => meter([[d.answered / most, "var(--series-0)"], [d.missed / most, "var(--series-2)"]]),
      }, r.days.toReversed(), "There was no call in these days.")),
      r.calls.length > 0 && card("Each call", r.truncated && h("small", {}, `the last ${count(r.calls.length)}`), table("Calls", {
        Time: (c) => moment(c.time), From: (c) => code(c.from ?? "withheld"), To: (c) => code(c.to), Item: (c) => c.item, Outcome: (c) => c.status, "#Length": (c) => duration(c.seconds),
      }, r.calls.toReversed(), ""))];
  })];
}
