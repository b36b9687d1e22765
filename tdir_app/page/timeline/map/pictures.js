// Photographs on the map: thumbnails in place of their dots, and a card beside the pointer.
import { getText, latestFor, pause, serverUrl } from "../../shared/request.js";

const REACH = 37; // of a thumbnail from its centre, in pixels
export const MOST_THUMBNAILS = 120;

export function thumbnailLayer(layer) {
  let pictured = [];

  /** Picture as many of `points` as fit, earlier ones first, clear of each other and of `obstacles`. */
  function choose(points, toPixel, obstacles) {
    const origin = layer.getBoundingClientRect();
    const taken = obstacles.map((each) => {
      const { x, y, width, height } = each.getBoundingClientRect();
      return [x + width / 2 - origin.x, y + height / 2 - origin.y, width / 2, height / 2];
    });
    const fits = (point) => {
      const [x, y] = toPixel(point.place);
      const overlaps = ([u, v, across, down]) =>
        Math.abs(u - x) < REACH + across && Math.abs(v - y) < REACH + down;
      return !taken.some(overlaps) && taken.push([x, y, REACH, REACH]);
    };
    pictured = points.filter(fits).slice(0, MOST_THUMBNAILS);
    const existing = new Map([...layer.children].map((each) => [Number(each.dataset.open), each]));
    layer.replaceChildren(...pictured.map((point) => existing.get(point.id) ?? thumbnail(point)));
    move(toPixel);
  }

  function move(toPixel) {
    pictured.forEach(({ place }, n) => {
      const [x, y] = toPixel(place);
      layer.children[n].style.translate = `calc(${x}px - 50%) calc(${y}px - 50%)`;
    });
  }

  /** The id of the one under a pointer. Thumbnails let events through, so that the map still drags. */
  function under({ clientX, clientY }) {
    const found = [...layer.children].find((each) => {
      const { left, right, top, bottom } = each.getBoundingClientRect();
      return clientX > left && clientX < right && clientY > top && clientY < bottom;
    });
    return found && Number(found.dataset.open);
  }

  return { choose, move, under };
}

function thumbnail({ id, year, known }) {
  const button = Object.assign(document.createElement("button"), { type: "button" });
  const alt = year ? `Photograph, ${known ? "" : "estimated "}${year}` : "Photograph";
  const src = serverUrl(`pictures/${id}/thumbnail`);
  button.append(Object.assign(new Image(), { src, alt, onerror: () => (button.hidden = true) }));
  button.className = `box ${known ? "known" : "estimate"}`;
  button.dataset.open = id;
  return button;
}

/** Returns `show(id, pixel)`, which shows that photograph in `card`, or hides it for no id. */
export function hoverCard(card) {
  let shown = null;
  return async (id, pixel) => {
    if (id) {
      const beside = (at, size) => (at > size / 2 ? `calc(${at - 14}px - 100%)` : `${at + 14}px`);
      const { clientWidth, clientHeight } = card.parentNode;
      card.style.translate = `${beside(pixel[0], clientWidth)} ${beside(pixel[1], clientHeight)}`;
    }
    if (id === shown) return;
    shown = id;
    card.hidden = true;
    const html = await latestFor(card).ask(async (signal) => {
      await pause(80); // the pointer may be passing through
      return id && !signal.aborted && getText(`timeline/card/${id}`).catch(() => null);
    });
    if (html) Object.assign(card, { innerHTML: html, hidden: false });
  };
}
