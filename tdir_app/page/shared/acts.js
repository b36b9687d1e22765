// Buttons that do the same wherever they stand: one with `data-NAME` runs the act of that name.
const acts = {};

/** Each is called with its attribute's value, and the button. */
export const addActs = (more) => Object.assign(acts, more);

addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const name = Object.keys(acts).find((each) => button?.hasAttribute(`data-${each}`));
  if (name) acts[name](button.getAttribute(`data-${name}`), button);
});
