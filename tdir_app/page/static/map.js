// Runs in the map's component. The server sends a sample of what is in view; zooming asks again.
const part = (name) => element.querySelector(`.map-${name}`);
const [stage, plot, thumbnails, card] = ["stage", "plot", "thumbnails", "card"].map(part);

const REACH = 37; // of a thumbnail from its centre, in pixels
const MOST_THUMBNAILS = 120;
const POLL_MILLISECONDS = 2000;

const view = { colour: "year", dragmode: "pan", space: false, ranges: null, outline: null };
let map = null;
let pictured = []; // the points that are drawn as thumbnails
let hoveredInSpace = null;
let latestRequest = 0;
let nextPoll = null;

const ranges = () => view.ranges ?? map.extent;
const corners = () => [0, 1].map((end) => ranges().map((range) => range[end]));

function toPixels([x, y], [[left, right], [bottom, top]] = ranges()) {
  const { clientWidth: width, clientHeight: height } = plot;
  return [((x - left) / (right - left)) * width, ((top - y) / (top - bottom)) * height];
}

async function get(path, parameters = {}) {
  const response = await fetch(tdir.address(`timeline/${path}?${new URLSearchParams(parameters)}`));
  if (!response.ok) throw new Error((await response.json()).detail);
  return response;
}

async function load() {
  const request = ++latestRequest;
  const zoomed = view.ranges && !view.space ? { corners: corners().flat() } : {};
  try {
    const asked = get("map", { colour: view.colour, ...zoomed }).then((answer) => answer.json());
    const [answer] = await Promise.all([asked, loadPlotly()]);
    if (request !== latestRequest) return;
    if (map && map.status.edition !== answer.status.edition) trigger("redrawn");
    map = answer;
    part("legend").innerHTML = map.legend.html;
    report(map.status);
    await draw();
  } catch (error) {
    part("status").textContent = `The map cannot be shown. ${error.message}`;
  }
}

/** Say how the drawing of the map is going, and follow it until it is done. */
function report(status) {
  part("status").textContent = status.text;
  clearTimeout(nextPoll);
  if (!status.pending) return;
  nextPoll = setTimeout(async () => {
    if (!stage.offsetWidth) return;
    const now = await get("status").then((answer) => answer.json(), () => null);
    if (now?.edition === status.edition) report(now);
    else load();
  }, POLL_MILLISECONDS);
}

async function draw() {
  if (!map || !stage.offsetWidth) return;
  const marked = [...document.querySelectorAll("#timeline-tab [data-marks]")].map((holder) =>
    JSON.parse(holder.dataset.marks),
  );
  const marks = {
    results: marked.flatMap((each) => each.results),
    pins: marked.flatMap((each) => each.pins),
  };
  const isFirst = !plot.data;
  const figure = mapFigure({ ...view, map, marks, ranges: ranges() });
  await drawPlot(plot, figure, { scrollZoom: true, doubleClick: false });
  if (isFirst) listenToPlot();
  showThumbnails();
  stage.dataset.drawn = map.points.length;
}

function listenToPlot() {
  const rangesIn = (change) =>
    ["xaxis", "yaxis"].map((axis, n) => [0, 1].map((end) => change[`${axis}.range[${end}]`] ?? ranges()[n][end]));
  plot.on("plotly_relayouting", (change) => moveThumbnails(rangesIn(change)));
  plot.on("plotly_relayout", (change) => "xaxis.range[0]" in change && moveTo(rangesIn(change)));
  plot.on("plotly_hover", ({ points }) => (hoveredInSpace = points[0].customdata));
  plot.on("plotly_unhover", () => (hoveredInSpace = null));
  plot.on("plotly_selected", (selection) => {
    const { x, y } = selection?.lassoPoints ?? {};
    if (x) select(x.map((each, n) => [each, y[n]]));
  });
}

function select(outline) {
  view.outline = outline;
  trigger("lasso", { outline, skip: 0 });
  setTimeout(draw); // once Plotly has finished with its own outline
}

function moveTo(newRanges) {
  view.ranges = newRanges;
  moveThumbnails(ranges());
  return load();
}

/** Scale the view about its centre, and shift it by fractions of its size. */
function nudge(scale, shift = [0, 0]) {
  if (view.space) return;
  moveTo(
    ranges().map(([low, high], n) => {
      const centre = (low + high) / 2 + shift[n] * (high - low);
      return [-1, 1].map((side) => centre + (side * scale * (high - low)) / 2);
    }),
  );
}

function showThumbnails() {
  const zoom = (map.extent[0][1] - map.extent[0][0]) / (ranges()[0][1] - ranges()[0][0]);
  const few = map.in_view <= MOST_THUMBNAILS;
  const wanted = !view.space && (zoom > 1.8 || few);
  // Pictures keep clear of each other and, where there are plenty, of the map's words and buttons.
  const words = few ? [] : [...stage.querySelectorAll(".annotation-text-g, .map-zoom button")];
  const origin = plot.getBoundingClientRect();
  const taken = words.map((each) => {
    const { x, y, width, height } = each.getBoundingClientRect();
    return [x + width / 2 - origin.x, y + height / 2 - origin.y, width / 2, height / 2];
  });
  const fits = (point) => {
    const [x, y] = toPixels(point.place);
    const overlaps = ([u, v, across, down]) =>
      Math.abs(u - x) < REACH + across && Math.abs(v - y) < REACH + down;
    return !taken.some(overlaps) && taken.push([x, y, REACH, REACH]);
  };
  pictured = wanted ? map.points.filter(fits).slice(0, MOST_THUMBNAILS) : [];
  const existing = new Map([...thumbnails.children].map((each) => [Number(each.dataset.open), each]));
  thumbnails.replaceChildren(...pictured.map((point) => existing.get(point.id) ?? thumbnail(point)));
  moveThumbnails(ranges());
}

