// Plotly in the page's colours. The library is large, so it is fetched at the first plot.
let library;

export function loadPlotly() {
  return (library ??= new Promise((resolve, reject) => {
    const onerror = () => {
      library = undefined;
      reject(new Error("The server did not answer."));
    };
    const source = { src: "plotly.js", onload: () => resolve(window.Plotly), onerror };
    document.head.append(Object.assign(document.createElement("script"), source));
  }));
}

/** Returns a function from "var(--accent)" to that colour in the page's present theme. */
export function themeColours() {
  const theme = getComputedStyle(document.body);
  const colours = {};
  return (variable) => (colours[variable] ??= theme.getPropertyValue(variable.slice(4, -1)).trim());
}

/** Draw or update a figure. A colour written "var(--accent)" is that of the page's theme. */
export async function drawPlot(target, { data, layout }, config = {}) {
  const Plotly = await loadPlotly();
  const axis = {
    gridcolor: "var(--mount)",
    linecolor: "var(--line)",
    zeroline: false,
    automargin: true,
    ticks: "",
    title: { font: { size: 13 }, standoff: 10 },
  };
  const template = {
    layout: {
      font: { family: getComputedStyle(target).fontFamily, size: 12, color: "var(--quiet)" },
      paper_bgcolor: "transparent",
      plot_bgcolor: "transparent",
      hoverlabel: { bgcolor: "var(--paper)", bordercolor: "var(--line)", font: { color: "var(--ink)" } },
      xaxis: axis,
      yaxis: axis,
    },
  };
  const colourOf = themeColours();
  const themed = (value, key) => {
    if (Array.isArray(value)) return value.map((each) => themed(each, key));
    if (value?.constructor === Object) {
      return Object.fromEntries(Object.entries(value).map(([k, each]) => [k, themed(each, k)]));
    }
    return value?.startsWith?.("var(--") && key.includes("color") ? colourOf(value) : value;
  };
  const size = { width: target.clientWidth, height: target.clientHeight };
  return Plotly.react(target, themed(data), themed({ ...layout, ...size, template }), {
    displayModeBar: false,
    showTips: false,
    ...config,
  });
}
