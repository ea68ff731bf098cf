// The API reference, drawn from the OpenAPI document of the services that are on.

import { ask, download } from "./api.js";
import { h } from "./kit/dom.js";
import { badge, card, code, field, load, quiet, table } from "./parts.js";

/**
 * @typedef {import("./parts.js").Child} Child
 * @typedef {Record<string, any>} Node any object of the document
 */

const methods = ["get", "post", "put", "patch", "delete"];

/** @param {import("./parts.js").Visit} visit */
export const reference = ({ signal, session }) => load(h("div", { class: "stack" }), async () => {
  /** @type {Node} */
  const api = await ask("openapi", { signal });
  const operations = Object.entries(api.paths).flatMap(([path, item]) =>
    methods.filter((method) => item[method]).map((method) => ({ ...item[method], path, method, parameters: [...(item.parameters ?? []), ...(item[method].parameters ?? [])] })));
  const groups = [...Map.groupBy(operations, (o) => o.tags?.[0] ?? "general")].map(([tag, members]) =>
    card(tag, h("small", {}, api.tags?.find((/** @type {Node} */ t) => t.name === tag)?.description), h("div", { class: "operations" }, members.map((o) => operation(api, o)))));
  const none = Object.assign(quiet("No route matches."), { hidden: true });

  /** @param {{target: HTMLInputElement}} event */
  function oninput({ target }) {
    const wanted = target.value.trim().toLowerCase();
    for (const group of groups) {
      const rows = [...group.querySelectorAll("details")].filter((row) => row.className === "operation");
      for (const row of rows) row.hidden = !row.firstChild?.textContent?.toLowerCase().includes(wanted);
      group.hidden = rows.every((row) => row.hidden);
    }
    none.hidden = groups.some((group) => !group.hidden);
  }
  return [
    h("div", { class: "card row" }, field("Find a route", h("input", { type: "search", oninput })),
      h("button", { type: "button", onclick: () => download("openapi.json", new Blob([JSON.stringify(api, null, 2)])) }, "Save openapi.json"),
      session.services_url && quiet("Served at ", code(session.services_url))),
    groups, none];
});

/** @type {(api: Node, node: Node) => Node} */
const resolve = (api, node) => (node.$ref ? resolve(api, node.$ref.split("/").slice(1).reduce((/** @type {Node} */ at, /** @type {string} */ key) => at[key], api)) : node);

/** @type {(api: Node, o: Node) => HTMLElement} */
function operation(api, o) {
  const row = h("details", { class: "operation" },
    h("summary", {}, badge(o.method === "get" ? "good" : o.method === "delete" ? "bad" : "warn", o.method.toUpperCase()), " ", code(o.path), " ", h("span", { class: "quiet" }, o.summary)));
  /** @type {(title: string, message: Node) => Child} */
  const body = (title, message) => {
    const [type, media] = Object.entries(message.content ?? {})[0] ?? [];
    return [h("h3", {}, title, h("small", {}, Object.keys(message.content ?? {}).join(", "))), message.description && quiet(message.description), type && shape(api, media.schema ?? {}, [])];
  };
  row.addEventListener("toggle", () => row.append(h("div", { class: "stack" },
    o.description && h("p", {}, o.description),
    o.parameters.length > 0 && table("Parameters", {
      Parameter: (/** @type {Node} */ p) => [code(p.name), p.required && h("small", {}, "required")], In: (p) => p.in,
      Type: (p) => typeOf(api, p.schema ?? {}), Meaning: (p) => p.description,
    }, o.parameters.map((/** @type {Node} */ p) => resolve(api, p)), ""),
    o.requestBody && body("Request", resolve(api, o.requestBody)),
    Object.entries(o.responses).map(([status, reply]) => status !== "default" && body(`Reply ${status}`, resolve(api, reply))),
    o.responses.default && h("details", {}, h("summary", { class: "quiet" }, "Any other reply"), body("", resolve(api, o.responses.default))))), { once: true });
  return row;
}

/** @type {(api: Node, schema: Node) => string} */
function typeOf(api, schema) {
  const s = resolve(api, schema);
  if (s.enum) return s.enum.join(" | ");
  if (s.oneOf) return [...new Set(s.oneOf.map((/** @type {Node} */ one) => typeOf(api, one)))].join(" or ");
  return (s.items ? `list of ${typeOf(api, s.items)}` : s.type ?? "any") + (s.default === undefined ? "" : `, ${s.default} by default`);
}

/**
 * Lists a schema's fields, and theirs.
 * @param {Node} api
 * @param {Node} schema
 * @param {Node[]} within the schemas above it, which it may refer back to
 * @returns {Child}
 */
function shape(api, schema, within) {
  const s = resolve(api, schema);
  if (within.includes(s)) return null;
  const inner = (/** @type {Node} */ child) => shape(api, child, [...within, s]);
  if (s.items || s.oneOf) return (s.oneOf ?? [s.items]).map(inner);
  return s.properties && h("ul", { class: "shape" }, Object.entries(s.properties).map(([name, property]) =>
    h("li", {}, code(name), " ", h("span", { class: "quiet" }, typeOf(api, property), !s.required?.includes(name) && ", optional"), " ", resolve(api, property).description, inner(property))));
}
