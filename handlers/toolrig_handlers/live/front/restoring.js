// Taking changes back, after a preview of what that will do, and taking that back in turn.
/** @import { HistoryStep } from "tools" */
/** @import { Scope } from "./history.js" */
/** @import { Context, Output } from "./types.d.ts" */
import { confirmed } from "./confirm.js";
import { h } from "./dom.js";
import { counted } from "./format.js";
import { withoutIds } from "./messages.js";
import { toast } from "./widgets.js";

const WILL = { created: "Brought back", modified: "Put back as it was", deleted: "Deleted" };

/** @param {Context} context @param {string} title @param {Scope} scope */
export async function restore({ api, place }, title, scope) {
  const common = { logical_session_id: place.sessionId };
  const { result: plan } = await api.act("checkpoint", { action: "restore", ...scope, dry_run: true, ...common });
  const force = Boolean(plan.conflict_count || plan.pruned);
  const verb = !plan.changed_count ? null : plan.conflict_count ? "Overwrite and restore" : "Restore";
  if (!(await confirmed(title, preview(plan), verb))) return;
  // A file tool's step comes back from the trash, which also holds ignored and large files.
  if (scope.change_id && !scope.paths && !force) await api.act("file_undo", { change_id: scope.change_id, ...common });
  else await api.act("checkpoint", { action: "restore", ...scope, force, ...common });
  toast(`Restored ${counted(plan.changed_count ?? 0, "path")}. Redo takes that back.`);
}

/** For a machine without checkpoints. @param {Context} context @param {HistoryStep} step */
export async function undoWithoutHistory({ api, place }, { change_id, changed }) {
  const details = [
    h("p", {}, "These go back to what they were before it. That cannot be redone."),
    list(changed, () => ""),
  ];
  if (!(await confirmed("Undo this step?", details, "Restore"))) return;
  await api.act("file_undo", { action: "undo", change_id, logical_session_id: place.sessionId });
  toast("Undid the step.");
}

/** @param {Context} context @param {HistoryStep} step One that was undone, or that took others back. */
export async function redo({ api, place }, { change_id, undone, reverts }) {
  const action = undone || reverts ? "redo" : "undo";
  await api.act("file_undo", { action, change_id, logical_session_id: place.sessionId });
  toast("The changes are back.");
}

/** @param {Output<"checkpoint">} plan */
function preview({ changed = [], changed_count = 0, conflicts = [], conflict_count = 0, skipped = [], pruned }) {
  const why = (/** @type {{reason: string}} */ { reason }) => withoutIds(reason);
  const more = (/** @type {number} */ count) =>
    count > 0 && h("p", "soft small", `And ${count.toLocaleString()} more.`);
  return [
    !changed_count && h("p", {}, "There is nothing to restore."),
    conflict_count > 0 && h("p", "notice bad", "Others have changed these since. Restoring overwrites their work too."),
    list(conflicts, why),
    more(conflict_count - conflicts.length),
    changed_count > 0 && h("p", {}, `${counted(changed_count, "path")} will change:`),
    list(changed, ({ action }) => WILL[action]),
    more(changed_count - changed.length),
    skipped.length > 0 && h("p", "notice warn", "These stay as they are."),
    list(skipped, why),
    Boolean(pruned) &&
      h("p", "notice warn", `${counted(pruned ?? 0, "step")} cannot be taken back, as the history was pruned.`),
  ];
}

/** @template {{path: string}} Item @param {Item[]} items @param {(item: Item) => string} remark */
function list(items, remark) {
  const rows = items.map((item) => h("li", {}, h("code", {}, item.path), h("span", "soft small", remark(item))));
  return rows.length > 0 && h("ul", "path-list", rows);
}
