// Gateway: back ends, routes, the cache, and a box for GraphQL queries.

import { ask, onlyLatest } from "./api.js";
import { h, patch, put } from "./kit/dom.js";
import { count, duration, indent, percent } from "./kit/format.js";
import { badge, block, card, code, field, figures, keepUp, load, meter, notice, select, table } from "./parts.js";

/**
 * @typedef {{address: string, up: boolean, limit: number, in_flight: number, waiting: number, admitted: number, refused: number, would_refuse: number, latency_seconds: number, baseline_seconds: number}} Backend
 * @typedef {{label: string, host: string, path: string, to?: string[], graphql: boolean, auth: string, shed: string, rate: number, rate_seconds: number, cache_seconds: number | null}} Route
 * @typedef {{connections: number, max_connections: number, cache: Record<string, number>, backends: Backend[], routes: Route[]}} Status
 */

/** @param {import("./parts.js").Visit} visit */
export function gateway({ signal }) {
  const [state, box, routes] = [h("div", { class: "stack" }), h("div"), h("div")];
  let offered = "";
  const trouble = keepUp(signal, async () => {
    /** @type {Status} */
    const s = await ask("gateway", { signal });
    patch(state, headline(s), card("Back ends", null, backendTable(s.backends)));
    patch(routes, card("Routes", null, routeTable(s.routes)));
    const labels = s.routes.filter((route) => route.graphql).map((route) => route.label);
    if (labels.join() !== offered) put(box, labels.length > 0 && queryBox(labels, signal));
    offered = labels.join();
  });
  return [trouble, state, box, routes];
}

/** @param {Status} s */
function headline({ backends, connections, max_connections, cache }) {
  const cached = Object.values(cache).reduce((sum, n) => sum + n, 0);
  const results = Object.entries(cache).filter(([, n]) => n > 0).map(([result, n]) => `${count(n)} ${result}`);
  return figures([
    ["Back ends up", `${count(backends.filter((b) => b.up).length)} of ${count(backends.length)}`],
    ["Connections", count(connections), `of ${count(max_connections)}`],
    ["Shed", count(backends.reduce((sum, b) => sum + b.refused, 0)), "since the start"],
    ["Answered by the cache", percent(1 - cache.miss / cached), results.join(" · ") || "no request on a cached route"],
  ]);
}

/** @param {Backend[]} backends */
const backendTable = (backends) => table("Back ends", {
  Address: (b) => code(b.address), Health: (b) => badge(b.up ? "good" : "bad", b.up ? "up" : "down"),
  "In flight, of its limit": (b) => [`${count(b.in_flight)} of ${count(b.limit)}`, meter([[b.in_flight / b.limit, "var(--series-0)"]])],
  "#Waiting": (b) => count(b.waiting), "#Latency": (b) => duration(b.latency_seconds), "#When idle": (b) => duration(b.baseline_seconds),
  "#Admitted": (b) => count(b.admitted), "#Shed": (b) => [count(b.refused), b.would_refuse > 0 && h("small", {}, `${count(b.would_refuse)} would have been`)],
}, backends, "No route has a back end.");

/** @param {Route[]} routes */
const routeTable = (routes) => table("Routes", {
  Name: (r) => h("a", { href: `#/overview?${new URLSearchParams({ service: "gateway", route: r.label })}` }, r.label),
  Matches: (r) => (r.path ? code(r.host + r.path) : badge("quiet", "internal")),
  To: (r) => (r.graphql ? badge("quiet", "GraphQL") : r.to?.map((address) => h("div", {}, code(address)))),
  Auth: (r) => r.auth, Shedding: (r) => (r.shed === "on" ? r.shed : badge("warn", r.shed)),
  Rate: (r) => (r.rate > 0 ? `${count(r.rate)} in ${duration(r.rate_seconds)}` : "any"), Cache: (r) => (r.cache_seconds === null ? "off" : r.cache_seconds ? duration(r.cache_seconds) : "as replies say"),
}, routes, "There is no route.");

/** @type {(labels: string[], signal: AbortSignal) => HTMLElement} */
function queryBox(labels, signal) {
  const next = onlyLatest(signal);
  const route = select({}, labels.map((label) => [label, label]));
  const query = h("textarea", { id: "query", rows: 7, spellcheck: "false" }, "{\n  __schema { queryType { fields { name } } }\n}");
  const variables = h("textarea", { id: "variables", rows: 2, spellcheck: "false", placeholder: "{}" });
  const authorization = h("input", { autocomplete: "off", placeholder: "Bearer …" });
  const result = h("div", { id: "result", class: "stack", "aria-live": "polite" });

  const run = () => load(result, async () => {
    const given = variables.value.trim() || "{}";
    try {
      JSON.parse(given);
    } catch (error) {
      return notice("bad", `The variables are not JSON: ${/** @type {Error} */ (error).message}`);
    }
    const body = `{"query":${JSON.stringify(query.value)},"variables":${given}}`; // as typed, so that long numbers stay whole
    /** @type {{status: number, seconds: number, body: string, cut: boolean}} */
    const reply = await ask("gateway/graphql", { method: "POST", body: JSON.stringify({ route: route.value, authorization: authorization.value, body }), signal: next() });
    return [h("p", {}, badge(reply.status === 200 ? "good" : "bad", reply.status), ` in ${duration(reply.seconds)}`, reply.cut && "; only its start is shown"), block(indent(reply.body))];
  });
  return card("GraphQL", h("small", {}, "as a client of the route; a mutation takes effect"), h("div", { class: "halves" },
    h("form", {
      class: "stack", onsubmit: () => (run(), false),
      onkeydown: (/** @type {KeyboardEvent} */ event) => void (event.key === "Enter" && (event.ctrlKey || event.metaKey) && run()),
    }, field("Query", query), field("Variables", variables),
    h("div", { class: "row" }, labels.length > 1 && field("Route", route), field("Authorization", authorization), h("button", { id: "run", class: "primary", title: "Ctrl+Enter" }, "Run"))),
    result));
}
