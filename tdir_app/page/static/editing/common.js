// What the editing scripts share: asking the server, saying what happened, names and typed dates.

async function send(method, path, body) {
  const headers = { "Content-Type": "application/json" };
  const response = await tdir.ask(path, { method, headers, body: JSON.stringify(body) });
  return response.status === 204 ? null : response.json();
}

/** Call the HTTP API. A refusal is thrown, with the server's own sentence. */
export async function api(method, path, body) {
  const answer = await send(method, `api/${path}`, body);
  if (method !== "GET") dispatchEvent(new Event("tdir:saved")); // for what is out of sight, and the counts
  return answer;
}

/** The same, for a route of the page's own. */
export const post = (path, body) => send("POST", path, body);

const newest = new WeakMap();

/** Put a piece of the server's HTML into `place`. False if a later one was asked for meanwhile. */
export async function fill(place, path, parameters = {}, put = place.replaceChildren.bind(place)) {
  const request = tdir.ask(`${path}?${new URLSearchParams(parameters)}`, { cache: "no-store" });
  newest.set(place, request);
  const html = await (await request).text();
  if (newest.get(place) !== request) return false;
  const piece = document.createRange().createContextualFragment(html);
  for (const time of piece.querySelectorAll("time")) {
    const style = { dateStyle: "medium", timeStyle: "short" };
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, style);
  }
  const name = piece.querySelector("input[data-name]");
  if (name) name.value = editorName() || name.value;
  put(piece);
  return true;
}

/** Gradio draws a tab a moment after it is chosen. */
export const drawn = (selector) => tdir.until(() => document.querySelector(selector));

const readingsDue = new WeakMap(); // by status line, the keystroke whose date is still to be shown

export function say(line, text, problem = false) {
  readingsDue.delete(line); // a late reading must not hide this
  line.textContent = text;
  line.classList.toggle("problem", problem);
}

/** Run `work`; if it fails, say why in the first status line of `place`. */
export async function trying(place, work) {
  try {
    await work();
  } catch (error) {
    if (!place.querySelector(".said")) place.innerHTML = '<p class="said notice" role="alert"></p>';
    say(place.querySelector(".said"), error.message, true);
  }
}

/** Handle events by the selector that their target lies within. */
export function on(place, type, handlers) {
  place.addEventListener(type, (event) => {
    const selector = Object.keys(handlers).find((each) => event.target.closest(each));
    if (!selector) return;
    if (type === "submit") event.preventDefault();
    trying(place, () => handlers[selector](event.target.closest(selector), event));
  });
}

export const editorName = () => localStorage.getItem("tdir-name") ?? "";

/** The estimates that these elements show, by id. The server refuses to decide on others. */
export function rangesShown(elements) {
  const shown = elements.filter((each) => each?.dataset.range).map((each) => each.dataset);
  return Object.fromEntries(shown.map(({ id, range }) => [id, range.split(",").map(Number)]));
}

export const counted = (count) => `${count.toLocaleString("en")} photograph${count === 1 ? "" : "s"}`;

/** Tell the other parts of the page that dates, lists or restrictions have changed. */
export const announceChange = () => dispatchEvent(new Event("tdir:edited"));

function inWords({ year_from: first, year_to: last, approximate, edtf }) {
  const about = approximate ? "about " : "";
  const [, month, day] = /^\d{4}-(\d\d)(?:-(\d\d))?~?$/.exec(edtf) ?? [];
  if (month) {
    const name = new Date(2000, month - 1).toLocaleString("en", { month: "long" });
    return `${about}${day ? `${Number(day)} ` : ""}${name} ${first}`;
  }
  if (first === null && last === null) return "undated";
  if (first === null) return `${about}${last} or earlier`;
  if (last === null) return `${about}${first} or later`;
  return about + (first === last ? first : `${first}–${last}`);
}

let typing;

addEventListener("input", (event) => {
  const { target } = event;
  if (target.matches("input[data-name]")) {
    localStorage.setItem("tdir-name", target.value.trim());
    for (const other of document.querySelectorAll("input[data-name]")) other.value = target.value;
  }
  if (!target.matches("input[data-date]")) return;
  // Show how a date is read before it is saved, but not for every letter of it.
  const [text, line] = [target.value, document.getElementById(target.getAttribute("aria-describedby"))];
  readingsDue.set(line, event);
  clearTimeout(typing);
  typing = setTimeout(async () => {
    const reading = await api("GET", `date-reading?${new URLSearchParams({ text })}`).then(
      (years) => `Read as ${inWords(years)}.`,
      (error) => error.message,
    );
    if (readingsDue.get(line) === event && target.value === text) say(line, reading);
  }, 350);
});

addEventListener("submit", () => clearTimeout(typing));
