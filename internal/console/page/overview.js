// Overview: traffic by service and route, and the process's memory.

import { ask } from "./api.js";
import { LineChart } from "./kit/chart.js";
import { h, patch } from "./kit/dom.js";
import { brief, bytes, count, duration, percent } from "./kit/format.js";
import { card, figures, keepUp, notice, table } from "./parts.js";

/**
 * @typedef {{rate: number, errors: number, shed: number, p50: number | null, p99: number | null}} Traffic
 * @typedef {Traffic & {service: string, route?: string, total: number, series?: Traffic[]}} Row
 * @typedef {{heap: number, goal: number, resident: number, cpu: number, collections: number, paused: number}} Vitals
 * @typedef {object} Overview
 * @property {string[]} alerts
 * @property {Row[]} rows
 * @property {number[]} times
 * @property {Vitals[]} process
 * @property {number} started
 * @property {number} goroutines
 * @property {number} memory_limit
 * @property {number} gc_share
 * @property {number} gc_count
 */

const services = ["gateway", "delivery", "phones", "collector", "other"];
const colour = (/** @type {number} */ i) => `var(--series-${i})`;
const colourOf = (/** @type {Row} */ row) => colour(services.indexOf(row.service));

/** @param {import("./parts.js").Visit} visit */
export function overview({ signal, query }) {
  const [service, route] = [query.get("service") ?? "", query.get("route") ?? ""];
  const charts = {
    rate: new LineChart({ label: "Requests a second", format: brief, leastTop: 2 }),
    p99: new LineChart({ label: "Latency, 99th percentile", format: duration, leastTop: 1e-4 }),
    faults: new LineChart({ label: "Errors and shed requests a second", format: brief, leastTop: 2 }),
    memory: new LineChart({ label: "Memory", format: bytes, binary: true, leastTop: 1 << 20 }),
    cpu: new LineChart({ label: "CPU, in cores", format: brief, leastTop: 0.1 }),
    gc: new LineChart({ label: "Collections a second", format: brief }),
  };
  const [head, routes] = [h("div", { class: "stack" }), h("div")];

  /** @param {Overview} o */
  function plot({ rows, times, process }) {
    const end = times.at(-1) ?? Date.now();
    /** @type {[number, number]} */
    const span = [Math.min(times[0] ?? end, end - 60_000), end];
    const charted = rows.filter((row) => (service ? row.service === service && (row.route ?? "") === route : !row.route));
    /** @type {(key: keyof Traffic) => import("./kit/chart.js").Series[]} */
    const each = (key) => charted.map((row) => ({ name: row.route ?? row.service, colour: colourOf(row), values: (row.series ?? []).map((t) => t[key]) }));
    /** @type {(key: "errors" | "shed", colour: string) => import("./kit/chart.js").Series} */
    const summed = (key, colour) => ({ name: key, colour, values: times.map((_, i) => charted.reduce((sum, row) => sum + (row.series?.[i][key] ?? 0), 0)) });
    /** @type {(key: keyof Vitals, i: number, name?: string) => import("./kit/chart.js").Series} */
    const vital = (key, i, name = key) => ({ name, colour: colour(i), values: process.map((v) => v[key]) });
    charts.rate.show(times, each("rate"), span);
    charts.p99.show(times, each("p99"), span);
    charts.faults.show(times, [summed("errors", "var(--bad)"), summed("shed", colour(2))], span);
    charts.memory.show(times, [vital("heap", 0), vital("goal", 4, "GC goal"), vital("resident", 1)], span);
    charts.cpu.show(times, [vital("cpu", 3, "cores")], span);
    charts.gc.show(times, [vital("collections", 2)], span);
  }

  const trouble = keepUp(signal, async () => {
    /** @type {Overview} */
    const o = await ask("overview", { query: { service, route }, signal });
    patch(head, o.alerts.map((alert) => notice("warn", alert)), headline(o));
    patch(routes, routeTable(o.rows));
    plot(o);
  });
  return [trouble, head,
    service && notice("quiet", "Traffic charts show only ", h("b", {}, `${service} ${route}`), ". ", h("a", { href: "#/overview" }, "Show every service")),
    h("div", { class: "grid" },
      card("Requests a second", null, charts.rate.element), card("Latency, p99", null, charts.p99.element),
      card("Errors and shedding, a second", null, charts.faults.element), card("Memory", null, charts.memory.element),
      card("CPU", null, charts.cpu.element), card("Garbage collections a second", null, charts.gc.element)),
    card("Services and routes", h("small", {}, "over the last 10 seconds"), routes)];
}

/** @param {Overview} o */
function headline(o) {
  const now = o.process.at(-1);
  const busiest = o.rows.filter((row) => !row.route).reduce((/** @type {Row | undefined} */ most, row) => (row.rate > (most?.rate ?? 0) ? row : most), undefined);
  return figures([
    ["Requests a second", brief(busiest?.rate ?? 0), busiest && `in ${busiest.service}, the busiest`],
    ["Latency, p99", duration(busiest?.p99), busiest && `median ${duration(busiest.p50)}`],
    ["Heap", bytes(now?.heap), o.memory_limit > 0 && o.memory_limit < 2 ** 62 && `limit ${bytes(o.memory_limit)}`],
    ["CPU spent on GC", percent(o.gc_share), `${count(o.gc_count)} since the start`],
    ["Goroutines", count(o.goroutines)],
    o.started > 0 && ["Up for", duration(Math.max(Date.now() / 1000 - o.started, 1))],
  ]);
}

/** @param {Row[]} rows */
function routeTable(rows) {
  /** @type {(n: number, tone: string) => HTMLElement} */
  const flagged = (n, tone) => h("span", { class: n > 0 ? tone : "quiet" }, brief(n));
  return table("Services and routes", {
    "Service or route": (row) => h("a", { class: row.route ? "route" : "service", href: `#/overview?${new URLSearchParams({ service: row.service, route: row.route ?? "" })}` },
      !row.route && h("i", { class: "swatch", style: { color: colourOf(row) } }), row.route ?? row.service),
    "#Requests/s": (row) => brief(row.rate),
    "#Median": (row) => duration(row.p50),
    "#p99": (row) => duration(row.p99),
    "#Errors/s": (row) => flagged(row.errors, "bad"),
    "#Shed/s": (row) => flagged(row.shed, "warn"),
    "#Since the start": (row) => count(row.total),
  }, rows, "No service is on. Add a section for one to the config, and restart.");
}
