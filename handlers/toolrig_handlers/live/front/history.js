// Where the Changes view gets its steps and diffs: the checkpoints, or without them the file tools' own list.
/** @import { FileDifference, HistoryStep } from "tools" */
/** @import { Context, Input } from "./types.d.ts" */
import { isRefusal } from "./api.js";
import { drawDiff } from "./diff.js";
import { pager } from "./pager.js";

/** @typedef {Pick<Input<"checkpoint">, "session_id" | "change_id" | "since_change_id" | "paths">} Scope */
/** @typedef {{files: FileDifference[], fileCount: number, added: number, removed: number, pruned: number}} NetDiff */

const PAGES_A_PRESS = 10;

/** @param {Context} context */
export function changeHistory(context) {
  const { api } = context;
  const stepPages = pager(context, "checkpoint");
  const listFileChanges = api.watch("file_undo");
  const history = {
    /** True on an older worker, and where checkpoints are turned off. */
    isLimited: false,
    moreSteps: stepPages.more,

    /** Undefined while nothing has changed. @param {string | null} session_id */
    async steps(session_id) {
      try {
        const pages = history.isLimited ? undefined : await stepPages.refresh({ action: "list", session_id });
        if (pages) return { steps: pages.flatMap((page) => page.changes ?? []), total: pages[0].change_count ?? 0 };
        if (!history.isLimited) return undefined;
      } catch (error) {
        if (!isRefusal(error, "unavailable", "schema_mismatch", "invalid_argument")) throw error;
        history.isLimited = true;
      }
      const listed = await listFileChanges({ action: "list" });
      /** @type {HistoryStep[] | undefined} */
      const steps = listed?.changes?.map((change) => ({
        ...change,
        changed: change.paths.map((path) => ({ path, action: "modified" })),
        changed_count: change.path_count,
      }));
      return steps && { steps, total: steps.length };
    },

    /** The first `pageCount` pages of files. @param {Scope} scope @param {number} pageCount @returns {Promise<NetDiff>} */
    async diff(scope, pageCount) {
      if (history.isLimited) return fromFileTools(scope);
      /** @type {NetDiff} */
      const net = { files: [], fileCount: 0, added: 0, removed: 0, pruned: 0 };
      for (let page = 0; page < pageCount && (!page || net.files.length < net.fileCount); page++) {
        const found = await api.peek("checkpoint", { action: "diff", ...scope, offset: net.files.length });
        const { files = [], file_count = 0, added = 0, removed = 0, pruned = 0 } = found;
        Object.assign(net, { files: [...net.files, ...files], fileCount: file_count, added, removed, pruned });
      }
      return net;
    },

    /** The file with more of its diff. @param {Scope} scope @param {FileDifference} file */
    async longer(scope, file) {
      let { diff, next_diff_offset } = file;
      for (let page = 0; page < PAGES_A_PRESS && next_diff_offset; page++) {
        const wanted = { ...scope, paths: [file.path], diff_offset: next_diff_offset };
        const [part] = (await api.peek("checkpoint", { action: "diff", ...wanted })).files ?? [];
        [diff, next_diff_offset] = [diff + (part?.diff ?? ""), part?.next_diff_offset];
      }
      return { ...file, diff, next_diff_offset };
    },
  };

  /** @param {Scope} scope @returns {Promise<NetDiff>} */
  async function fromFileTools({ change_id }) {
    const { diff = "", changes = [], truncated } = await api.peek("file_undo", { action: "list", change_id });
    const { added, removed } = drawDiff(diff, false);
    const note = truncated ? "only the start of the diff is kept, and counted" : undefined;
    const file = {
      path: changes[0].paths.join(", "),
      action: /** @type {const} */ ("modified"),
      added,
      removed,
      diff,
      note,
    };
    return { files: [file], fileCount: 1, added, removed, pruned: 0 };
  }

  return history;
}
