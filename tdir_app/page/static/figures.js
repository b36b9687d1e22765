// Draws each [data-figure] in this component. A point whose custom data is a search runs it.
const drawFigures = () => {
  for (const holder of element.querySelectorAll("[data-figure]")) {
    if (!holder.offsetWidth) continue;
    // Gradio patches the holder in place when the value changes, so the plot is always made anew.
    const plot = Object.assign(document.createElement("div"), { className: "plot" });
    if (holder.firstChild) window.Plotly?.purge(holder.firstChild);
    holder.replaceChildren(plot);
    drawPlot(plot, JSON.parse(holder.dataset.figure)).then(() => {
      plot.on?.("plotly_click", ({ points: [{ customdata }] }) => customdata && tdir.search(customdata));
    });
  }
};

let drawnWidth = 0;
onShown(element, () => {
  if (element.offsetWidth !== drawnWidth || element.querySelector("[data-figure]:empty")) drawFigures();
  drawnWidth = element.offsetWidth;
});
onThemeChange(drawFigures);
watch("value", () => setTimeout(drawFigures));
