// The shell: signing in, and which page is shown.

import { ask, Refusal, token } from "./api.js";
import { delivery } from "./delivery.js";
import { events } from "./events.js";
import { gateway } from "./gateway.js";
import { h, put } from "./kit/dom.js";
import { overview } from "./overview.js";
import { block, card, code, failure, field, notice, quiet } from "./parts.js";
import { phones } from "./phones.js";
import { recordings } from "./recordings.js";
import { reference } from "./reference.js";

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {(visit: import("./parts.js").Visit) => import("./parts.js").Child} draw
 * @property {[section: string, example: string]} [needs]
 */

/** @type {Map<string, Page>} */
const pages = new Map([
  ["overview", { title: "Overview", draw: overview }],
  ["delivery", { title: "Delivery", draw: delivery, needs: ["delivery", "{tariffs: ./tariffs}"] }],
  ["phones", { title: "Phones", draw: phones, needs: ["phones", "{key_file: ./phones.key, region: US}"] }],
  ["events", { title: "Events", draw: events, needs: ["collector", "{}"] }],
  ["gateway", { title: "Gateway", draw: gateway, needs: ["gateway", '{routes: [{path: /, to: ["http://127.0.0.1:8080"]}]}'] }],
  ["recordings", { title: "Recordings", draw: recordings, needs: ["flight", "{}"] }],
  ["api", { title: "API", draw: reference }],
]);

const [main, nav, about] = ["main", ".bar nav", "#about"].map((selector) => /** @type {HTMLElement} */ (document.querySelector(selector)));
let stay = new AbortController();
let shown = "";

async function show() {
  stay.abort();
  const { signal } = (stay = new AbortController());
  const [path, query] = location.hash.split("?");
  const [, asked, part = ""] = path.split("/");
  const name = pages.has(asked) ? asked : "overview";
  const { title, draw, needs } = /** @type {Page} */ (pages.get(name));
  document.title = `${title} · Evenkeel`;

  /** @type {import("./parts.js").Session} */
  let session;
  try {
    session = await ask("session", { signal });
  } catch (error) {
    return signal.aborted || turnedAway(error, signal);
  }
  const focused = document.activeElement?.id;
  put(nav, [...pages].map(([key, page]) =>
    h("a", { href: `#/${key}`, "aria-current": key === name && "page", class: page.needs && !session.on[page.needs[0]] && "off" }, page.title)));
  put(about, session.version, token.get() && h("button", { type: "button", onclick: () => (token.forget(), show()) }, "Sign out"));
  put(main, h("h1", {}, title), needs && !session.on[needs[0]] ? turnedOff(...needs) : draw({ signal, session, part, query: new URLSearchParams(query) }));
  if (shown) ((shown === path && focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
  shown = path;
}

/** @type {(section: string, example: string) => HTMLElement} */
const turnedOff = (section, example) =>
  card("This is off", null, quiet("To turn it on, add the section ", code(section), " to the config, and restart."), block(`${section}: ${example}`));

/** @type {(error: unknown, signal: AbortSignal) => void} */
function turnedAway(error, signal) {
  if (error instanceof Refusal && (error.status === 401 || error.status === 403)) return signIn(error);
  put(main, failure(error), quiet("Trying again…"));
  setTimeout(() => signal.aborted || show(), 1000);
}

/** @param {Refusal} refusal */
function signIn(refusal) {
  const tried = token.get() !== null;
  token.forget();
  const secret = h("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*", autocomplete: "current-password" });
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    token.set(secret.value.trim());
    show();
  };
  put(nav);
  put(about);
  put(main, h("form", { class: "card sign-in", onsubmit },
    h("h1", {}, "Sign in"),
    quiet("Give the secret of a token with the scope ", code("admin"), ". It is kept until this tab closes."),
    tried && failure(refusal),
    location.protocol === "http:" && !isSecureContext && notice("warn", "This connection is not encrypted. Use a private network, or a tunnel."),
    field("Admin token", secret), h("button", { class: "primary" }, "Sign in")));
  secret.focus();
}

addEventListener("hashchange", show);
addEventListener("signedout", show);
show();
