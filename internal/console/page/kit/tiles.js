// A base map, from a server of tiles. One that does not come leaves the plain map showing.

const kept = 300;

export class Tiles {
  /** @type {Map<string, HTMLImageElement>} */ #images = new Map();
  #pattern;
  #onLoad;

  /**
   * @param {string} pattern a URL with {z}, {x} and {y}
   * @param {() => void} onLoad
   */
  constructor(pattern, onLoad) {
    this.#pattern = pattern;
    this.#onLoad = onLoad;
  }

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {import("./viewport.js").Viewport} view
   */
  paint(pen, view) {
    const zoom = Math.round(view.zoom);
    const across = 2 ** zoom;
    const side = view.scale / across;
    const [left, top] = [view.x * view.scale - view.width / 2, view.y * view.scale - view.height / 2];
    for (let row = Math.max(0, Math.floor(top / side)); row < across && row * side < top + view.height; row++) {
      for (let column = Math.floor(left / side); column * side < left + view.width; column++) {
        const image = this.#image(zoom, ((column % across) + across) % across, row);
        if (image.complete && image.naturalWidth > 0) {
          pen.drawImage(image, Math.floor(column * side - left), Math.floor(row * side - top), Math.ceil(side), Math.ceil(side));
        }
      }
    }
  }

  /** @type {(z: number, x: number, y: number) => HTMLImageElement} */
  #image(z, x, y) {
    const url = this.#pattern.replaceAll("{z}", String(z)).replaceAll("{x}", String(x)).replaceAll("{y}", String(y));
    const image = this.#images.get(url) ?? Object.assign(new Image(), { onload: this.#onLoad, src: url });
    this.#images.delete(url); // so that the map's order is that of use
    this.#images.set(url, image);
    if (this.#images.size > kept) this.#images.delete(this.#images.keys().next().value ?? "");
    return image;
  }
}
