// What the browser keeps. A page in another site's frame may be refused it, and then keeps nothing.

function storage(name) {
  try {
    return window[name];
  } catch {
    return { getItem: () => null, setItem() {} };
  }
}

/** For as long as the browser's tab. */
export const session = storage("sessionStorage");

/** For good. */
export const local = storage("localStorage");
