// The Through time tab: another view of the one search.
import { search } from "../search/question.js";
import { answerIn } from "../search/view.js";
import * as events from "../shared/events.js";
import { showFigures } from "../shared/figures.js";

export async function start({ element }) {
  const onAnswer = showFigures(element, search);
  const { refresh } = await answerIn(element, { path: "through-time", form: "follow-form", onAnswer });
  events.edited.on(refresh); // a new date moves a photograph to another decade
}
