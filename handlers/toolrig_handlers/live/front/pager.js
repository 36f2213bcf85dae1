// Keeps the first pages of a list up to date, and takes on one more when asked.
/** @import { Context, Input, Output } from "./types.d.ts" */

/**
 * @template {"job_list" | "checkpoint"} Name
 * @param {Context} context
 * @param {Name} tool One that takes `offset` and gives `next_offset`.
 */
export function pager({ api, wake }, tool) {
  const watchers = [api.watch(tool)];
  /** @type {Output<Name>[]} */
  const pages = [];
  return {
    /** All pages, or undefined if none has changed. @param {Input<Name>} args */
    async refresh(args) {
      let [offset, changed] = [0, false];
      for (const [index, watch] of watchers.entries()) {
        const page = await watch({ ...args, offset });
        if (page) [pages[index], changed] = [page, true];
        offset = pages[index].next_offset ?? 0;
        if (!offset) {
          pages.length = watchers.length = index + 1;
          break;
        }
      }
      return changed ? pages : undefined;
    },
    more() {
      watchers.push(api.watch(tool));
      wake();
    },
  };
}
