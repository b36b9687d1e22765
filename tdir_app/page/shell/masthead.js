// The masthead: the archive, its counts, the theme, and the notice of pictures that are missing.
import { addActs } from "../shared/acts.js";
import * as events from "../shared/events.js";
import { isDark, setDark } from "../shared/gradio.js";
import { local } from "../shared/storage.js";

const COUNTING_PAUSE_MS = 300; // once for a run of decisions

export function start({ element, trigger }) {
  let counting;
  const countAgain = () => {
    clearTimeout(counting);
    counting = setTimeout(() => trigger("edit"), COUNTING_PAUSE_MS);
  };
  events.edited.on(countAgain);
  events.saved.on(countAgain);

  element.addEventListener("change", ({ target }) => {
    if (target.matches("[data-switch-archive]")) location.search = new URLSearchParams({ archive: target.value });
  });

  // The search is in the address, which changes after the masthead is drawn.
  for (const name of ["click", "auxclick", "contextmenu"]) {
    element.addEventListener(name, ({ target }) => {
      const keeper = target.closest("[data-keep-search]");
      if (keeper?.matches("a")) keeper.search = location.search;
      else if (keeper) keeper.action = `sign-out${location.search}`;
    });
  }
}

// An image's error does not bubble, hence the capture.
addEventListener(
  "error",
  ({ target }) => {
    if (!target.matches?.('img[src^="pictures/"]')) return;
    target.hidden = true;
    target.closest(".mount, .stage")?.classList.add("no-picture");
    // On the root, as the masthead that holds the notice is drawn again with every change.
    document.documentElement.classList.add("pictures-missing");
  },
  true,
);

addEventListener("online", () => document.documentElement.classList.remove("pictures-missing"));

addActs({
  "switch-theme": () => {
    setDark(!isDark());
    local.setItem("tdir-theme", isDark() ? "dark" : "light");
  },
});

const theme = local.getItem("tdir-theme");
if (theme) setDark(theme === "dark");
