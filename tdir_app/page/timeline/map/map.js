// The map. The server sends a sample of what is in view; zooming asks again.
import { openPhotograph } from "../../photograph/view.js";
import { onThemeChange } from "../../shared/gradio.js";
import { loadPlotly } from "../../shared/plots.js";
import { Latest, getJson } from "../../shared/request.js";
import { onEditInSight, onResize, onShown } from "../../shared/sight.js";
import { besideTheMap } from "./beside.js";
import { distance, onClicks, onGestures, pixelOf } from "./gestures.js";
import { MOST_THUMBNAILS, hoverCard, thumbnailLayer } from "./pictures.js";
import { planeView, projection } from "./plane.js";
import { spaceView } from "./space.js";

const POLL_MILLISECONDS = 2000;
const POINTER_REACH = 14; // pixels within which a dot counts as pointed at
const [LEAST_ZOOM, ZOOM_FOR_PICTURES, MOST_ZOOM] = [0.25, 1.8, 4096];

const view = { colour: "year", dragmode: "pan", space: false, ranges: null, outline: [], trail: [] };
const latest = new Latest();
let map = null;
let marks = null;
let nextPoll = null;
let nextFrame = null;
let pointer = null; // its latest move over the map

let element, stage, surface, plane, space, thumbnails, showCard, beside;

const part = (name) => element.querySelector(`.map-${name}`);
const ranges = () => view.ranges ?? map.extent;
const corners = () => [0, 1].map((end) => ranges().map((range) => range[end]));
const zoom = () => (map.extent[0][1] - map.extent[0][0]) / (ranges()[0][1] - ranges()[0][0]);
const projected = () => projection(surface, ranges());

async function load() {
  const zoomed = view.ranges && !view.space ? { corners: corners().flat() } : {};
  if (view.space && !window.Plotly) part("status").textContent = "Opening the 3D view…";
  try {
    const answer = await latest.ask(async () => {
      const asked = getJson("timeline/map", { colour: view.colour, ...zoomed });
      return (await Promise.all([asked, view.space && loadPlotly()]))[0];
    });
    if (!answer) return;
    if (map && map.status.edition !== answer.status.edition) {
      beside.markSearch();
      beside.forgetPicture(); // its spot was on the earlier map
    }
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
    const now = await getJson("timeline/status").catch(() => null);
    if (now?.edition === status.edition) report(now);
    else load();
  }, POLL_MILLISECONDS);
}

async function draw() {
  if (!map || !stage.offsetWidth) return;
  marks = beside.marks();
  stage.classList.toggle("in-space", view.space);
  if (view.space) await space.draw(map, marks);
  else drawPlane();
  stage.dataset.drawn = map.points.length;
}

const paint = () => plane.draw(map, marks, ranges(), view.trail.length ? view.trail : view.outline);

function drawPlane() {
  paint();
  const few = map.in_view <= MOST_THUMBNAILS;
  // Where there are plenty of pictures, they keep clear of the map's words and buttons.
  const obstacles = few ? [] : [...stage.querySelectorAll(".words span, .map-zoom button")];
  thumbnails.choose(few || zoom() > ZOOM_FOR_PICTURES ? map.points : [], projected().toPixel, obstacles);
  stage.dataset.corners = corners().flat();
}

/** Move what is already drawn, at most once a frame. */
function follow() {
  cancelAnimationFrame(nextFrame);
  nextFrame = requestAnimationFrame(() => {
    paint();
    thumbnails.move(projected().toPixel);
  });
}

/** Bring what lies at the pixel `from` to the pixel `to`, and enlarge the map about it. */
function slide(from, to, scale) {
  if (!marks) return;
  const growth = Math.max(LEAST_ZOOM, Math.min(zoom() * scale, MOST_ZOOM)) / zoom();
  const [held, target] = [from, to].map(projected().toPlace);
  view.ranges = ranges().map((range, n) => range.map((end) => held[n] + (end - target[n]) / growth));
  follow();
}

