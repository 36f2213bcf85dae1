// The audit entries that a view holds: new ones at the front, and older pages when the reader gets there.
/** @import { AuditEntry } from "tools" */
/** @import { Api } from "./api.js" */
/** @import { Entry, Output } from "./types.d.ts" */
import { fromAudit } from "./entries.js";

const MOST_KEPT = 20_000;

/** @param {Api} api @param {string} filter @param {(entry: AuditEntry) => unknown} isWanted */
export function auditFeed(api, filter, isWanted = () => true) {
  /** @type {string | undefined} */
  let cursor;
  let [oldestId, isLoading] = ["", false];
  const feed = {
    /** @type {Entry[]} Newest first. */
    entries: [],
    hasOlder: false,
    filter,
    /** What the next poll should ask for. */
    wanted: () => ({ audit_cursor: cursor ?? "", audit_filter: filter }),
    /** @param {Output<"live_poll">} news */
    take({ audit, audit_cursor, audit_has_older = false }) {
      if (!cursor) [oldestId, feed.hasOlder] = [audit[0]?.id ?? "", audit_has_older];
      cursor = audit_cursor;
      if (!audit.length) return;
      const most = Math.max(MOST_KEPT, feed.entries.length);
      feed.entries = [...audit.filter(isWanted).map(fromAudit).reverse(), ...feed.entries];
      if (feed.entries.splice(most).length) [oldestId, feed.hasOlder] = [feed.entries[most - 1].id, true];
    },
    /** Resolves to whether a page came. */
    async loadOlder() {
      if (!feed.hasOlder || isLoading) return false;
      isLoading = true;
      try {
        const { audit, audit_has_older = false } = await api.poll({ audit_before: oldestId, audit_filter: filter });
        feed.entries = [...feed.entries, ...audit.filter(isWanted).map(fromAudit).reverse()];
        [oldestId, feed.hasOlder] = [audit[0]?.id ?? "", audit_has_older];
        return true;
      } catch {
        // The main poll tells of the trouble, and its next success tries this again.
        return false;
      } finally {
        isLoading = false;
      }
    },
  };
  return feed;
}
