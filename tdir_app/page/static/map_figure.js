// From the server's points to Plotly's traces.

// A remote desktop may have none. The sample is small enough for SVG, only slower.
const WEBGL = Boolean(document.createElement("canvas").getContext("webgl"));

/** Columns of a place: x and y in the plane, then x, y and z in space. */
function coordinates(places, space) {
  const column = (n) => places.map((place) => place[n]);
  return space
    ? { type: "scatter3d", x: column(2), y: column(3), z: column(4) }
    : { type: WEBGL ? "scattergl" : "scatter", x: column(0), y: column(1) };
}

/** One trace for known dates and one, of rings, for estimates. */
function pointTraces(map, space) {
  const size = space ? 3 : Math.max(4, Math.min(8, 340 / Math.sqrt(map.points.length)));
  const shade = ({ shade }) => `var(--${map.legend.ramp ? "year" : "kind"}-${shade})`;
  return [true, false].map((known) => {
    const points = map.points.filter((point) => point.known === known);
    const symbol = known ? "circle" : "circle-open";
    return {
      ...coordinates(points.map((point) => point.place), space),
      mode: "markers",
      marker: {
        size,
        symbol,
        color: points.map((point) => (point.shade < 0 ? "var(--kind-other)" : shade(point))),
        line: { width: known || space ? 0 : 1.2 },
      },
      customdata: points.map((point) => point.id),
      hoverinfo: space ? "none" : "skip",
    };
  });
}

/** Words on the map. They are ours alone, never a catalogue's, as Plotly reads them as markup. */
function label(text, place, space, more = {}) {
  const [x, y, z] = space ? place.slice(2) : place;
  const style = { bgcolor: "var(--paper)", bordercolor: "var(--line)", borderpad: 2, showarrow: false };
  return { text, x, y, ...(space && { z }), font: { color: "var(--ink)", size: 12 }, ...style, ...more };
}

/** Round years along the path, as many as fit without touching. */
function milestones({ years, places }, ranges, space) {
  const step = years.at(-1) - years[0] > 30 ? 10 : 5;
  const [width, height] = ranges.map(([low, high]) => high - low);
  const kept = [];
  for (let year = Math.ceil(years[0] / step) * step; year <= years.at(-1); year += step) {
    const place = places[years.findIndex((each) => each >= year)];
    const crowds = (other) =>
      Math.hypot((other.place[0] - place[0]) / width, (other.place[1] - place[1]) / height) <
      (space ? 0.12 : 0.065);
    if (!kept.some(crowds)) kept.push({ year, place });
  }
  return kept.map(({ year, place }) => label(String(year), place, space));
}

function mapFigure({ map, marks, ranges, space, dragmode, outline }) {
  const overlay = (places, style) => ({ ...coordinates(places, space), hoverinfo: "skip", ...style });
  const ring = { size: space ? 6 : 14, symbol: "circle-open", color: "var(--ink)", line: { width: 2 } };
  const data = [
    ...pointTraces(map, space),
    overlay(map.path.places, { mode: "lines", line: { color: "var(--ink)", width: space ? 4 : 2 } }),
    overlay(marks.results, { mode: "markers", marker: ring }),
  ];
  const pointer = { showarrow: true, arrowhead: 2, arrowcolor: "var(--ink)", ax: 0, ay: -44 };
  const filled = { bgcolor: "var(--ink)", font: { color: "var(--paper)", size: 13 }, borderpad: 4 };
  const annotations = [
    ...milestones(map.path, space ? map.extent : ranges, space),
    ...marks.pins.map(({ text, place }) => label(text, place, space, { ...pointer, ...filled })),
  ];
  const layout = { showlegend: false, margin: { l: 0, r: 0, t: 0, b: 0 } };
  if (space) {
    const hidden = { visible: false, showspikes: false };
    const camera = { eye: { x: 0.1, y: -1.5, z: 0.5 } };
    const axes = { xaxis: hidden, yaxis: hidden, zaxis: hidden };
    const scene = { ...axes, annotations, camera, aspectratio: { x: 1.7, y: 1, z: 1 } };
    return { data, layout: { ...layout, scene, uirevision: "kept" } };
  }
  const [xaxis, yaxis] = ranges.map((range) => ({ range, visible: false }));
  const line = { color: "var(--accent)", width: 2, dash: "dot" };
  const shapes = outline ? [{ type: "path", path: `M${outline.join("L")}Z`, line }] : [];
  return { data, layout: { ...layout, xaxis, yaxis, dragmode, annotations, shapes, selections: [] } };
}
