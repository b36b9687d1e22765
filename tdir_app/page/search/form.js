// Ties Gradio's controls to the one search, through their own <input>s. That is immediate, whereas a
// listener would carry a copy of the form to the server and back, over whatever was typed meanwhile.
import { addActs } from "../shared/acts.js";
import * as events from "../shared/events.js";
import { inputsOf, onControlsDrawn, onUserInput, setInput, sliderOf } from "../shared/gradio.js";
import { drag, onFiles } from "../shared/pointer.js";
import * as question from "./question.js";

const { drafts } = question;
const SLIDER_PAUSE_MS = 200;

const inputs = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const put = (input, value) => input && setInput(input, value);

const text = (selector) => ({ selector, read: (input) => input.value.trim(), shown: (_, [value]) => value ?? "" });

// For each parameter: its inputs, how to read it from one, and what one shows of its values.
const CONTROLS = {
  what: text(inputsOf("what", "follow")),
  year: text(inputsOf("period")),
  without: text(inputsOf("without")),
  words: text(inputsOf("words")),
  strict: {
    selector: inputsOf("strict"),
    read: (input) => (input.checked ? "true" : ""),
    shown: (_, [value]) => /^(1|true|yes)$/i.test(value),
  },
  dates: {
    selector: inputsOf("dates"),
    read: (input) => (input.value === "all" ? "" : input.value),
    shown: (input, [value]) => input.value === (value ?? "all") || undefined,
  },
  balance: { ...text(inputsOf("balance")), shown: (_, [value]) => value ?? 0.5 },
  collection: {
    selector: "#collections input",
    read: () => inputs("#collections :checked").map((input) => input.value),
    shown: (input, values) => values.includes(input.value),
  },
  field: {
    selector: `#column, ${inputsOf("contains")}`,
    read: () => `${one("#column")?.value ?? ""}=${one(inputsOf("contains")).value.trim()}`.replace(/^=$/, ""),
    shown: (input, [value = ""]) => (input.id === "column" ? value.split("=")[0] : value.replace(/^[^=]*=?/, "")),
  },
};

// Half a year of give or take lets the sliders say any period: 1950-1959 is 1954½ ± 4½.
const [YEAR, GIVE] = ["year", "give-or-take"].map(sliderOf);
let read = { text: "", years: null }; // the last period whose years are known

const slidersYears = (give = Number(one(GIVE).value)) => {
  const { value, min, max } = one(YEAR);
  return [Math.max(value - Math.floor(give), min), Math.min(Number(value) + Math.ceil(give), max)];
};

const showSliders = () => {
  if (!one(YEAR) || !one(GIVE) || drafts.has("year")) return;
  const years = read.text === question.get("year") ? read.years : null;
  const agree = () => String(slidersYears()) === String(years);
  if (years && !agree()) {
    put(one(YEAR), Math.floor((years[0] + years[1]) / 2));
    put(one(GIVE), (years[1] - years[0]) / 2);
  }
  one("#search-form").classList.toggle("sliders-idle", !agree());
};

const show = () => {
  for (const [name, { selector, shown }] of Object.entries(CONTROLS)) {
    if (drafts.has(name)) continue;
    for (const input of inputs(selector)) {
      const value = shown(input, question.all(name));
      if (value !== undefined) put(input, value);
    }
  }
  for (const input of inputs(CONTROLS.what.selector)) input.setAttribute("list", "categories");
  for (const zone of inputs(".drop[data-role]")) {
    const role = zone.dataset.role;
    zone.classList.toggle("joining", role === "like" && question.all(role).length > 0 && !question.get("same_place"));
  }
  showSliders();
};

let pause;
const enterSoon = () => {
  clearTimeout(pause);
  pause = setTimeout(() => drafts.size && question.change(), SLIDER_PAUSE_MS);
};

const draft = (name, value) => {
  drafts.delete(name);
  drafts.set(name, value);
};

const slide = (input) => {
  const give = input.closest("#give-or-take") ? Number(input.value) : undefined;
  const typed = drafts.get("year") ?? question.get("year");
  if (give !== undefined && (typed !== read.text || drafts.has("what") || !question.isSettled())) {
    // The sliders have not caught up with what was typed; the server knows its middle.
    question.change({}, { hints: { give_or_take: give, around: one(YEAR).value } });
    return;
  }
  const years = slidersYears(give);
  read = { text: [...new Set(years)].join("-"), years };
  draft("year", read.text);
  put(one(CONTROLS.year.selector), read.text);
  one("#search-form").classList.remove("sliders-idle");
  enterSoon();
};

const nameOf = (input) => Object.keys(CONTROLS).find((name) => input.matches?.(CONTROLS[name].selector));

onUserInput(({ target, inputType }) => {
  if (target.type === "number" && !(target.value && target.checkValidity())) return;
  if (target.matches(inputsOf("year", "give-or-take"))) return slide(target);
  const name = nameOf(target);
  if (!name) return;
  draft(name, CONTROLS[name].read(target));
  const picked = target.list && [undefined, "insertReplacementText"].includes(inputType);
  if (name === "balance") enterSoon();
  else if (target.type !== "text" || picked) question.change();
});

const submit = () => {
  question.change();
  events.submitted.emit();
};

addEventListener("keydown", ({ target, key, isComposing }) => {
  if (key === "Enter" && !isComposing && target.type === "text" && nameOf(target)) submit();
});

addEventListener("click", ({ target }) => target.closest?.(".question .run") && submit());

addActs({
  further: (_, button) => button.setAttribute("aria-expanded", button.closest(".question").classList.toggle("whole")),
});

onFiles(".drop[data-role]", (files, zone) => question.drop(zone.dataset.role, files));

// Drawing a box over an example.
addEventListener("pointerdown", (down) => {
  const picture = down.target.closest?.(".example .drawable");
  if (!picture || down.button !== 0) return;
  const { role, name } = picture.closest(".example").dataset;
  const frame = picture.getBoundingClientRect();
  const within = (value) => Number(Math.min(Math.max(value, 0), 1).toFixed(4));
  const point = (event) => [
    within((event.clientX - frame.left) / frame.width),
    within((event.clientY - frame.top) / frame.height),
  ];
  const edgesTo = (event) => {
    const [[x0, y0], [x1, y1]] = [point(down), point(event)];
    return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
  };
  const outline = Object.assign(document.createElement("span"), { className: "box drawn" });
  const draw = (move) => {
    const [left, top, right, bottom] = edgesTo(move).map((edge) => edge * 100);
    outline.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
    picture.append(outline);
  };
  drag(draw, (up) => {
    const [left, top, right, bottom] = edgesTo(up);
    if (up.type === "pointerup" && Math.min(right - left, bottom - top) > 0.02) {
      for (const other of picture.querySelectorAll(".box")) if (other !== outline) other.remove();
      question.alter(role, name, [left, top, right, bottom].join());
    } else outline.remove();
  });
});

events.asked.on(show);
events.answered.on(({ years, timeless }) => {
  if (!timeless && !drafts.has("year")) read = { text: question.get("year"), years };
  show();
});

export const showSearchIn = (form) => onControlsDrawn(form, show);
