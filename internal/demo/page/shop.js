// Shows the page that the address names.

import { put } from "/console/kit/dom.js";
import { showListing } from "./listing.js";
import { failure } from "./parts.js";
import { showSearch } from "./search.js";
import { showStorm } from "./storm.js";

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const about = await (await fetch("/about")).json();
const shop = { ...about, town: about.towns[1] };
document.getElementById("console")?.setAttribute("href", `${shop.console}/`);
document.getElementById("events")?.setAttribute("href", `${shop.console}/#/events`);

let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const { pathname, searchParams } = new URL(location.origin + "/" + location.hash.replace(/^#\/?/, ""));
  const [, page, id = ""] = pathname.split("/");
  document.querySelectorAll("nav a").forEach((link, i) => (link.ariaCurrent = i === (page === "storm" ? 1 : 0) ? "page" : null));
  try {
    if (page === "storm") showStorm({ main, signal, shop });
    else if (page === "listing") await showListing({ main, signal, shop }, id);
    else await showSearch({ main, signal, shop }, searchParams.get("q") ?? "");
  } catch (error) {
    if (!signal.aborted) put(main, failure(error));
  }
}

addEventListener("hashchange", async () => {
  await show();
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
});
await show();
