// The tab in the address. That names the innermost of nested tabs, so their ids must be unique.
import { addActs } from "./acts.js";
import { address, go } from "./address.js";
import * as events from "./events.js";
import { allTabs, onTabChosen, ready, selectTab, tabs } from "./gradio.js";

const lastChosen = new Map(); // for a tab that holds others, which of them
let wanted;

const firstIn = (tab) => (tab.children.length ? firstIn(tab.children[0]) : tab);
const lastSeenIn = (tab) => (tab.children.length ? lastSeenIn(lastChosen.get(tab) ?? tab.children[0]) : tab);
const pathTo = (tab) => (tab === allTabs ? [] : [...pathTo(tab.parent), tab]);

/** How the address says that this tab is shown. */
export function tabParameter(id) {
  const tab = lastSeenIn(tabs.get(id) ?? allTabs);
  return tab === firstIn(allTabs) ? null : tab.id;
}

export const showTab = (id) => go({ tab: tabParameter(id) });

function want(tab) {
  wanted = tab;
  for (const each of pathTo(tab)) lastChosen.set(each.parent, each);
}

async function follow() {
  const tab = firstIn(tabs.get(address().get("tab")) ?? allTabs);
  if (tab === wanted) return;
  want(tab);
  for (const each of pathTo(tab)) await selectTab(each, () => wanted === tab);
}

onTabChosen((tab) => {
  want(lastSeenIn(tab));
  showTab(tab.id);
});
addActs({ "show-tab": showTab });
events.moved.on(follow);
ready.then(follow);
