// The Add tab. The server draws each part; this sends it the files and the choices.
const COPIES_AT_ONCE = 3;
const [SHORTEST_PAUSE_MS, LONGEST_PAUSE_MS] = [100, 1000]; // between two looks at a running job
const part = (id) => element.querySelector(`#add-${id}`);

let source = {}; // the chosen `folder`, the `drop`'s key, or both
let chosen = {}; // what the editor has set; the server fills in the rest
let copying = null; // an AbortController while files are on their way
let jobsTimer;
let jobsPause = SHORTEST_PAUSE_MS;
let jobsShape;
const latest = {};

const ask = async (path, options) => (await tdir.ask(`add/${path}`, options)).text();

const post = (path, value = {}) =>
  ask(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(value),
  });

/** The answer, or null if a later question of the same kind has overtaken it. */
async function newest(kind, question) {
  latest[kind] = question;
  const answer = await question;
  return latest[kind] === question ? answer : null;
}

function complain(text) {
  Object.assign(part("problem"), { textContent: text, hidden: !text });
  if (text) part("problem").scrollIntoView({ block: "nearest" });
}

async function attempt(action) {
  complain("");
  try {
    await action();
  } catch (error) {
    complain(error.message);
  }
}

/** Replace a part's content, keeping what is unfolded and where the keyboard is. */
function redraw(box, html, fallback) {
  const focused = box.contains(document.activeElement) && document.activeElement;
  const unfolded = [...box.querySelectorAll("details[open]")].map(({ id }) => id);
  box.innerHTML = html;
  for (const details of box.querySelectorAll("details")) details.open = unfolded.includes(details.id);
  if (!focused) return;
  const same = focused.id && box.querySelector(`#${focused.id}:not(:disabled)`);
  (same || box.querySelector(fallback))?.focus();
}

// ---- Choosing

async function browse(path = "") {
  const typed = part("path")?.value;
  const html = await newest("folder", ask(`folders?${new URLSearchParams({ path })}`));
  if (html !== null && part("path")?.value === typed) redraw(part("folders"), html, ".subfolders");
}

function stepThroughFolders(event) {
  const buttons = [...part("subfolders").querySelectorAll("button")];
  const at = buttons.indexOf(event.target);
  const named = (button, place) =>
    place > at && button.textContent.toLowerCase().startsWith(event.key.toLowerCase());
  const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: buttons.length - 1 }[event.key];
  const letter = /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey;
  const wanted = buttons[next] ?? (letter && buttons.find(named));
  if (!wanted) return;
  event.preventDefault();
  wanted.focus();
}

const ticks = () => [...part("review").querySelectorAll(".tick input")];
const nameOf = ({ id }) => id.slice("add-".length).replaceAll("-", "_");

function corrections() {
  const corrected = [...element.querySelectorAll("[data-role]")].filter(
    (select) => !("automatic" in select.selectedOptions[0].dataset),
  );
  return Object.fromEntries(corrected.map(({ dataset, value }) => [dataset.role, value]));
}

/** What the page shows is what is ordered, whatever the server would fill in by now. */
const shown = () => ({
  catalogue: part("catalogue").value,
  archive: part("archive").value,
  ...Object.fromEntries(ticks().map((tick) => [nameOf(tick), tick.checked])),
});

async function review(changes = {}) {
  const box = part("review");
  const first = !part("start");
  element.setAttribute("aria-busy", "true");
  try {
    const html = await newest("review", post("review", { ...source, ...Object.assign(chosen, changes) }));
    if (html === null) return;
    const caret = [part("name")?.selectionStart, part("name")?.selectionEnd];
    redraw(box, html, "h2");
    // What was set while the catalogue was being read stands.
    part("name").value = chosen.name ?? part("name").value;
    if (document.activeElement === part("name")) part("name").setSelectionRange(...caret);
    for (const tick of ticks()) tick.checked = chosen[nameOf(tick)] ?? tick.checked;
    part("sources").hidden = true;
    if (first) part("review-title").focus();
  } finally {
    element.removeAttribute("aria-busy");
  }
}

