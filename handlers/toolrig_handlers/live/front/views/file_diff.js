// One file's net change, as in a pull request.
/** @import { FileDifference } from "tools" */
import { drawDiff } from "../diff.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { button, pathHeading, pill, rest } from "../widgets.js";

// The lines of such a change look the same before and after.
const NO_VISIBLE_CHANGE = /line endings|only its encoding/;
const ACTIONS = { created: ["completed", "new"], deleted: ["failed", "deleted"], renamed: ["active", "moved"] };

/** @param {{added: number, removed: number}} counts */
export function tally({ added, removed }) {
  const parts = [added > 0 && h("span", "plus", `+${added}`), removed > 0 && h("span", "minus", `−${removed}`)];
  return h("span", "line small nowrap tally", parts);
}

/**
 * @param {FileDifference} file
 * @param {(file: FileDifference) => Promise<FileDifference>} longer
 * @param {(() => Promise<void>) | null} restore Null where files cannot be restored one by one.
 */
export function fileDiff(file, longer, restore) {
  const { path, old_path, action, note = "", outside } = file;
  const body = h("div", { class: "diff", role: "region", "aria-label": `Diff of ${path}` });

  /** @param {FileDifference} shown */
  function draw(shown) {
    const { rows, added, removed } = drawDiff(shown.diff, !restore);
    const part = `${(added + removed).toLocaleString()} of ${(file.added + file.removed).toLocaleString()} changed lines are shown.`;
    const more = button("Show the rest", async () => draw(await longer(shown)), { "data-focus": "rest" });
    fill(body, rows, shown.next_diff_offset && rest(part, more));
  }

  if (file.diff && !NO_VISIBLE_CHANGE.test(note)) draw(file);
  const remarks = [old_path && `Moved from ${old_path}`, note && note[0].toUpperCase() + note.slice(1)].filter(Boolean);
  const [tone, word] = action === "modified" ? [] : ACTIONS[action];
  const back =
    restore && button([icon("undo"), h("span", "roomy-only", "Restore")], restore, { "aria-label": `Restore ${path}` });
  return h(
    "article",
    "card change",
    h(
      "div",
      "bar",
      pathHeading(path),
      tone && pill(tone, word),
      outside && pill("blocked", "outside"),
      tally(file),
      back,
    ),
    remarks.map((remark) => h("p", "diff-note remark", remark)),
    body,
  );
}
