// All that the scripts know of Gradio's internals; gradio.css has the same for the styles.
// Look here first when a new Gradio breaks the page.

// ---- Drawing

/** Resolves with the first truthy value of `find`, as Gradio draws the page bit by bit. */
async function until(find) {
  while (!find()) await new Promise(requestAnimationFrame);
  return find();
}

export const drawn = (selector) => until(() => document.querySelector(selector));

export const ready = drawn("#tabs [role=tab]");

/**
 * What a module's `start` is given, from what Gradio gives a component's script. `trigger(name, data)`
 * calls a listener in Python, and `onValue(callback)` follows each piece of HTML that Python sends.
 */
export const component = ({ element, trigger, watch }) => ({
  element,
  trigger,
  onValue: (callback) => watch("value", () => setTimeout(callback)), // by then it is drawn
});

// ---- The theme

export const isDark = () => document.body.classList.contains("dark");
export const setDark = (dark) => document.body.classList.toggle("dark", dark);

export function onThemeChange(callback) {
  new MutationObserver(() => callback()).observe(document.body, { attributeFilter: ["class"] });
}

// ---- Controls

/** Selectors for the <input>s of the controls with these `elem_id`s, and for a slider's own. */
export const inputsOf = (...ids) => `:is(${ids.map((id) => `#${id}`)}) input`;
export const sliderOf = (id) => `#${id} input[type=range]`;

let setting = false;

/** Gradio learns of a value only through the event that a user would cause. */
export function setInput(input, value) {
  setting = true;
  if (typeof value === "boolean") {
    if (input.checked !== value) input.click();
  } else if (input.value !== String(value)) {
    input.value = value;
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }
  setting = false;
}

export const onUserInput = (listener) => addEventListener("input", (event) => setting || listener(event));

/** Gradio draws a control when it first comes into view, and listens to it from the next frame. */
export function onControlsDrawn(form, callback) {
  const soon = () => requestAnimationFrame(callback);
  new MutationObserver(soon).observe(form, { childList: true, subtree: true });
  soon();
}

// ---- Tabs

/** By id, as `{ id, label, parent, children }`. They may be nested; `allTabs` is the outermost's parent. */
export const tabs = new Map();
export const allTabs = { children: [] };

function readTabs(node, parent) {
  const item = window.gradio_config.components.find(({ id, type }) => id === node.id && type === "tabitem");
  const tab = item && { id: String(item.props.id), label: item.props.label, parent, children: [] };
  if (tab) {
    tabs.set(tab.id, tab);
    parent.children.push(tab);
  }
  for (const child of node.children ?? []) readTabs(child, tab ?? parent);
}

readTabs(window.gradio_config.layout, allTabs);

// A narrow window moves tabs into a menu, where they have only their labels.
const IN_MENU = ".overflow-dropdown button";

const buttonOf = ({ id, label }) =>
  document.querySelector(`[role=tab][data-tab-id="${CSS.escape(id)}"]`) ??
  [...document.querySelectorAll(IN_MENU)].find((button) => button.textContent.trim() === label);

export const isButtonOf = (id, element) => buttonOf(tabs.get(id)) === element;

let selecting = false;

/** Bring a tab to the front of its row as soon as that is drawn, if it is `stillWanted()` then. */
export async function selectTab(tab, stillWanted) {
  const button = buttonOf(tab) ?? (await until(() => !stillWanted() || buttonOf(tab)));
  if (!stillWanted()) return;
  selecting = true;
  if (!button.matches(".selected")) button.click();
  selecting = false;
}

/** Called with the tab that a user has chosen, before Gradio shows it. */
export function onTabChosen(listener) {
  const notice = ({ target }) => {
    const button = !selecting && target.closest?.(`[role=tab], ${IN_MENU}`);
    const tab = button && [...tabs.values()].find((each) => buttonOf(each) === button);
    if (tab) listener(tab);
  };
  addEventListener("click", notice, true);
}
