// The Search tab's results. Other tabs use them, so they are kept up while out of sight.
import { answerIn } from "./view.js";

let view;

export function start({ element }) {
  view = answerIn(element, { path: "search/results", form: "search-form", always: true });
}

/** The answer to the search as it now stands, if there is one: `ids` fit, and `nearest` follow them. */
export const latestResults = async () => (await view)?.answer();
