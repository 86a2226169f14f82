// Turns the mouse and fingers on the stage into pans, zooms, clicks and hovers, all in the stage's pixels.

/** A press that moves less than this is a click. */
const DRAG_PIXELS = { mouse: 4, finger: 10 };

/** @typedef {{column: number, row: number}} Pixel */

/**
 * @typedef {object} Gestures
 * @property {(columns: number, rows: number) => void} pan
 * @property {(factor: number, at: Pixel) => void} zoom
 * @property {(at: Pixel) => void} click not called for the second click of a double click
 * @property {() => void} doubleClick
 * @property {(at?: Pixel) => void} hover without a pixel when the mouse leaves or is pressed
 */

/**
 * The middle of some fingers, and how far apart the first two are.
 * @param {Iterable<Pixel>} fingers
 */
function gripOf([first, second = first]) {
  return {
    column: (first.column + second.column) / 2, row: (first.row + second.row) / 2,
    spread: Math.hypot(first.column - second.column, first.row - second.row),
  };
}

/**
 * @param {SVGElement} surface
 * @param {Gestures} gestures
 */
export function listenForGestures(surface, gestures) {
  /** @type {Map<number, Pixel>} by pointer */
  const pressed = new Map();
  let isDrag = false;

  /** @param {MouseEvent} event */
  function pixelOf({ clientX, clientY }) {
    const { left, top } = surface.getBoundingClientRect();
    return { column: clientX - left, row: clientY - top };
  }

  surface.addEventListener("pointerdown", event => {
    if (event.button !== 0) return;
    // The dots are redrawn while the page plays, so the events must not depend on the one that was pressed.
    if (event.isTrusted) surface.setPointerCapture(event.pointerId);
    pressed.set(event.pointerId, pixelOf(event));
    isDrag = pressed.size > 1;
    gestures.hover();
  });
  surface.addEventListener("pointermove", event => {
    const from = pressed.get(event.pointerId), to = pixelOf(event);
    if (!from) return gestures.hover(to);
    const slack = event.pointerType === "touch" ? DRAG_PIXELS.finger : DRAG_PIXELS.mouse;
    isDrag ||= gripOf([from, to]).spread >= slack;
    if (!isDrag) return;
    const before = gripOf(pressed.values()), after = gripOf(pressed.set(event.pointerId, to).values());
    if (before.spread > 0 && after.spread > 0) gestures.zoom(after.spread / before.spread, before);
    gestures.pan(after.column - before.column, after.row - before.row);
  });
  surface.addEventListener("pointerup", event => pressed.delete(event.pointerId));
  surface.addEventListener("pointercancel", event => pressed.delete(event.pointerId));
  surface.addEventListener("pointerleave", () => gestures.hover());
  surface.addEventListener("click", event => {
    if (!isDrag && event.detail < 2) gestures.click(pixelOf(event));
    isDrag = false;
  });
  surface.addEventListener("dblclick", gestures.doubleClick);
  surface.addEventListener("wheel", event => {
    event.preventDefault();
    // A pinch on a touchpad arrives as small steps of the wheel with the control key.
    const stepsPerFold = event.deltaMode ? 12 : event.ctrlKey ? 100 : 400;
    gestures.zoom(Math.exp(-event.deltaY / stepsPerFold), pixelOf(event));
  }, { passive: false });
}
