// Any action, in any tab, may start a model's download, so the page keeps asking.
import { getText, pause } from "../shared/request.js";

export async function start({ element }) {
  const holder = element.appendChild(document.createElement("div"));
  for (let shown = ""; ; await pause(shown ? 1000 : 3000)) {
    if (document.hidden) continue;
    // With the server gone, or the editor signed out, there is nothing to report.
    const html = await getText("downloads").catch(() => "");
    if (html !== shown) holder.innerHTML = shown = html;
  }
}
