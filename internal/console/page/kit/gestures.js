// Turns a mouse, a pen or fingers on an element into taps, pans and zooms.

/**
 * @typedef {object} Gestures positions are in pixels from the element's corner
 * @property {(right: number, down: number) => void} drag
 * @property {(levels: number, x: number, y: number) => void} [zoom]
 * @property {(x: number, y: number) => void} [tap]
 */

const tapSlack = 5; // pixels

/**
 * @param {HTMLElement} element
 * @param {Gestures} on
 */
export function watchGestures(element, on) {
  /** @type {Map<number, PointerEvent>} */
  const down = new Map();
  let travelled = 0;
  /** @type {(a: MouseEvent, b: MouseEvent) => number} */
  const gap = (a, b) => Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
  /** @type {(event: MouseEvent) => [number, number]} */
  const place = (event) => {
    const { left, top } = element.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };

  element.onpointerdown = (event) => {
    if (event.button !== 0) return;
    element.setPointerCapture(event.pointerId);
    travelled = down.size > 0 ? Infinity : 0;
    down.set(event.pointerId, event);
  };
  element.onpointermove = (event) => {
    const before = down.get(event.pointerId);
    if (!before) return;
    const other = [...down.values()].find((pointer) => pointer !== before);
    down.set(event.pointerId, event);
    travelled += gap(event, before);
    if (other) on.zoom?.(Math.log2((gap(event, other) || 1) / (gap(before, other) || 1)), ...place(other));
    else on.drag(event.clientX - before.clientX, event.clientY - before.clientY);
  };
  element.onpointerup = element.onpointercancel = (event) => {
    if (!down.delete(event.pointerId)) return;
    if (travelled < tapSlack && event.type === "pointerup") on.tap?.(...place(event));
  };
  element.ondblclick = (event) => on.zoom?.(1, ...place(event));
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    on.zoom?.(Math.max(-1, Math.min(1, -pixels / (event.ctrlKey ? 60 : 240))), ...place(event)); // a trackpad's pinch sets ctrlKey
  }, { passive: false });
}
