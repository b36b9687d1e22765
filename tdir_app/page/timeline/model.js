// The Model tab's figures, which Python draws. A click on one runs the search that it stands for.
import { search } from "../search/question.js";
import { showFigures } from "../shared/figures.js";

export function start({ element, trigger, onValue }) {
  onValue(showFigures(element, search));
  element.addEventListener("click", ({ target }) => {
    const order = target.closest("[data-order]")?.dataset.order;
    if (order) trigger("sort", { order });
  });
}
