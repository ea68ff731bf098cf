// Which part of the Earth a map shows, in the Web Mercator projection that tiles use.

/**
 * @typedef {{lat: number, lon: number}} Position
 * @typedef {[number, number, number, number]} Box west, south, east and north; west is the greater across the antimeridian
 */

export const tileSize = 256;
const equator = 40_075_017; // metres
const [leastZoom, mostZoom] = [1, 19];
const radian = Math.PI / 180;

/** @type {(n: number, least: number, most: number) => number} */
const clamp = (n, least, most) => Math.min(Math.max(n, least), most);
/** @type {(n: number) => number} */
const wrap = (n) => n - Math.floor(n);

/**
 * Projects onto a square of side 1.
 * @param {Position} position
 */
const project = ({ lat, lon }) => [lon / 360 + 0.5, 0.5 - Math.asinh(Math.tan(clamp(lat, -85.05, 85.05) * radian)) / (2 * Math.PI)];

export class Viewport {
  x = 0.5; // of the centre, on that square
  y = 0.5;
  zoom = leastZoom;
  width = 0; // in CSS pixels
  height = 0;

  /** The width of the world, in pixels. */
  get scale() {
    return tileSize * 2 ** this.zoom;
  }

  /**
   * Gives the copy of a position that is nearest to the centre.
   * @param {Position} position
   * @returns {[number, number]}
   */
  pixelOf(position) {
    const [x, y] = project(position);
    return [(wrap(x - this.x + 0.5) - 0.5) * this.scale + this.width / 2, (y - this.y) * this.scale + this.height / 2];
  }

  /** @type {(left: number, top: number) => Position} */
  positionAt(left, top) {
    const y = clamp(this.y + (top - this.height / 2) / this.scale, 0, 1);
    return { lat: Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) / radian, lon: wrap(this.x + (left - this.width / 2) / this.scale) * 360 - 180 };
  }

  /** @param {number} lat */
  metresPerPixel(lat) {
    return (equator * Math.cos(lat * radian)) / this.scale;
  }

  /** @returns {Box} */
  box() {
    const [first, last] = [this.positionAt(0, 0), this.positionAt(this.width, this.height)];
    const [south, north] = [last.lat < -85 ? -90 : last.lat, first.lat > 85 ? 90 : first.lat];
    return this.width >= this.scale ? [-180, south, 180, north] : [first.lon, south, last.lon, north];
  }

  /** @type {(right: number, down: number) => void} */
  pan(right, down) {
    this.x = wrap(this.x + right / this.scale);
    this.y = clamp(this.y + down / this.scale, 0, 1);
  }

  /**
   * Zooms about a pixel, which stays where it is.
   * @param {number} levels
   */
  zoomBy(levels, left = this.width / 2, top = this.height / 2) {
    const [right, down] = [left - this.width / 2, top - this.height / 2];
    this.pan(right, down);
    this.zoom = clamp(this.zoom + levels, leastZoom, mostZoom);
    this.pan(-right, -down);
  }

  /** @param {Box} box */
  fit([west, south, east, north]) {
    const [[left, top], [right, bottom]] = [project({ lat: north, lon: west }), project({ lat: south, lon: east })];
    const across = right - left + (west > east ? 1 : 0);
    this.x = wrap(left + across / 2);
    this.y = (top + bottom) / 2;
    this.zoom = clamp(Math.log2((0.88 * Math.min(this.width / across, this.height / (bottom - top))) / tileSize) || 0, leastZoom, 14);
  }
}
