// The timeline: a Logical Session's events, or without one the workspace's calls from the audit log.
/** @import { AuditEntry, LiveState } from "tools" */
/** @import { Api } from "../api.js" */
/** @import { Context, Entry, Output } from "../types.d.ts" */
import { auditFeed } from "../audit_feed.js";
import { h } from "../dom.js";
import { fromEvent, fromRunning, prunedNotice } from "../entries.js";
import { entryList } from "../entry_list.js";
import { emptyState } from "../widgets.js";

const PAST_THE_LAST_EVENT = 10 ** 12;
const BROWSING = ["file_list", "file_read", "file_grep", "image_view"];

/** @param {AuditEntry} entry */
function isWork({ tool, parent, actor }) {
  return tool && !parent && !(actor === "person" && BROWSING.includes(tool));
}

/** @param {Context} context */
export function activityView({ api, place }) {
  const feed = place.sessionId ? eventFeed(api, place.sessionId) : auditFeed(api, "", isWork);
  /** @type {Entry[]} */
  let running = [];
  const whenEmpty = () => emptyState("activity", "No activity yet", "The agent's calls appear here as it makes them.");
  const list = entryList("Timeline", whenEmpty, async () => (await feed.loadOlder()) && draw());
  const draw = () => list.show([...running, ...feed.entries], feed.hasOlder);

  return {
    element: h("section", "view", list.element),
    wanted: feed.wanted,
    /** Returns whether newer entries are waiting. @param {Output<"live_poll">} news */
    take(news) {
      const wasPagingBack = "before" in feed.wanted();
      feed.take(news);
      return news.more && !wasPagingBack;
    },
    /** @param {LiveState} state */
    update(state) {
      const justEnded = new Set(feed.entries.slice(0, 100).map(({ id }) => id));
      const underWay = state.running.filter(({ call_id }) => !justEnded.has(call_id));
      running = underWay.map((call) => fromRunning(call, api.now())).reverse();
      draw();
    },
  };
}

/** Like `auditFeed`, for a task's events. @param {Api} api @param {string} sessionId */
function eventFeed(api, sessionId) {
  /** @type {number | undefined} */
  let newest;
  let [oldest, isLoading] = [1, false];

  /** @param {Output<"live_poll">} page */
  function takeOlder({ events, more, now }) {
    [oldest, feed.hasOlder] = [events[0]?.seq ?? oldest, more];
    feed.entries = [...feed.entries, ...events.map(fromEvent).reverse()];
    if (!more && oldest > 1) feed.entries.push(prunedNotice(oldest - 1, feed.entries.at(-1)?.time ?? now));
  }

  const feed = {
    /** @type {Entry[]} Newest first. */
    entries: [],
    hasOlder: false,
    wanted: () => (newest === undefined ? { before: PAST_THE_LAST_EVENT } : { after: newest }),
    /** @param {Output<"live_poll">} news */
    take(news) {
      if (newest === undefined) takeOlder(news);
      else if (news.events.length) feed.entries = [...news.events.map(fromEvent).reverse(), ...feed.entries];
      newest = news.events.at(-1)?.seq ?? newest ?? 0;
    },
    async loadOlder() {
      if (!feed.hasOlder || isLoading) return false;
      isLoading = true;
      // The main poll tells of any trouble, and its next success tries this again.
      const page = await api.poll({ session_id: sessionId, before: oldest }).catch(() => null);
      if (page) takeOlder(page);
      isLoading = false;
      return page !== null;
    },
  };
  return feed;
}
