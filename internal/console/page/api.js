// Calls the admin listener. The token stays in this tab, and goes nowhere else.

const tokenKey = "evenkeel-token";

/** A Refusal is a problem that the server sent, or with the status 0, its silence. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {{detail?: string, field?: string, faults?: string[]}} problem
   */
  constructor(status, { detail, field, faults }) {
    super(detail ?? `the server answered ${status}`);
    this.status = status;
    this.field = field;
    this.faults = faults ?? [];
  }
}

export const token = {
  get: () => sessionStorage.getItem(tokenKey),
  /** @param {string} secret */
  set: (secret) => sessionStorage.setItem(tokenKey, secret),
  forget: () => sessionStorage.removeItem(tokenKey),
};

/**
 * @typedef {object} Call
 * @property {string} [method]
 * @property {Record<string, string | number | boolean | undefined>} [query] empty values are left out
 * @property {BodyInit} [body]
 * @property {AbortSignal} [signal]
 */

/**
 * @param {string} path under /console/api/, unless it starts with a slash
 * @param {Call} [call]
 */
async function send(path, { method, query = {}, body, signal } = {}) {
  const url = new URL(path, `${location.origin}/console/api/`);
  for (const [name, value] of Object.entries(query)) if (value !== undefined && value !== "") url.searchParams.set(name, String(value));
  const secret = token.get();
  const reply = await fetch(url, { method, body, signal, headers: secret ? { Authorization: `Bearer ${secret}` } : {} }).catch((error) => {
    throw signal?.aborted ? error : new Refusal(0, { detail: "the server does not answer" });
  });
  if (reply.ok) return reply;
  if (reply.status === 401 && path !== "session") dispatchEvent(new Event("signedout"));
  throw new Refusal(reply.status, await reply.json().catch(() => ({})));
}

/**
 * Returns a route's JSON.
 * @param {string} path
 * @param {Call} [call]
 * @returns {Promise<any>}
 */
export const ask = async (path, call) => (await send(path, call)).json();

/**
 * Has the browser save a file. A plain link could not carry the token.
 * @param {string} name
 * @param {string | Blob} source a path, or the content
 */
export async function download(name, source) {
  const href = URL.createObjectURL(source instanceof Blob ? source : await (await send(source)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Returns a function that gives a new signal at each call, and aborts the one before, so
 * that a slow reply never takes a later one's place.
 * @param {AbortSignal} parent
 */
export function onlyLatest(parent) {
  let last = new AbortController();
  return () => {
    last.abort();
    last = new AbortController();
    return AbortSignal.any([parent, last.signal]);
  };
}
