// Runs in the results component: hands the Search tab's clicks, drags and links to Python.
const tab = document.querySelector("#search-tab");

addEventListener("tdir:search", ({ detail }) => trigger("submit", detail));

const act = (name, source, more = {}) => {
  const { role, place } = source.closest(".example")?.dataset ?? {};
  trigger("edit", { name, role, place: Number(place), ...more });
};

tab.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-search-act]");
  if (!button) return;
  if (button.dataset.searchAct === "detect") button.textContent = "looking…";
  act(button.dataset.searchAct, button, { box: button.dataset.box });
});

// Drawing a box over an example.
tab.addEventListener("pointerdown", (down) => {
  const picture = down.target.closest(".drawable");
  if (!picture) return;
  const frame = picture.getBoundingClientRect();
  const within = (value) => Math.min(Math.max(value, 0), 1);
  const place = (event) => [
    within((event.clientX - frame.left) / frame.width),
    within((event.clientY - frame.top) / frame.height),
  ];
  const edgesTo = (event) => {
    const [[x0, y0], [x1, y1]] = [place(down), place(event)];
    return [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
  };
  const outline = Object.assign(document.createElement("span"), { className: "box" });
  picture.setPointerCapture(down.pointerId);
  picture.onpointermove = (move) => {
    const [left, top, right, bottom] = edgesTo(move).map((edge) => edge * 100);
    outline.style.inset = `${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
    picture.append(outline);
  };
  picture.onpointerup = picture.onpointercancel = (up) => {
    picture.onpointermove = picture.onpointerup = picture.onpointercancel = null;
    outline.remove();
    const [left, top, right, bottom] = edgesTo(up);
    if (up.type === "pointerup" && Math.min(right - left, bottom - top) > 0.02) {
      act("box", picture, { box: [left, top, right, bottom].join() });
    }
  };
});

// The address always restores what is shown.
watch("value", () => {
  const address = element.querySelector(".results")?.dataset.address;
  if (address !== undefined) history.replaceState(null, "", tdir.address(`?${address}`));
});

trigger("apply", { address: location.search.slice(1) });
