// Calls the gateway, and lists each call beside the page.

import { h } from "/console/kit/dom.js";
import { duration } from "/console/kit/format.js";

const listed = 8;

/**
 * Sends a request, which is a POST if it has a body. It throws the reason for a refusal.
 * @param {string} purpose
 * @param {string} path
 * @param {unknown} [body]
 * @param {AbortSignal} [signal]
 */
export async function call(purpose, path, body, signal) {
  const json = body === undefined ? undefined : JSON.stringify(body);
  const began = performance.now();
  const reply = await fetch(path, { signal, keepalive: !signal, method: json ? "POST" : "GET", body: json, headers: json ? { "Content-Type": "application/json" } : {} }).catch((error) => {
    throw signal?.aborted ? error : new Error("The demo has stopped. Run evenkeel demo again.");
  });
  list(purpose, path, json, reply.status, performance.now() - began);
  if (!reply.ok) throw new Error((await reply.json().catch(() => ({}))).detail ?? `The gateway answered ${reply.status}.`);
  return reply;
}

/**
 * Asks by GraphQL.
 * @param {string} purpose
 * @param {string} query
 * @param {object} variables
 * @param {AbortSignal} signal
 * @returns {Promise<any>}
 */
export async function ask(purpose, query, variables, signal) {
  const { data, errors } = await (await call(purpose, "/graphql", { query: query.replace(/\s+/g, " "), variables }, signal)).json();
  if (errors) throw new Error(errors[0].message);
  return data;
}

/**
 * Sends an event. The page does not wait for it.
 * @param {string} event
 * @param {Record<string, string | number>} fields
 */
export function track(event, fields) {
  call(`Event: ${event}`, "/v1/events", { event, ...fields }).catch(() => {}); // the list shows its status
}

/** @param {string} text */
const shellWord = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** @type {(purpose: string, path: string, json: string | undefined, status: number, millis: number) => void} */
function list(purpose, path, json, status, millis) {
  const requests = /** @type {HTMLElement} */ (document.getElementById("requests"));
  requests.prepend(h("li", {}, h("details", {},
    h("summary", {}, h("span", {}, purpose), h("small", { class: status >= 400 && "bad" }, `${status} · ${duration(millis / 1000)}`)),
    h("pre", {}, `curl ${shellWord(location.origin + path)}`, json && ` --json ${shellWord(json)}`))));
  requests.children[listed]?.remove();
}