function useFolder(folder, catalogue) {
  source = { folder };
  chosen = { catalogue };
  return review();
}

function clear() {
  source = {};
  chosen = {};
  latest.review = null;
  part("review").replaceChildren();
  part("sources").hidden = false;
}

async function startAgain() {
  const { drop } = source;
  copying?.abort();
  clear();
  part("use-folder")?.focus();
  if (drop) await ask(`drops/${drop}`, { method: "DELETE" });
}

// ---- Dropping

/** Every file under a dropped entry, as [path, file]. */
async function filesUnder(entry) {
  if (entry.isFile) return [[entry.fullPath.slice(1), await new Promise(entry.file.bind(entry))]];
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
    found.push(...(await Promise.all(some.map(filesUnder))));
  }
  return found.flat();
}

async function copy(files) {
  if (copying) throw new Error("Wait until the files in hand are copied.");
  if (!files.length) return;
  const { signal } = (copying = new AbortController());
  const bar = Object.assign(part("copied"), { max: files.length, value: 0 });
  const label = () => {
    bar.labels[0].textContent = `Copying: ${bar.value} of ${bar.max} files`;
  };
  const waiting = files.values();
  const faults = [];
  const carry = async () => {
    for (const [name, body] of waiting) {
      if (signal.aborted) return;
      const path = `drops/${source.drop}?${new URLSearchParams({ name })}`;
      await ask(path, { method: "PUT", body, signal }).catch(({ message }) =>
        faults.push(message.includes(name) ? message : `${name}: ${message}`),
      );
      bar.value += 1;
      label();
    }
  };
  label();
  part("copying").hidden = false;
  part("copying").scrollIntoView({ block: "nearest" });
  try {
    source.drop ??= await post("drops");
    await Promise.all(Array.from({ length: COPIES_AT_ONCE }, carry));
  } finally {
    copying = null;
    part("copying").hidden = true;
  }
  if (signal.aborted) return;
  await review(source.folder ? { catalogue: null, columns: null } : {});
  if (faults.length) throw new Error(faults.join("\n"));
}

/** A catalogue chosen by name is the one to read, whatever else lies there. */
async function copyCatalogue(file) {
  await copy([[file.name, file]]);
  const select = part("catalogue");
  const named = [...(select?.options ?? [])].find(({ text }) => text === file.name);
  if (named && !named.selected) await review({ catalogue: named.value, columns: null });
  else if (named) chosen.catalogue = named.value;
  if (select && !named) throw new Error(`${file.name} is not a kind of catalogue that TDIR reads.`);
}

// ---- Jobs

async function watchJobs() {
  const box = part("jobs");
  const html = await newest("jobs", ask("jobs")).catch(({ message }) => {
    for (const bar of box.querySelectorAll("[data-progress]")) {
      bar.textContent = `${message} What was done is kept: start TDIR again, and carry on here.`;
    }
    return null;
  });
  if (html !== null) {
    const fresh = Object.assign(document.createElement("div"), { innerHTML: html });
    const bars = [...fresh.querySelectorAll("[data-progress]")];
    const drawn = bars.map((bar) => bar.innerHTML);
    for (const bar of bars) bar.replaceChildren();
    // Buttons are drawn again only when they change, or a click could fall between two of them.
    if (fresh.innerHTML !== jobsShape) {
      redraw(box, html, "h2");
      if (jobsShape !== undefined) {
        part("announcement").textContent = box.querySelector("h2")?.innerText ?? "";
        dispatchEvent(new Event("tdir:edited"));
      }
      jobsShape = fresh.innerHTML;
      jobsPause = SHORTEST_PAUSE_MS; // a small job is over in a moment
    }
    box.querySelectorAll("[data-progress]").forEach((bar, place) => (bar.innerHTML = drawn[place]));
  }
  clearTimeout(jobsTimer);
  jobsPause = Math.min(1.5 * jobsPause, LONGEST_PAUSE_MS);
  if (element.isConnected && box.querySelector("[data-active]")) jobsTimer = setTimeout(watchJobs, jobsPause);
}

