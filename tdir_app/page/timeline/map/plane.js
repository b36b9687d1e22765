// The flat map: dots on a canvas, lines in an SVG above it, and words above those.
import { themeColours } from "../../shared/plots.js";
import { dotPainter } from "./dots.js";
import { milestones, shadeOf } from "./symbols.js";

const RESULT_RADIUS = 7;

/** Between places on the map and pixels of `surface`, when it shows these ranges of x and y. */
export function projection(surface, [[left, right], [bottom, top]]) {
  const [across, down] = [surface.clientWidth / (right - left), surface.clientHeight / (top - bottom)];
  return {
    toPixel: ([x, y]) => [(x - left) * across, (top - y) * down],
    toPlace: ([x, y]) => [left + x / across, top - y / down],
  };
}

export function planeView(surface, repaint) {
  const [path, results, lasso, words] = [".path", ".results", ".lasso", ".words"].map((name) =>
    surface.querySelector(name),
  );
  const { paint, hasWebGL } = dotPainter(surface.querySelector("canvas"), repaint);

  function draw(map, marks, ranges, outline) {
    const { toPixel } = projection(surface, ranges);
    const colourOf = themeColours();
    const greyFirst = [true, false].flatMap((grey) => map.points.filter(({ shade }) => (shade < 0) === grey));
    const dots = greyFirst.map((point) => {
      const [x, y] = toPixel(point.place);
      return { x, y, colour: colourOf(shadeOf(point, map.legend)), hollow: !point.known };
    });
    paint(dots, Math.max(5, Math.min(9, 380 / Math.sqrt(dots.length))));

    const r = RESULT_RADIUS;
    const ring = ([x, y]) => `M${x - r},${y} a${r},${r} 0 0 0 ${2 * r},0 a${r},${r} 0 0 0 ${-2 * r},0`;
    path.setAttribute("points", map.path.places.map(toPixel).join(" "));
    results.setAttribute("d", marks.results.map(toPixel).map(ring).join(" "));
    lasso.setAttribute("points", outline.map(toPixel).join(" "));

    const label = (className) => ({ text, place }) => {
      const span = Object.assign(document.createElement("span"), { className, textContent: text });
      const [x, y] = toPixel(place);
      Object.assign(span.style, { left: `${x}px`, top: `${y}px` });
      return span;
    };
    words.replaceChildren(
      ...milestones(map.path, ranges, 0.065).map(label("milestone")),
      ...marks.pins.map(label("pin")),
    );
  }
  return { draw, hasWebGL };
}
