// Recordings: what flight has saved, and what doctor makes of each.

import { ask, download } from "./api.js";
import { h } from "./kit/dom.js";
import { bytes, duration, moment } from "./kit/format.js";
import { action, badge, card, code, failure, load, quiet, sentence } from "./parts.js";

/**
 * @typedef {{id: string, time: string, cause: string, note?: string, took_ms?: number, unfinished?: boolean, files: Record<string, number>, path: string}} Recording
 * @typedef {{kind: string, severity: string, summary: string, evidence: string[], advice: string, gain: string, symptom_of?: string, location: {function: string, file: string, line: number}}} Finding
 * @typedef {{state: string, verdict: string, findings: Finding[], unexamined: {what: string, why: string}[] | null}} Report
 */

/** @type {Record<string, import("./parts.js").Tone>} */
const tones = { critical: "bad", warning: "warn", note: "quiet", sick: "warn", healthy: "good", idle: "quiet", unknown: "quiet" };

// Reading a trace costs the server CPU, so older recordings wait to be asked for.
const examinedAtOnce = 3;

/** @param {import("./parts.js").Visit} visit */
export function recordings({ signal }) {
  const [list, said] = [h("div", { id: "recordings", class: "stack" }), h("div")];
  const refresh = () => load(list, async () => {
    /** @type {{recordings: Recording[]}} */
    const { recordings } = await ask("/debug/flight", { signal });
    if (recordings.length === 0) return quiet("Nothing has been saved yet.");
    return recordings.map((r, i) => recordingCard(r, i < examinedAtOnce, signal));
  });
  const save = async () => (await ask("/debug/flight", { method: "POST", query: { note: "from the console" } }), refresh(), "");
  return [
    card("The flight recorder", action("Save one now", said, save, { id: "save", class: "primary" }),
      quiet("It keeps the last seconds of what the process did, and saves them when a request is slow."), said),
    refresh()];
}

/** @type {(r: Recording, examineNow: boolean, signal: AbortSignal) => HTMLElement} */
function recordingCard(r, examineNow, signal) {
  const [found, said] = [h("div", { class: "stack", tabindex: -1 }), h("div")];
  const examine = async () => findings(await ask(`recordings/${r.id}`, { signal }));
  if (examineNow) {
    found.append(quiet("Examining…"));
    load(found, examine);
  } else {
    found.append(h("div", {}, action("Examine", found, () => (found.focus(), examine()), { class: "examine" })));
  }
  const report = async () => (await download(`${r.id}.html`, new Blob([await ask(`recordings/${r.id}/report`, { signal })], { type: "text/html" })), "");
  return card([moment(r.time), " ", badge(r.cause === "slow" ? "warn" : "quiet", r.cause)],
    h("small", {}, r.note, !!r.took_ms && ` ${r.unfinished ? "had taken" : "took"} ${duration(r.took_ms / 1000)}`), found,
    h("div", { class: "row" }, action("Report with flame graphs", said, report),
      Object.entries(r.files).map(([name, size]) =>
        h("button", { type: "button", class: "plain", onclick: () => download(`${r.id}-${name}`, r.path + name).catch((error) => said.replaceChildren(failure(error) ?? "")) }, `${name}, ${bytes(size)}`))),
    said);
}

/** @param {Report} report */
const findings = ({ state, verdict, findings, unexamined }) => [
  h("p", {}, badge(tones[state], state), " ", verdict),
  findings.map((f) => h("section", { class: `finding ${tones[f.severity]}` },
    h("h3", {}, f.kind, badge(tones[f.severity], f.severity), f.symptom_of && h("small", {}, `a symptom of ${f.symptom_of}`)),
    h("p", {}, f.summary), h("ul", {}, f.evidence.map((line) => h("li", {}, line))),
    f.location.function && h("p", {}, code(f.location.function), " ", code(`${f.location.file}:${f.location.line}`)),
    h("p", {}, h("b", {}, "Mend: "), f.advice), f.gain && h("p", {}, h("b", {}, "Gain: "), f.gain))),
  !!unexamined?.length && h("details", {}, h("summary", { class: "quiet" }, "What could not be examined"),
    h("ul", {}, unexamined.map((gap) => h("li", {}, sentence(`${gap.what}: ${gap.why}`))))),
];