async function showSources() {
  const html = await newest("sources", ask("sources")).catch(() => null);
  if (html === null) return;
  redraw(part("held"), html, "h2");
  for (const time of part("held").querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  }
}

async function start() {
  if (copying) throw new Error("Wait until the files in hand are copied.");
  part("start").disabled = true;
  try {
    const settled = element.hasAttribute("aria-busy") ? {} : shown();
    await post("jobs", { ...source, ...chosen, ...settled });
  } finally {
    part("start").disabled = false;
  }
  await showNewJob();
}

async function showNewJob() {
  clear();
  await watchJobs();
  part("jobs").querySelector("h2")?.focus();
}

// ---- Events

function actionOf({ id, dataset }) {
  if ("browse" in dataset) return () => browse(dataset.browse);
  if ("pick" in dataset) return () => element.querySelector(`#${dataset.pick}`).click();
  if ("startAgain" in dataset) return startAgain;
  if ("job" in dataset) return () => post(`jobs/${dataset.job}`).then(watchJobs);
  if ("fetchAgain" in dataset) return () => post(`catalogues/${dataset.fetchAgain}/fetch`).then(showNewJob);
  if ("update" in dataset) return () => useFolder(dataset.update, dataset.catalogue);
  return {
    "add-use-folder": () => useFolder(part("path").value),
    "add-read-again": review,
    "add-start": start,
  }[id];
}

element.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const action = button && actionOf(button);
  if (action) attempt(action);
});

element.addEventListener("keydown", (event) => {
  if (event.target.closest(".subfolders")) stepThroughFolders(event);
  if (event.key === "Enter" && event.target === part("path")) attempt(() => browse(event.target.value));
});

element.addEventListener("change", ({ target }) => {
  if (target.type === "file") {
    const files = [...target.files];
    target.value = ""; // so that choosing the same file again counts as a change
    if (target === part("catalogue-file")) attempt(() => files[0] && copyCatalogue(files[0]));
    else attempt(() => copy(files.map((file) => [file.webkitRelativePath || file.name, file])));
  } else if (target === part("catalogue")) attempt(() => review({ catalogue: target.value, columns: null }));
  else if ("role" in target.dataset) attempt(() => review({ catalogue: part("catalogue").value, columns: corrections() }));
  else if (target === part("archive")) attempt(() => review({ archive: target.value }));
});

element.addEventListener("input", ({ target }) => {
  if (target === part("name")) chosen.name = target.value;
  else if (target.matches(".tick input")) chosen[nameOf(target)] = target.checked;
});

addEventListener("tdir:edited", () => element.checkVisibility() && showSources());

element.addEventListener("dragover", (event) => {
  event.preventDefault();
  part("drop").classList.add("over");
});
element.addEventListener("dragleave", () => part("drop").classList.remove("over"));
element.addEventListener("drop", (event) => {
  event.preventDefault();
  part("drop").classList.remove("over");
  // The list is emptied once this event is over, so it is read before anything is awaited.
  const items = [...event.dataTransfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesUnder(entry) : [[file.name, file]];
  });
  attempt(async () => {
    const files = (await Promise.all(found)).flat();
    if (!source.folder) return copy(files);
    if (files.length !== 1) throw new Error("A folder is chosen. Drop only its catalogue, or start again.");
    return copyCatalogue(files[0][1]);
  });
});

// Nothing is asked of the server until the tab is looked at.
new IntersectionObserver(([{ isIntersecting }]) => {
  if (!isIntersecting) return;
  watchJobs();
  showSources();
  if (!part("path")) attempt(browse);
}).observe(element);
