// Starts a storm, with protection or without, and draws what buyers get.

import { LineChart } from "/console/kit/chart.js";
import { h, put } from "/console/kit/dom.js";
import { count, percent } from "/console/kit/format.js";
import { call, track } from "./gateway.js";
import { failure } from "./parts.js";

/**
 * @typedef {{at: number, seconds: number, sent: number, served: number, refused: number, lost: number}} Tally
 * @typedef {"on" | "off"} Protection
 */

/** @type {Record<Protection, Tally[]>} the last storm of each kind, which outlives the page */
const storms = { on: [], off: [] };
/** @type {[Protection, string][]} */
const kinds = [["on", "var(--series-0)"], ["off", "var(--bad)"]];

/** @param {import("./parts.js").Visit} visit */
export function showStorm({ main, signal, shop }) {
  const plan = shop.storm;
  const [begins, ends] = [plan.storm.at_seconds, plan.storm.at_seconds + plan.storm.seconds];
  const axes = { format: count, formatX: (/** @type {number} */ x) => `${Number(x.toFixed(1))} s` };
  const served = new LineChart({ ...axes, label: "Buyers served a second", leastTop: plan.capacity * 1.2 });
  const sent = new LineChart({ ...axes, label: "Buyers arriving a second", leastTop: plan.rate * plan.storm.factor * 1.2 });
  const verdicts = h("tbody");
  const status = h("div", { role: "status" });
  let running = false;

  /** @type {(protection: Protection, label: string) => HTMLElement} */
  const button = (protection, label) => h("button", { id: `storm-${protection}`, class: protection === "on" && "primary", onclick: () => start(protection) }, label);
  const buttons = [button("off", "Storm with protection off"), button("on", "Storm with protection on")];

  /** @param {Protection} protection */
  async function start(protection) {
    if (running) return;
    setRunning(true);
    put(status, h("p", {}, `Running with protection ${protection}, for ${plan.seconds} seconds…`));
    track("storm", { protection });
    try {
      const reply = await call(`A storm, protection ${protection}`, `/storms/${protection}`, {}, signal);
      storms[protection] = [];
      for await (const tally of linesOf(reply)) {
        storms[protection].push(tally);
        draw(protection);
      }
      const other = protection === "on" ? "off" : "on";
      put(status, h("p", {}, "The storm has passed.", storms[other].length === 0 && ` Now try it with protection ${other}.`));
    } catch (error) {
      put(status, failure(error));
    }
    setRunning(false);
  }

  /** @param {boolean} is */
  function setRunning(is) {
    running = is;
    for (const b of buttons) b.ariaDisabled = String(is); // a disabled button would lose the focus
  }

  /** @param {Protection} last */
  function draw(last) {
    const ticks = Array.from({ length: plan.seconds * 2 }, (_, i) => (i + 1) / 2);
    /** @type {(tallies: Tally[], of: "sent" | "served") => (number | null)[]} */
    const rates = (tallies, of) => ticks.map((x) => {
      const tally = tallies.find((t) => t.at > x - 0.25);
      return tally ? tally[of] / tally.seconds : null;
    });
    served.show(ticks, kinds.map(([kind, colour]) => ({ name: `Protection ${kind}`, colour, values: rates(storms[kind], "served") })), [0, plan.seconds]);
    sent.show(ticks, [{ name: "Arriving", colour: "var(--series-4)", values: rates(storms[last], "sent") }], [0, plan.seconds]);
    put(verdicts, kinds.map(([kind]) => h("tr", {}, h("th", { scope: "row" }, `Protection ${kind}`), verdict(storms[kind]).map((text) => h("td", {}, text)))));
  }

  /** @param {Tally[]} tallies */
  function verdict(tallies) {
    /** @type {(of: keyof Tally, from?: number, to?: number) => number} */
    const sum = (of, from = 0, to = Infinity) => tallies.reduce((total, t) => total + (t.at > from + 0.25 && t.at < to + 0.25 ? t[of] : 0), 0);
    const calm = ends + plan.patience;
    return [
      percent(Math.min(sum("served", begins, ends) / sum("seconds", begins, ends) / plan.capacity, 1)),
      percent(Math.min(sum("served", calm) / sum("sent", calm), 1)),
      count(tallies.length ? sum("refused") : null),
      count(tallies.length ? sum("lost") : null),
    ];
  }

  put(main,
    h("h1", {}, `A ${plan.storm.factor}x storm on the checkout`),
    h("p", { class: "lead" }, `The checkout can serve ${plan.capacity} buyers a second, and usually gets ${plan.rate}. For ${plan.storm.seconds} seconds it will get ${count(plan.rate * plan.storm.factor)}. `,
      "Each buyer gives up after a second. The requests are real, and go through the gateway; protection is its default, with nothing tuned."),
    h("div", { class: "actions" }, buttons, status),
    h("section", { class: "panel storm" },
      h("h2", {}, "Buyers served, a second"), served.element,
      h("h2", {}, "Buyers arriving, a second"), sent.element,
      h("table", {}, h("thead", {}, h("tr", {}, h("td"), ["Capacity used in the storm", "Served after it", "Told to retry", "Gave up"].map((text) => h("th", { scope: "col" }, text)))), verdicts)),
    h("p", { class: "lead" }, "Without protection the checkout spends its time on buyers who have left, long after the storm. With it, the gateway lets in only what can be served in time, and answers the rest with 503."));
  draw(storms.on.length > 0 ? "on" : "off");
}

/**
 * @param {Response} reply
 * @returns {AsyncGenerator<Tally>}
 */
async function* linesOf(reply) {
  const reader = /** @type {NonNullable<Response["body"]>} */ (reply.body).pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) yield JSON.parse(line);
  }
}
