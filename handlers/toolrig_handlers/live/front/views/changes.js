// Review: a task's net diff by file, or one step's, with the steps beside it.
/** @import { FileDifference, HistoryStep } from "tools" */
/** @import { NetDiff, Scope } from "../history.js" */
/** @import { Context, View } from "../types.d.ts" */
import { drawer, fill, h, listDrawer } from "../dom.js";
import { counted } from "../format.js";
import { changeHistory } from "../history.js";
import { icon } from "../icons.js";
import { redo, restore, undoWithoutHistory } from "../restoring.js";
import { button, choice, emptyState, loading, rest, steadyButton } from "../widgets.js";
import { fileDiff, tally } from "./file_diff.js";
import { stepRow, stepTitle } from "./steps.js";

const LIMITED = "This machine records only the file tools' changes, not those of commands.";

/** @param {Context} context @returns {View} */
export function changesView(context) {
  const { place, wake } = context;
  const history = changeHistory(context);
  /** @type {HistoryStep[]} */
  let steps = [];
  /** @type {string | null} The step that the person has picked. */
  let picked = null;
  let [stepCount, filePages, isDiffStale] = [0, 1, true];
  const everything = h("input", { type: "checkbox", onchange: wake });
  const [bar, cards, notes, listing] = [
    h("div", "bar review-bar"),
    h("div", "cards"),
    h("div"),
    h("div", "scrolls choices"),
  ];
  const scroller = h("div", "scrolls", cards, notes);
  const filter = place.sessionId && h("label", "line small", everything, "Outside this task too");
  const closer = button("Back to the diff", () => review.classList.remove("listing"), { class: "button narrow-only" });
  const aside = h(
    "aside",
    { "aria-label": "Steps" },
    h("div", "bar", h("h3", "grows", "Steps"), filter, closer),
    listing,
  );
  const review = h("div", "review", h("div", "view", bar, scroller), aside);
  const element = h("section", "view", loading());
  const drawWhole = drawer(element, (/** @type {boolean} */ any) => {
    const others =
      filter &&
      !everything.checked &&
      button("Show those outside this task", () => ((everything.checked = true), wake()));
    const about = history.isLimited
      ? LIMITED
      : "What the agent's edits and commands change appears here, ready to take back.";
    return any ? review : emptyState("changes", "No changes yet", about, others);
  });
  const drawCards = listDrawer(cards, (/** @type {[Scope, FileDifference]} */ [scope, file]) => {
    const paths = file.old_path ? [file.path, file.old_path] : [file.path];
    const restoreFile = () => restore(context, `Restore ${file.path}?`, { ...scope, paths });
    return fileDiff(file, (shown) => history.longer(scope, shown), history.isLimited ? null : restoreFile);
  });

  const hasWholeTask = () => place.sessionId !== null && !history.isLimited;

  /** Undefined for the whole task. Without a task, it is the newest step that is not an undo, until one is picked. */
  function chosenStep() {
    const step = steps.find(({ change_id }) => change_id === picked);
    return step ?? (hasWholeTask() ? undefined : (steps.find(({ tool }) => tool !== "file_undo") ?? steps[0]));
  }

  /** @param {string | null} id */
  function pick(id) {
    [picked, filePages, isDiffStale, scroller.scrollTop] = [id, 1, true, 0];
    review.classList.remove("listing");
    drawSteps();
    wake();
  }

  function drawSteps() {
    const chosen = chosenStep();
    const whole = choice("whole", !chosen, () => pick(null), [icon("changes"), h("span", "name", "The whole task")]);
    const more = button("Show more", history.moreSteps, { "data-focus": "more" });
    fill(
      listing,
      hasWholeTask() && whole,
      steps.map((step) => stepRow(step, step === chosen, () => pick(step.change_id))),
      steps.length < stepCount && rest(`${steps.length} of ${stepCount} steps are shown.`, more),
      history.isLimited && rest(LIMITED),
    );
  }

  /** The newest step, if it took back others that can now be redone. */
  function lastTakingBack() {
    const [newest] = steps;
    const undid = steps.find(({ change_id }) => change_id === newest?.reverts);
    const tookBack = newest?.reverts ? undid?.tool !== "checkpoint" : newest?.tool === "checkpoint";
    return tookBack && !newest.undone ? newest : undefined;
  }

  /** @param {HistoryStep | undefined} step @param {NetDiff} net */
  function actions(step, net) {
    const toRedo = step?.undone ? step : lastTakingBack();
    const redoing = toRedo && !history.isLimited && steadyButton([icon("retry"), "Redo"], () => redo(context, toRedo));
    if (!step) {
      const restoreTask = () => restore(context, "Restore the whole task?", { session_id: place.sessionId });
      return [redoing, button([icon("undo"), "Restore the task"], restoreTask, { disabled: !net.fileCount })];
    }
    const { change_id, undone, pruned } = step;
    const undo = () =>
      history.isLimited ? undoWithoutHistory(context, step) : restore(context, "Undo this step?", { change_id });
    const since = { since_change_id: change_id, session_id: step.outside ? place.sessionId : null };
    const goBack = () => restore(context, "Take back the steps after this one?", since);
    return [
      redoing,
      step !== steps[0] && !history.isLimited && button("Back to this step", goBack),
      button([icon("undo"), "Undo this step"], undo, { disabled: Boolean(undone || pruned) }),
    ];
  }

  async function drawDiff() {
    const step = chosenStep();
    const scope = step ? { change_id: step.change_id } : { session_id: place.sessionId };
    const net = await history.diff(scope, filePages);
    const title = h("h3", "clipped", step ? stepTitle(step) : "The whole task");
    const totals = h(
      "span",
      "line soft small totals",
      counted(net.fileCount, "file"),
      tally(net),
      step?.undone && "Undone",
    );
    const opener = button(counted(stepCount, "step"), () => review.classList.add("listing"), {
      class: "button narrow-only",
    });
    fill(bar, h("div", "stack", title, totals), opener, actions(step, net));
    drawCards(net.files.map((file) => [scope, file]));
    const more = button("Show more files", () => (filePages++, (isDiffStale = true), wake()));
    fill(
      notes,
      net.pruned > 0 &&
        rest(
          `${counted(net.pruned, "step")} of this history ${net.pruned > 1 ? "were" : "was"} pruned, for age or room, and cannot be shown or restored.`,
        ),
      net.files.length < net.fileCount && rest(`${net.files.length} of ${net.fileCount} files are shown.`, more),
      !net.fileCount && !net.pruned && emptyState("check", "No net change", "The files are as they were before."),
    );
  }

  return {
    element,
    async refresh() {
      const listed = await history.steps(everything.checked ? null : place.sessionId);
      if (listed) {
        [steps, stepCount, isDiffStale] = [listed.steps, listed.total, true];
        drawSteps();
      }
      if (isDiffStale && steps.length) {
        isDiffStale = false;
        await drawDiff().catch((error) => ((isDiffStale = true), Promise.reject(error)));
      }
      drawWhole(steps.length > 0);
    },
  };
}
