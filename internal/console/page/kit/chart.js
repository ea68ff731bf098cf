// A line chart that fits its box. The legend reads out the latest values, or those under
// the pointer; the arrow keys move that cursor too.

import { h, patch, svg } from "./dom.js";
import { clock } from "./format.js";

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {string} colour such as "var(--series-0)"
 * @property {(number | null)[]} values one for each x; null leaves a gap
 *
 * @typedef {object} ChartOptions
 * @property {string} label for those who cannot see it
 * @property {(y: number | null | undefined) => string} format
 * @property {(x: number) => string} [formatX] by default, x is a time in milliseconds
 * @property {number} [leastTop] the least that the y axis reaches
 * @property {boolean} [binary] rounds the y axis to powers of two
 */

const margin = { left: 52, right: 4, top: 8, bottom: 20 };

export class LineChart {
  /** @type {number[]} */ #xs = [];
  /** @type {Series[]} */ #series = [];
  /** @type {[number, number]} */ #span = [0, 1];
  /** @type {number | null} */ #cursor = null; // an x
  #options;
  #plot;
  #legend = h("ul", { class: "chart-legend" });

  /** @param {ChartOptions} options */
  constructor(options) {
    this.#options = options;
    this.#plot = svg("svg", {
      class: "chart-plot", role: "img", "aria-label": options.label, tabindex: 0,
      onpointermove: (/** @type {PointerEvent} */ event) => this.#point(event),
      onpointerleave: () => this.#moveCursor(null),
      onblur: () => this.#moveCursor(null),
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#step(event),
    });
    this.element = h("div", { class: "chart" }, this.#plot, this.#legend);
    new ResizeObserver(() => this.#draw()).observe(this.element);
  }

  /**
   * @param {number[]} xs ascending
   * @param {Series[]} series
   * @param {[number, number]} [span] of the x axis; by default, that of xs
   */
  show(xs, series, span = [xs[0] ?? 0, xs.at(-1) ?? 1]) {
    this.#xs = xs;
    this.#series = series;
    this.#span = span[1] > span[0] ? span : [span[0], span[0] + 1];
    this.#draw();
  }

  /** @param {PointerEvent} event */
  #point(event) {
    const { left, width } = this.#plot.getBoundingClientRect();
    const [from, to] = this.#span;
    this.#moveCursor(from + ((event.clientX - left - margin.left) / (width - margin.left - margin.right)) * (to - from));
  }

  /** @param {KeyboardEvent} event */
  #step(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!by) return;
    event.preventDefault();
    this.#moveCursor(this.#xs[this.#index() + by] ?? this.#cursor);
  }

  /** @param {number | null} x */
  #moveCursor(x) {
    this.#cursor = x;
    this.#draw();
  }

  #index() {
    const found = this.#xs.findIndex((x) => x >= (this.#cursor ?? Infinity));
    return found < 0 ? this.#xs.length - 1 : found;
  }

  #draw() {
    const { width, height } = this.#plot.getBoundingClientRect();
    if (width === 0) return;
    const { format, formatX = clock, leastTop = 1, binary = false } = this.#options;
    const [from, to] = this.#span;
    const [right, floor] = [width - margin.right, height - margin.bottom];
    const top = roundUp(Math.max(leastTop, ...this.#series.map((s) => Math.max(...s.values.map(Number)))), binary);
    const x = (/** @type {number} */ at) => margin.left + ((at - from) / (to - from)) * (right - margin.left);
    const y = (/** @type {number} */ value) => floor - (value / top) * (floor - margin.top);
    const at = this.#index();
    const pointed = this.#cursor !== null && at >= 0;

    patch(this.#plot,
      [0, top / 2, top].map((value) => [
        svg("line", { class: "chart-grid", x1: margin.left, x2: right, y1: y(value), y2: y(value) }),
        svg("text", { x: margin.left - 7, y: y(value) + 3.5, "text-anchor": "end" }, format(value)),
      ]),
      ["start", "middle", "end"].map((anchor, i) => {
        const tick = from + ((to - from) * i) / 2;
        return svg("text", { x: x(tick), y: height - 4, "text-anchor": anchor }, formatX(tick));
      }),
      this.#series.map((s) => {
        const runs = runsOf(s.values).map((run) => run.map((i) => [x(this.#xs[i]).toFixed(1), y(s.values[i] ?? 0).toFixed(1)]));
        return svg("g", { style: { color: s.colour } },
          svg("path", { class: "chart-area", d: runs.map((run) => `M${run[0][0]},${floor}L${run.join("L")}V${floor}Z`).join("") }),
          svg("path", { class: "chart-line", d: runs.map((run) => `M${run.join("L")}h0`).join("") }));
      }),
      pointed && svg("line", { class: "chart-cursor", x1: x(this.#xs[at]), x2: x(this.#xs[at]), y1: margin.top, y2: floor }));
    patch(this.#legend,
      this.#series.map((s) => h("li", {}, h("i", { class: "swatch", style: { color: s.colour } }), s.name, h("b", {}, format(s.values[at])))),
      pointed && h("li", {}, "at ", formatX(this.#xs[at])));
  }
}

/**
 * Returns the indexes of each stretch that has no gap.
 * @param {(number | null)[]} values
 */
function runsOf(values) {
  /** @type {number[][]} */
  const runs = [];
  values.forEach((value, i) => {
    if (value === null) return;
    if (i === 0 || values[i - 1] === null) runs.push([]);
    runs[runs.length - 1].push(i);
  });
  return runs;
}

/**
 * Returns a top for an axis that, like its half, is a round figure.
 * @param {number} most
 * @param {boolean} binary
 */
function roundUp(most, binary) {
  if (binary) return 2 ** Math.ceil(Math.log2(most));
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([1, 2, 3, 4, 6, 8].find((step) => step * power >= most) ?? 10);
}
