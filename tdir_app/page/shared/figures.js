// The figures that Python puts in a piece of HTML, each as a [data-figure].
import { onThemeChange } from "./gradio.js";
import { drawPlot } from "./plots.js";
import { onResize } from "./sight.js";

/**
 * Keeps those in `element` drawn, and returns the function that draws new ones.
 * `choose` is given the custom data of a point that is clicked.
 */
export function showFigures(element, choose) {
  function draw() {
    for (const holder of element.querySelectorAll("[data-figure]")) {
      if (!holder.offsetWidth) continue;
      // The holder may have been patched in place, so the plot is always made anew.
      const plot = Object.assign(document.createElement("div"), { className: "plot" });
      if (holder.firstChild) window.Plotly?.purge(holder.firstChild);
      holder.replaceChildren(plot);
      drawPlot(plot, JSON.parse(holder.dataset.figure)).then(() => {
        plot.on?.("plotly_click", ({ points: [{ customdata }] }) => customdata && choose(customdata));
      });
    }
  }

  let drawnWidth = 0;
  onResize(element, () => {
    if (element.offsetWidth !== drawnWidth || element.querySelector("[data-figure]:empty")) draw();
    drawnWidth = element.offsetWidth;
  });
  onThemeChange(draw);
  return draw;
}
