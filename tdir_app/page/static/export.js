// The dialog that exports some photographs, a list or the whole archive.
{
  let dialog, making;
  let chosen = {};

  const field = (name) => dialog.querySelector(`[name="${name}"]`);

  function say(text, { problem = false, busy = false } = {}) {
    const line = dialog.querySelector(".said");
    line.textContent = text;
    line.classList.toggle("problem", problem);
    const bar = dialog.querySelector("progress");
    if (bar) bar.hidden = !busy;
  }

  function showOptions() {
    const format = dialog.querySelector("[name=format]:checked").value;
    for (const option of dialog.querySelectorAll("[data-for]")) {
      option.hidden = !option.dataset.for.split(" ").includes(format);
      for (const input of option.querySelectorAll("input")) input.disabled = option.hidden;
    }
  }

  function save(response, file) {
    const header = response.headers.get("Content-Disposition");
    const [, encoded, plain] = /filename(?:\*=utf-8''(.*)|="(.*)")/.exec(header);
    const download = plain ?? decodeURIComponent(encoded);
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    return download;
  }

  async function download(form) {
    making?.abort();
    const { signal } = (making = new AbortController());
    const given = [...new FormData(form)].filter(([, value]) => value);
    const parameters = new URLSearchParams(chosen.list ? [...given, ["list", chosen.list]] : given);
    tdir.session.setItem("tdir-export", parameters.get("format"));
    const headers = { "Content-Type": "application/json" };
    const body = chosen.ids && { method: "POST", headers, body: JSON.stringify({ ids: chosen.ids }) };
    say("Making the file…", { busy: true });
    try {
      await chosen.saved;
      const response = await tdir.ask(`api/export?${parameters}`, { ...body, signal });
      const note = response.headers.get("TDIR-Note") ?? "";
      say(`Downloaded ${save(response, await response.blob())}. ${note}`.trim());
    } catch (error) {
      if (!signal.aborted) say(error.message, { problem: true });
    }
  }

  function create() {
    dialog = Object.assign(document.createElement("dialog"), { id: "export" });
    dialog.setAttribute("aria-labelledby", "export-title");
    dialog.addEventListener("change", showOptions);
    dialog.addEventListener("close", () => making?.abort());
    dialog.addEventListener("keydown", (event) => event.stopPropagation()); // the tabs have keys
    dialog.addEventListener("click", ({ target }) => target.matches("[type=button]") && dialog.close());
    dialog.addEventListener("submit", (event) => (event.preventDefault(), download(event.target)));
    document.querySelector("#tabs").after(dialog);
  }

  /** With neither `ids` nor `list`, everything. `saved` is a promise of edits still on their way. */
  tdir.export = async ({ ids, list, label = "Export", format, saved } = {}) => {
    if (!dialog) create();
    chosen = { ids: ids && Array.from(ids, Number), list, saved };
    try {
      const html = await (await tdir.ask("export-dialog")).text();
      if (dialog.open) return; // a second click
      dialog.innerHTML = html;
      dialog.querySelector("h2").textContent = label;
      field("title").value = list ?? "";
      const wanted = format ?? tdir.session.getItem("tdir-export");
      for (const radio of dialog.querySelectorAll("[name=format]")) radio.checked ||= radio.value === wanted;
      showOptions();
    } catch (error) {
      dialog.innerHTML = '<form><p class="said" id="export-title"></p><footer><button type="button">Close</button></footer></form>';
      say(error.message, { problem: true });
    }
    dialog.showModal();
    dialog.querySelector("[name=format]:checked")?.focus();
  };

  tdir.acts.export = (label, { dataset }) => tdir.export({ label, ids: dataset.ids?.split(",").filter(Boolean), list: dataset.ofList });
}
