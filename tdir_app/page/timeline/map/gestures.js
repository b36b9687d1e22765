// A mouse's, a pen's and fingers' movements over the map.
const SLIP = 5; // pixels that a pointer may move and still click
const WHEEL_REST_MILLISECONDS = 150;

export function pixelOf({ clientX, clientY }, surface) {
  const { left, top } = surface.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

export const distance = ([x, y], [u, v]) => Math.hypot(x - u, y - v);

/** Calls `click` with what `pick` found under a pointer that went down and up again in one spot. */
export function onClicks(surface, pick, click) {
  surface.addEventListener("pointerdown", (down) => {
    const picked = down.button === 0 && down.isPrimary && pick(down);
    if (!picked) return;
    const pressed = new AbortController();
    const during = (name, listener) => addEventListener(name, listener, { signal: pressed.signal });
    during("pointermove", (move) => distance(pixelOf(move, surface), pixelOf(down, surface)) > SLIP && pressed.abort());
    during("pointercancel", () => pressed.abort());
    during("pointerup", () => {
      pressed.abort();
      click(picked);
    });
  });
}

/**
 * Drags, pinches and the wheel, in pixels of `surface`. `slide(from, to, scale)` asks that what lies
 * at `from` move to `to` and grow by `scale`; `rest()` follows the last of them. While `lassoing()`,
 * one pointer draws instead: `trace(pixels)` as it goes, and `enclose(pixels)` at the end.
 */
export function onGestures(surface, { slide, rest, lassoing, trace, enclose }) {
  const pointers = new Map(); // the latest pixel of each that is down
  let trail = null; // of the lasso being drawn
  let moving = false;
  let wheelRest = null;

  const centre = (pixels) => [0, 1].map((n) => pixels.reduce((sum, each) => sum + each[n], 0) / pixels.length);
  const spread = ([first, second]) => (second ? Math.max(distance(first, second), 1) : 1);

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pixelOf(event, surface));
    if (trail) trace([]); // a second finger turns a lasso into a pinch
    trail = lassoing() && pointers.size === 1 ? [...pointers.values()] : null;
  });

  surface.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const pixel = pixelOf(event, surface);
    moving ||= distance(pixel, pointers.get(event.pointerId)) > SLIP;
    if (!moving) return;
    const before = [...pointers.values()];
    const after = [...pointers.set(event.pointerId, pixel).values()];
    if (trail) trace((trail = [...trail, pixel]));
    else slide(centre(before), centre(after), spread(after) / spread(before));
  });

  const lift = ({ pointerId, type }) => {
    if (!pointers.delete(pointerId) || pointers.size) return;
    if (trail) trace([]);
    if (moving && !trail) rest();
    if (moving && trail && type === "pointerup") enclose(trail);
    [trail, moving] = [null, false];
  };
  surface.addEventListener("pointerup", lift);
  surface.addEventListener("pointercancel", lift);

  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    // Some wheels count lines; a touchpad's pinch comes as small steps with the control key.
    const step = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    const pixel = pixelOf(event, surface);
    slide(pixel, pixel, 2 ** (-Math.max(-150, Math.min(step, 150)) / 300));
    clearTimeout(wheelRest);
    wheelRest = setTimeout(rest, WHEEL_REST_MILLISECONDS);
  }, { passive: false });
}
