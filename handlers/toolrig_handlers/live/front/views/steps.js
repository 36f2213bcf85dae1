// The changes one step at a time, newest first.
/** @import { HistoryStep } from "tools" */
import { h } from "../dom.js";
import { counted, when } from "../format.js";
import { choice, pill } from "../widgets.js";

const NAMED_PATHS = 3;
/** @type {Record<string, string>} */
const TITLES = {
  outside: "Changed outside any call",
  file_write: "Wrote a file",
  file_edit: "Edited a file",
  file_patch: "Applied a patch",
  file_move: "Moved",
  file_delete: "Deleted",
  checkpoint: "Restored",
};

/** @param {HistoryStep} step */
export function stepTitle({ tool, summary, reverts }) {
  if (reverts) return "Undid a step";
  if (tool === "file_undo") return "Redid a step";
  return (tool !== "checkpoint" && summary) || (Object.hasOwn(TITLES, tool) ? TITLES[tool] : tool);
}

/** @param {HistoryStep} step @param {boolean} chosen @param {() => void} choose */
export function stepRow(step, chosen, choose) {
  const { change_id, time, outside, undone, pruned, shared, jobs = [], terminals = [] } = step;
  const marks = [outside && pill("blocked", "outside"), undone && pill("", "Undone"), pruned && pill("", "pruned")];
  const during = [
    jobs.length && counted(jobs.length, "job"),
    terminals.length && counted(terminals.length, "terminal"),
  ];
  const about = [
    when(time),
    outside && during.some(Boolean) && `while ${during.filter(Boolean).join(" and ")} ran`,
    shared && "other calls ran at the same time",
  ];
  return choice(change_id, chosen, choose, [
    h(
      "span",
      "stack",
      h("span", "line", h("span", `clipped name ${undone ? "struck" : ""}`, stepTitle(step)), marks),
      h("span", "soft small", whatHappened(step)),
      h("span", "soft small", about.filter(Boolean).join(" · ")),
    ),
  ]);
}

/** @param {HistoryStep} step */
function whatHappened({ tool, changed, changed_count, pruned }) {
  if (pruned) return "Its files are no longer known, as the history was pruned.";
  const [from, to] = ["deleted", "created"].map((wanted) => changed.find(({ action }) => action === wanted));
  if (tool === "file_move" && changed_count === 2 && from && to) return `${from.path} → ${to.path}`;
  const named = changed
    .slice(0, NAMED_PATHS)
    .map(({ path, action }) => (action === "modified" ? path : `${path} (${action})`));
  return named.join(", ") + (changed_count > named.length ? ` and ${changed_count - named.length} more` : "");
}