function thumbnail({ id, year, known }) {
  const button = Object.assign(document.createElement("button"), { type: "button" });
  const alt = year ? `Photograph, ${known ? "" : "estimated "}${year}` : "Photograph";
  const src = tdir.address(`pictures/${id}/thumbnail`);
  button.append(Object.assign(new Image(), { src, alt, onerror: () => (button.hidden = true) }));
  button.className = `box ${known ? "known" : "estimate"}`;
  button.dataset.open = id;
  return button;
}

function moveThumbnails(within) {
  pictured.forEach(({ place }, n) => {
    const [x, y] = toPixels(place, within);
    thumbnails.children[n].style.translate = `calc(${x}px - 50%) calc(${y}px - 50%)`;
  });
}

/** The photograph under the pointer. Thumbnails let events through, so that the map still drags. */
function photographAt({ clientX, clientY, target }) {
  if (target.closest(".map-zoom")) return null;
  if (view.space || !map) return hoveredInSpace;
  const over = [...thumbnails.children].find((each) => {
    const { left, right, top, bottom } = each.getBoundingClientRect();
    return clientX > left && clientX < right && clientY > top && clientY < bottom;
  });
  if (over) return Number(over.dataset.open);
  const { left, top, width, height } = plot.getBoundingClientRect();
  const [[x0, x1], [y0, y1]] = ranges();
  let [closest, least] = [null, 14];
  for (const { id, place } of map.points) {
    const x = left + ((place[0] - x0) / (x1 - x0)) * width;
    const y = top + ((y1 - place[1]) / (y1 - y0)) * height;
    const gap = Math.hypot(x - clientX, y - clientY);
    if (gap < least) [closest, least] = [id, gap];
  }
  return closest;
}

let carded = null;
async function showCard(id, event) {
  if (id) {
    const { left, top, width, height } = stage.getBoundingClientRect();
    const [x, y] = [event.clientX - left, event.clientY - top];
    const beside = (at, size) => (at > size / 2 ? `calc(${at - 14}px - 100%)` : `${at + 14}px`);
    card.style.translate = `${beside(x, width)} ${beside(y, height)}`;
  }
  if (id === carded) return;
  carded = id;
  card.hidden = true;
  await new Promise((resolve) => setTimeout(resolve, 80)); // the pointer may be passing through
  if (!id || id !== carded) return;
  const html = await get(`card/${id}`).then((answer) => answer.text(), () => null);
  if (html && id === carded) Object.assign(card, { innerHTML: html, hidden: false });
}

stage.addEventListener("pointermove", (event) => showCard(event.buttons ? null : photographAt(event), event));
stage.addEventListener("pointerleave", () => showCard(null));
stage.addEventListener("wheel", () => showCard(null), { passive: true });
stage.addEventListener("pointerdown", (down) => {
  const id = down.button === 0 && photographAt(down);
  let dragged = false;
  const pressed = new AbortController();
  const during = (name, listener) => addEventListener(name, listener, { signal: pressed.signal });
  during("pointermove", (move) => (dragged ||= Math.hypot(move.clientX - down.clientX, move.clientY - down.clientY) > 5));
  during("pointercancel", () => pressed.abort());
  during("pointerup", () => {
    pressed.abort();
    if (id && !dragged) tdir.open(id);
  });
});

const KEYS = {
  ArrowLeft: [1, [-0.25, 0]],
  ArrowRight: [1, [0.25, 0]],
  ArrowDown: [1, [0, -0.25]],
  ArrowUp: [1, [0, 0.25]],
  "+": [0.5],
  "=": [0.5],
  "-": [2],
};
stage.addEventListener("keydown", (event) => {
  if (event.key === "Escape") showCard(null);
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey || !map) return;
  event.preventDefault();
  nudge(...KEYS[event.key]);
});

const ACTS = {
  closer: () => nudge(0.5),
  further: () => nudge(2),
  whole: () => moveTo(null),
  list: () => {
    const [[left, bottom], [right, top]] = corners();
    select([[left, bottom], [right, bottom], [right, top], [left, top]]);
  },
  page: ({ skip }) => trigger("lasso", { outline: view.outline, skip: Number(skip) }),
};
document.querySelector("#timeline-tab").addEventListener("click", ({ target }) => {
  const button = target.closest("[data-map-act], [data-map-set]");
  if (!button || !map) return;
  const { mapAct, mapSet, value } = button.dataset;
  if (mapAct) return ACTS[mapAct](button.dataset);
  view[mapSet] = JSON.parse(value);
  for (const each of button.parentNode.querySelectorAll("button")) each.ariaPressed = each === button;
  for (const each of element.querySelectorAll(".flat-only button")) each.disabled = view.space;
  load();
});

element.querySelector('[data-map-set="space"][data-value="true"]').disabled = !WEBGL;
addEventListener("tdir:marks", draw);
onThemeChange(draw);
onShown(stage, load);
