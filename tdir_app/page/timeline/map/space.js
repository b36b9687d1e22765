// The map in three dimensions, drawn by Plotly.
import { drawPlot } from "../../shared/plots.js";
import { milestones, shadeOf } from "./symbols.js";

/** `onHover` is called when another dot is under the pointer, which Plotly knows only a frame later. */
export function spaceView(plot, onHover) {
  let hovered = null;
  let listening = false;
  function hover(id) {
    hovered = id;
    onHover();
  }
  async function draw(map, marks) {
    const figure = spaceFigure(map, marks, plot.clientWidth / plot.clientHeight);
    await drawPlot(plot, figure, { scrollZoom: true, doubleClick: false });
    if (listening) return;
    listening = true;
    plot.on("plotly_hover", ({ points }) => hover(points[0].customdata));
    plot.on("plotly_unhover", () => hover(null));
  }
  return { draw, hovered: () => hovered };
}

/** A place is x and y in the plane, then x, y and z in space. */
function spaceTrace(places, style) {
  const [x, y, z] = [2, 3, 4].map((column) => places.map((place) => place[column]));
  return { type: "scatter3d", x, y, z, mode: "markers", hoverinfo: "skip", ...style };
}

/** The words are ours alone, never a catalogue's, as Plotly reads them as markup. */
function spaceLabel({ text, place }, style = {}) {
  const [x, y, z] = place.slice(2);
  const plain = { bgcolor: "var(--paper)", bordercolor: "var(--line)", borderpad: 2, showarrow: false };
  return { text, x, y, z, font: { color: "var(--ink)", size: 12 }, ...plain, ...style };
}

function spaceFigure(map, marks, aspect) {
  const dots = (known) => {
    const points = map.points.filter((point) => point.known === known);
    const color = points.map((point) => shadeOf(point, map.legend));
    return spaceTrace(points.map((point) => point.place), {
      marker: { size: 3, symbol: known ? "circle" : "circle-open", color, line: { width: 0 } },
      customdata: points.map((point) => point.id),
      hoverinfo: "none",
    });
  };
  const ring = { size: 6, symbol: "circle-open", color: "var(--ink)", line: { width: 2 } };
  const data = [
    dots(true),
    dots(false),
    spaceTrace(map.path.places, { mode: "lines", line: { color: "var(--ink)", width: 4 } }),
    spaceTrace(marks.results, { marker: ring }),
  ];
  const pointer = { showarrow: true, arrowhead: 2, arrowcolor: "var(--ink)", ax: 0, ay: -44 };
  const filled = { bgcolor: "var(--ink)", font: { color: "var(--paper)", size: 13 }, borderpad: 4 };
  const annotations = [
    ...milestones(map.path, map.extent, 0.12).map((each) => spaceLabel(each)),
    ...marks.pins.map((each) => spaceLabel(each, { ...pointer, ...filled })),
  ];
  const hidden = { visible: false, showspikes: false };
  const away = Math.max(2.5 / aspect, 1.6); // far enough to see both ends of time
  const camera = { eye: { x: 0.1, y: -away, z: 0.3 * away } };
  const axes = { xaxis: hidden, yaxis: hidden, zaxis: hidden };
  const scene = { ...axes, annotations, camera, aspectratio: { x: 1.7, y: 1, z: 1 } };
  return { data, layout: { showlegend: false, margin: { l: 0, r: 0, t: 0, b: 0 }, scene, uirevision: "kept" } };
}
