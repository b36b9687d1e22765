// Whether a part of the page is in sight. A tab that is not chosen has no size.
import * as events from "./events.js";

/** Call back whenever `element` is shown or changes its size. */
export function onResize(element, callback) {
  new ResizeObserver(() => element.offsetWidth && callback()).observe(element);
}

/** Call back whenever `element` comes into sight. */
export function onShown(element, callback) {
  let wasShown = false;
  new ResizeObserver(() => {
    if (element.offsetWidth && !wasShown) callback();
    wasShown = element.offsetWidth > 0;
  }).observe(element);
}

/** Call back after an edit, if `element` is in sight. */
export const onEditInSight = (element, callback) => events.edited.on(() => element.checkVisibility() && callback());