/** Enlarge the map about its centre, and shift the view by fractions of its size. */
function nudge(scale, [right, down] = [0, 0]) {
  if (view.space) return;
  const [width, height] = [surface.clientWidth, surface.clientHeight];
  slide([width * (0.5 + right), height * (0.5 + down)], [width / 2, height / 2], scale);
  load();
}

function trace(pixels) {
  if (!marks) return;
  view.trail = pixels.map(projected().toPlace);
  follow();
}

function enclose(pixels) {
  if (!marks) return;
  view.outline = pixels.map(projected().toPlace);
  follow();
  beside.gather(view.outline);
}

function photographAt(event) {
  if (!marks || event.target.closest(".map-zoom")) return null;
  if (view.space) return space.hovered();
  const pictured = thumbnails.under(event);
  if (pictured) return pictured;
  const [pixel, { toPixel }] = [pixelOf(event, surface), projected()];
  let [closest, least] = [null, POINTER_REACH];
  for (const { id, place } of map.points) {
    const gap = distance(toPixel(place), pixel);
    if (gap < least) [closest, least] = [id, gap];
  }
  return closest;
}

function point(move) {
  pointer = move;
  const id = move && !move.buttons ? photographAt(move) : null;
  stage.classList.toggle("pointing", Boolean(id));
  showCard(id, id && pixelOf(move, stage));
}

const KEYS = {
  ArrowLeft: [1, [-0.25, 0]],
  ArrowRight: [1, [0.25, 0]],
  ArrowUp: [1, [0, -0.25]],
  ArrowDown: [1, [0, 0.25]],
  "+": [2],
  "=": [2],
  "-": [0.5],
};

function onKey(event) {
  if (event.key === "Escape") showCard(null);
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey || !map) return;
  event.preventDefault();
  nudge(...KEYS[event.key]);
}

const ACTS = {
  closer: () => nudge(2),
  further: () => nudge(0.5),
  whole: () => {
    view.ranges = null;
    load();
  },
  list: () => {
    const [width, height] = [surface.clientWidth, surface.clientHeight];
    enclose([[0, 0], [width, 0], [width, height], [0, height]]);
  },
  page: ({ skip }) => beside.gather(view.outline, Number(skip)),
};

function onButton({ target }) {
  const button = target.closest("[data-map-act], [data-map-set]");
  if (!button || !map) return;
  const { mapAct, mapSet, value } = button.dataset;
  if (mapAct) return ACTS[mapAct](button.dataset);
  view[mapSet] = JSON.parse(value);
  for (const each of button.parentNode.querySelectorAll("button")) each.ariaPressed = each === button;
  for (const each of element.querySelectorAll(".flat-only button")) each.disabled = view.space;
  surface.dataset.dragmode = view.dragmode;
  if (mapSet !== "dragmode") load();
}

export function start(component) {
  ({ element } = component);
  [stage, surface] = ["stage", "plane"].map(part);
  plane = planeView(surface, draw);
  space = spaceView(part("space"), () => point(pointer));
  thumbnails = thumbnailLayer(part("thumbnails"));
  showCard = hoverCard(part("card"));
  beside = besideTheMap(element, draw);
  element.querySelector('[data-map-set="space"][data-value="true"]').disabled = !plane.hasWebGL;

  onGestures(surface, { slide, rest: load, lassoing: () => view.dragmode === "lasso", trace, enclose });
  onClicks(stage, photographAt, openPhotograph);
  stage.addEventListener("pointermove", point);
  stage.addEventListener("pointerleave", () => point(null));
  stage.addEventListener("wheel", () => showCard(null), { passive: true });
  stage.addEventListener("keydown", onKey);
  element.addEventListener("click", onButton);

  onThemeChange(draw);
  onResize(stage, load);
  onEditInSight(stage, load);
  onShown(stage, beside.markSearch);
}
