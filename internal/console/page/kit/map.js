// A map of points, and of a seller who can be moved. It needs no network, and all that a
// pointer can do on it, the keyboard can.

import { h, svg } from "./dom.js";
import { watchGestures } from "./gestures.js";
import { Painter } from "./map-paint.js";
import { Tiles } from "./tiles.js";
import { Viewport } from "./viewport.js";

/**
 * @typedef {import("./viewport.js").Position} Position
 * @typedef {import("./viewport.js").Box} Box
 *
 * @typedef {object} Marker
 * @property {number} lat
 * @property {number} lon
 * @property {string} [label] shown where there is room; earlier markers come first
 * @property {number | null} [tone] from 0 to 1 along the colour ramp, or null for a grey ring
 */

/**
 * @template M
 * @typedef {object} MapOptions
 * @property {string} label for those who cannot see it
 * @property {string} [tiles] the URL of a base map, with {z}, {x} and {y}
 * @property {string} [attribution]
 * @property {(box: Box) => void} [onView] called when the map has come to rest
 * @property {(marker: M) => void} [onPick]
 * @property {(position: Position) => void} [onSeller] called as the seller moves; without it, they cannot
 */

/** @type {Record<string, [number, number] | undefined>} */
const arrows = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const restMillis = 120;
const pickPixels = 16;

/** @template {Marker} [M=Marker] */
export class PointMap {
  #view = new Viewport();
  #options;
  /** @type {HTMLCanvasElement} */ #canvas;
  #pin;
  #tiles;
  /** @type {M[]} */ #markers = [];
  /** @type {{marker: Marker, box: DOMRect}[]} */ #labels = [];
  /** @type {Position[]} */ #journey = [];
  /** @type {Position | null} */ #seller = null;
  /** @type {Box | null} */ #home = null;
  #reach = 0;
  #frame = 0;
  #rest = 0;

