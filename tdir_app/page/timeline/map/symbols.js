// What the flat map and the one in space have in common.

/** The CSS variable that holds a point's colour. */
export const shadeOf = ({ shade }, legend) =>
  shade < 0 ? "var(--kind-other)" : `var(--${legend.ramp ? "year" : "kind"}-${shade})`;

/** Round years along the path, at least `gap` apart, which is a fraction of the view's `ranges`. */
export function milestones({ years, places }, ranges, gap) {
  const step = years.at(-1) - years[0] > 30 ? 10 : 5;
  const [width, height] = ranges.map(([low, high]) => high - low);
  const kept = [];
  for (let year = Math.ceil(years[0] / step) * step; year <= years.at(-1); year += step) {
    const place = places[years.findIndex((each) => each >= year)];
    const crowds = (other) =>
      Math.hypot((other.place[0] - place[0]) / width, (other.place[1] - place[1]) / height) < gap;
    if (!kept.some(crowds)) kept.push({ text: String(year), place });
  }
  return kept;
}
