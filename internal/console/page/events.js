// Events: the spool, the sinks, their dead letters, and a live tail.

import { ask } from "./api.js";
import { h, patch, put } from "./kit/dom.js";
import { brief, bytes, clock, count, duration, indent, percent } from "./kit/format.js";
import { action, badge, block, card, code, figures, keepUp, load, meter, notice, quiet, table } from "./parts.js";

/**
 * @typedef {{name: string, optional: boolean, sent: number, refused: number, skipped: number, unsent: number, dead_letters: number, paused_by?: string, lag_seconds: number}} Sink
 * @typedef {{accepted: number, bytes: number, max_bytes: number, full_seconds: number | null, refusal?: string, sinks: Sink[]}} Status
 * @typedef {{id: string, time: string, source: string, data: string, json: string, cut?: boolean, reason?: string}} Glimpse
 */

const tailLength = 100;

/** @param {import("./parts.js").Visit} visit */
export function events({ signal, session }) {
  const [head, sinks, letters] = [h("div", { class: "stack" }), h("div"), h("div", { id: "letters", tabindex: -1 })];
  /** @type {{at: number, accepted: number} | undefined} */
  let before;

  /** @param {string} sink */
  const showLetters = (sink) => load(letters, () => deadLetters(sink, signal)).focus();

  const trouble = keepUp(signal, async () => {
    /** @type {Status} */
    const s = await ask("events", { signal });
    const now = { at: performance.now() / 1000, accepted: s.accepted };
    const share = s.bytes / s.max_bytes;
    patch(head, s.refusal && notice("bad", `The spool takes no events: ${s.refusal}.`), figures([
      ["Events a second", brief(before && Math.max(now.accepted - before.accepted, 0) / (now.at - before.at)), `${count(s.accepted)} since the start`],
      ["Spool", bytes(s.bytes), [`${percent(share)} of ${bytes(s.max_bytes)}`, meter([[share, share > 0.8 ? "var(--bad)" : "var(--series-0)"]])]],
      ["Spool full in", (s.full_seconds ?? 0) > 365 * 86400 ? "over a year" : duration(s.full_seconds), s.full_seconds === null ? "it is not growing" : "if it grows as now"],
    ]));
    patch(sinks, sinkTable(s.sinks, showLetters));
    before = now;
  });
  return [trouble, head, card("Sinks", null, sinks), letters, tail(signal, session.services_url)];
}

/** @type {(sinks: Sink[], showLetters: (sink: string) => void) => HTMLElement} */
const sinkTable = (sinks, showLetters) => table("Sinks", {
  Sink: (s) => [h("b", {}, s.name), s.optional && h("small", {}, "optional")],
  State: (s) => (s.paused_by ? [badge("bad", "paused"), h("small", {}, s.paused_by)] : badge("good", s.unsent > 0 ? "sending" : "caught up")),
  "#Lag": (s) => duration(s.lag_seconds), "#Waiting": (s) => count(s.unsent), "#Sent": (s) => count(s.sent), "#Skipped": (s) => count(s.skipped),
  "#Dead letters": (s) => (s.dead_letters > 0 ? h("button", { type: "button", class: "letters", onclick: () => showLetters(s.name) }, `Read ${count(s.dead_letters)}`) : "0"),
}, sinks, "There is no sink, so events stay in the spool. Add one under sinks in the config.");

/** @type {(sink: string, signal: AbortSignal) => Promise<HTMLElement>} */
async function deadLetters(sink, signal) {
  const [path, said] = [`events/sinks/${encodeURIComponent(sink)}`, h("div")];
  /** @type {Glimpse[]} */
  const glimpses = await ask(`${path}/dead-letters`, { signal });
  const replay = async () => (await ask(`${path}/replay`, { method: "POST" }), notice("good", "They are being sent again. Any that is refused will be back here."));
  return card(`Dead letters of ${sink}`, action("Send them all again", said, replay, { id: "replay" }), said,
    glimpses.length > 0 ? h("div", { class: "events" }, glimpses.map(eventRow)) : quiet("There are none now."));
}

/** @type {(signal: AbortSignal, url: string) => HTMLElement} */
function tail(signal, url) {
  const list = h("div", { id: "tail", class: "events" });
  const hint = h("div", {}, quiet("No event has arrived. Send one:"), block(`curl ${url}/v1/events -d '{"event":"hello"}'`));
  const pause = h("input", { type: "checkbox", id: "pause" });
  let after = 0;
  const trouble = keepUp(signal, async () => {
    if (pause.checked || list.querySelector("[open]")) return;
    /** @type {{events: Glimpse[], last: number}} */
    const reply = await ask("events/tail", { query: { after }, signal });
    if (reply.last < after) put(list);
    after = reply.last;
    list.prepend(...reply.events.toReversed().map(eventRow));
    for (const old of [...list.children].slice(tailLength)) old.remove();
    hint.hidden = list.childElementCount > 0;
  });
  return card("Live tail", h("label", {}, pause, " Pause"), trouble, hint, list, h("small", {}, `The latest ${tailLength}. It holds still while an event is open.`));
}

/** @param {Glimpse} e */
function eventRow(e) {
  const row = h("details", {},
    h("summary", {}, h("time", {}, clock(e.time)), badge("quiet", e.source), e.reason ? h("span", { class: "bad" }, e.reason) : code(e.data)));
  row.addEventListener("toggle", () => row.append(block(indent(e.json) + (e.cut ? "\n… cut short" : ""))), { once: true });
  return row;
}
