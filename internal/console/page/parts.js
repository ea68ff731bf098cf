// What the pages are built of.

import { Refusal } from "./api.js";
import { h, patch, put } from "./kit/dom.js";

/**
 * @typedef {import("./kit/dom.js").Child} Child
 * @typedef {import("./kit/dom.js").Props} Props
 * @typedef {"good" | "warn" | "bad" | "quiet"} Tone
 *
 * @typedef {object} Session
 * @property {string} version
 * @property {Record<string, boolean>} on by section of the config
 * @property {string} services_url
 * @property {string} tiles
 * @property {string} attribution
 *
 * @typedef {object} Visit is one stay on a page.
 * @property {AbortSignal} signal aborted when it is left
 * @property {Session} session
 * @property {string} part what follows the page's name in the address
 * @property {URLSearchParams} query
 */

/** @param {string} text */
export const sentence = (text) => text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/[^.?!]$/, "$&.");

/** @type {(title: Child, extra: Child, ...body: Child[]) => HTMLElement} */
export const card = (title, extra, ...body) => h("section", { class: "card" }, h("header", {}, h("h2", {}, title), extra), body);

/** @type {(tone: Tone, text: Child) => HTMLElement} */
export const badge = (tone, text) => h("span", { class: `badge ${tone}` }, text);

/** @type {(tone: Tone, ...body: Child[]) => HTMLElement} */
export const notice = (tone, ...body) => h("div", { class: `notice ${tone}`, role: tone === "bad" ? "alert" : "status" }, body);

/** @type {(...text: Child[]) => HTMLElement} */
export const quiet = (...text) => h("p", { class: "quiet" }, text);

/** @type {(text: Child) => HTMLElement} */
export const code = (text) => h("code", {}, text);

/** @type {(text: string) => HTMLElement} */
export const block = (text) => h("pre", { tabindex: 0 }, text);

/** @type {(label: string, control: HTMLElement) => HTMLElement} */
export const field = (label, control) => h("label", { class: "field" }, h("span", {}, label), control);

/**
 * @param {Props} props
 * @param {[value: string, text: string][]} options
 * @param {string | null} [chosen]
 */
export const select = (props, options, chosen) =>
  h("select", props, options.map(([value, text]) => h("option", { value, selected: value === chosen }, text)));

/** @param {([label: string, value: Child, note?: Child] | false)[]} list */
export const figures = (list) =>
  h("dl", { class: "figures" }, list.map((f) => f && h("div", {}, h("dt", {}, f[0]), h("dd", {}, f[1], f[2] && h("small", {}, f[2])))));

/**
 * A bar of shares. Its figures must also stand beside it as text.
 * @param {[share: number, colour: string][]} shares
 */
export const meter = (shares) =>
  h("div", { class: "meter", "aria-hidden": "true" },
    shares.map(([share, color]) => h("i", { style: { color, width: `${100 * Math.min(share || 0, 1)}%` } })));

/**
 * A column whose title starts with # holds figures.
 * @template Row
 * @param {string} label
 * @param {Record<string, (row: Row) => Child>} columns
 * @param {Row[]} rows
 * @param {Child} ifEmpty
 */
export function table(label, columns, rows, ifEmpty) {
  if (rows.length === 0) return quiet(ifEmpty);
  const titles = Object.keys(columns);
  const align = (/** @type {string} */ title) => title.startsWith("#") && "number";
  return h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": label }, h("table", {},
    h("thead", {}, h("tr", {}, titles.map((title) => h("th", { scope: "col", class: align(title) }, title.replace(/^#/, ""))))),
    h("tbody", {}, rows.map((row) => h("tr", {}, titles.map((title) => h("td", { class: align(title) }, columns[title](row))))))));
}

/**
 * Links to the parts of a page.
 * @param {string} page
 * @param {Record<string, string>} parts titles, by name
 * @param {string} current
 */
export const tabs = (page, parts, current) =>
  h("nav", { class: "tabs", "aria-label": "Parts of this page" },
    Object.entries(parts).map(([part, title]) => h("a", { href: `#/${page}/${part}`, "aria-current": part === current && "page" }, title)));

/**
 * Says why a call failed. Any other error is a fault of the page, and is thrown on.
 * @param {unknown} error
 */
export function failure(error) {
  if (error instanceof DOMException && error.name === "AbortError") return null;
  if (!(error instanceof Refusal)) throw error;
  return notice("bad", sentence(error.message), error.faults.length > 0 && h("ul", {}, error.faults.map((fault) => h("li", {}, fault))));
}

/**
 * Fills a place with what a piece of work gives, or with why it failed. If the work is
 * aborted, the place is left to whatever took over.
 * @template {HTMLElement} E
 * @param {E} place
 * @param {() => Promise<Child>} work
 */
export function load(place, work) {
  /** @param {Child} content */
  const show = (content) => {
    if (content === null) return;
    place.ariaBusy = null;
    put(place, content);
  };
  place.ariaBusy = "true";
  work().catch(failure).then(show);
  return place;
}

/**
 * A button that ignores presses while it works, and keeps the focus.
 * @param {string} text
 * @param {HTMLElement} place for what it has to say
 * @param {() => Promise<Child>} work
 * @param {Props} [props]
 */
export const action = (text, place, work, props = {}) =>
  h("button", { type: "button", ...props, onclick: () => place.ariaBusy ?? load(place, work) }, text);

/**
 * Repeats a step while the page is in view, and returns the place where a failure shows.
 * @param {AbortSignal} signal
 * @param {() => Promise<void>} step
 * @param {number} [millis] between steps
 */
export function keepUp(signal, step, millis = 1000) {
  const trouble = h("div");
  (async () => {
    while (!signal.aborted) {
      if (!document.hidden) patch(trouble, await step().then(() => null, failure));
      await new Promise((resume) => setTimeout(resume, millis));
    }
  })();
  return trouble;
}

/**
 * A form whose values go into the address, so that a search can be linked to.
 * @param {string} path
 * @param {Child[]} fields
 */
export const searchForm = (path, ...fields) =>
  h("form", {
    class: "row",
    onsubmit: (/** @type {SubmitEvent} */ event) => {
      event.preventDefault();
      const before = location.hash;
      location.hash = `/${path}?${new URLSearchParams(valuesOf(/** @type {HTMLFormElement} */ (event.target)))}`;
      if (location.hash === before) dispatchEvent(new Event("hashchange"));
    },
  }, fields, h("button", { id: "search" }, "Show"));

/** @param {HTMLFormElement} form */
export const valuesOf = (form) => Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));