  /** @param {MapOptions<M>} options */
  constructor(options) {
    this.#options = options;
    this.#tiles = options.tiles ? new Tiles(options.tiles, () => this.#repaint()) : null;
    const keys = `Arrows pan · + and − zoom · Enter picks the point nearest the centre${options.onSeller ? " · S brings the seller" : ""}`;
    this.#canvas = h("canvas", {
      tabindex: 0, role: "application", "aria-label": `${options.label}. ${keys}`,
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#press(event),
      onmousemove: (/** @type {MouseEvent} */ event) => this.#canvas.classList.toggle("over-point", !!this.#markerAt(event.offsetX, event.offsetY)),
    });
    this.#pin = h("button", {
      type: "button", class: "map-seller", hidden: true, disabled: !options.onSeller,
      title: "Seller", "aria-label": options.onSeller ? "Seller. Drag, or move with the arrow keys" : "Seller",
      onkeydown: (/** @type {KeyboardEvent} */ event) => this.#pressOnSeller(event),
    }, svg("svg", { viewBox: "0 0 30 40", "aria-hidden": "true" },
      svg("path", { d: "M15 39C11 30 2 24 2 14.5a13 13 0 0 1 26 0C28 24 19 30 15 39Z" }), svg("circle", { cx: 15, cy: 14.5, r: 4 })));
    /** @type {(text: string, label: string, onclick: () => void) => HTMLElement} */
    const button = (text, label, onclick) => h("button", { type: "button", title: label, "aria-label": label, onclick }, text);
    this.element = h("div", { class: "map" }, this.#canvas, this.#pin,
      h("div", { class: "map-zoom" },
        button("+", "Zoom in", () => this.#zoom(1)),
        button("−", "Zoom out", () => this.#zoom(-1)),
        button("⌂", "Back to the first view", () => this.#home && this.fit(this.#home))),
      h("p", { class: "map-keys" }, keys),
      options.attribution && h("p", { class: "map-credit" }, options.attribution));

    watchGestures(this.#canvas, {
      drag: (right, down) => this.#pan(-right, -down),
      zoom: (levels, x, y) => this.#zoom(levels, x, y),
      tap: (x, y) => this.#pick(this.#markerAt(x, y)),
    });
    watchGestures(this.#pin, { drag: (right, down) => this.#nudgeSeller(right, down) });
    new ResizeObserver(() => this.#resize()).observe(this.element);
    // A change of colour scheme changes this transition's colour, and unlike a listener on
    // the media query, it lets the map go with its element.
    this.#canvas.style.cssText = "color: var(--map-sea); transition: color 1ms";
    this.#canvas.ontransitionend = () => this.#repaint();
  }

  /** The part of the Earth in view. */
  box() {
    return this.#view.box();
  }

  /**
   * Shows a box, which becomes the first view.
   * @param {Box} box
   */
  fit(box) {
    this.#home = box;
    if (this.#view.width === 0) return; // it will be, once the map has a size
    this.#view.fit(box);
    this.#moved();
  }

  /** @param {Position} position */
  centreOn(position) {
    const [x, y] = this.#view.pixelOf(position);
    this.#pan(x - this.#view.width / 2, y - this.#view.height / 2);
  }

  /** @param {M[]} markers */
  show(markers) {
    this.#markers = markers;
    this.#repaint();
  }

  /**
   * @param {Position | null} position
   * @param {number} [reach] the radius of a circle about the seller, in metres
   */
  setSeller(position, reach = this.#reach) {
    this.#seller = position;
    this.#reach = reach;
    this.#repaint();
  }

  /**
   * Rings the last of some stops, and draws the way to it.
   * @param {Position[]} stops
   */
  trace(stops) {
    this.#journey = stops;
    this.#repaint();
  }

  #resize() {
    const view = this.#view;
    const { clientWidth: width, clientHeight: height } = this.element;
    if (width === 0 || height === 0) return;
    const first = view.width === 0;
    Object.assign(view, { width, height });
    if (first && this.#home) view.fit(this.#home);
    this.#moved();
  }

  /** @type {(right: number, down: number) => void} */
  #pan(right, down) {
    this.#view.pan(right, down);
    this.#moved();
  }

  /** @type {(levels: number, x?: number, y?: number) => void} */
  #zoom(levels, x, y) {
    this.#view.zoomBy(levels, x, y);
    this.#moved();
  }

  #moved() {
    this.#repaint();
    clearTimeout(this.#rest);
    this.#rest = setTimeout(() => this.element.isConnected && this.#options.onView?.(this.box()), restMillis);
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [x, y] = [this.#view.width / 2, this.#view.height / 2];
    const [arrow, stride] = [arrows[event.key], event.shiftKey ? 8 : 64];
    if (arrow) this.#pan(arrow[0] * stride, arrow[1] * stride);
    else if (event.key === "+" || event.key === "=") this.#zoom(1);
    else if (event.key === "-") this.#zoom(-1);
    else if (event.key === "Enter" || event.key === " ") this.#pick(this.#nearest(x, y, Infinity));
    else if (event.key.toLowerCase() === "s") this.#moveSeller(x, y);
    else return;
    event.preventDefault();
  }

  /** @param {KeyboardEvent} event */
  #pressOnSeller(event) {
    const [arrow, stride] = [arrows[event.key], event.shiftKey ? 2 : 16];
    if (!arrow) return;
    event.preventDefault();
    this.#nudgeSeller(arrow[0] * stride, arrow[1] * stride);
  }

  /** @type {(right: number, down: number) => void} */
  #nudgeSeller(right, down) {
    if (!this.#seller) return;
    const [x, y] = this.#view.pixelOf(this.#seller);
    this.#moveSeller(Math.min(Math.max(x + right, 1), this.#view.width - 1), Math.min(Math.max(y + down, 1), this.#view.height - 1));
  }

  /** @type {(x: number, y: number) => void} */
  #moveSeller(x, y) {
    if (!this.#options.onSeller) return;
    const position = this.#view.positionAt(x, y);
    this.setSeller(position);
    this.#options.onSeller(position);
  }

  /** @param {M | undefined} marker */
  #pick(marker) {
    if (marker) this.#options.onPick?.(marker);
  }

  /** @type {(x: number, y: number) => M | undefined} */
  #markerAt(x, y) {
    const label = this.#labels.find(({ box }) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom);
    return this.#markers.find((marker) => marker === label?.marker) ?? this.#nearest(x, y, pickPixels);
  }

  /** @type {(x: number, y: number, within: number) => M | undefined} */
  #nearest(x, y, within) {
    let nearest;
    for (const marker of this.#markers) {
      const [left, top] = this.#view.pixelOf(marker);
      const gap = Math.hypot(left - x, top - y);
      if (gap < within) [nearest, within] = [marker, gap];
    }
    return nearest;
  }

  #repaint() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#paint();
    });
  }

  #paint() {
    const [view, canvas, seller] = [this.#view, this.#canvas, this.#seller];
    const pen = canvas.getContext("2d");
    if (!pen || view.width === 0) return;
    canvas.width = view.width * devicePixelRatio; // which clears it
    canvas.height = view.height * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);

    const painter = new Painter(pen, view);
    painter.land(this.#markers);
    painter.graticule();
    this.#tiles?.paint(pen, view);
    if (seller && this.#reach > 0) painter.reach(seller, this.#reach);
    painter.dots(this.#markers);
    painter.journey(this.#journey);
    this.#labels = painter.labels(this.#markers);
    painter.ruler();

    const [x, y] = seller ? view.pixelOf(seller) : [-1, -1];
    this.#pin.hidden = x < 0 || y < 0 || x > view.width || y > view.height;
    this.#pin.style.translate = `${x}px ${y}px`;
  }
}
