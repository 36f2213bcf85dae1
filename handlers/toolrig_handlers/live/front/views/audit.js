// The audit log. The server applies the filter, so it reaches entries that the page never had.
/** @import { Context, View } from "../types.d.ts" */
import { auditFeed } from "../audit_feed.js";
import { h } from "../dom.js";
import { entryList } from "../entry_list.js";
import { counted } from "../format.js";
import { emptyState } from "../widgets.js";

/** @param {Context} context @returns {View} */
export function auditView({ api, wake }) {
  let feed = auditFeed(api, "");
  const field = h("input", {
    type: "search",
    maxlength: 200,
    oninput: wake,
    "aria-label": "Filter the audit log",
    placeholder: "Filter by tool, path, “failed”…",
  });
  const count = h("span", "soft small nowrap");
  const whenEmpty = () => emptyState("audit", "No entries", "Every call is recorded here, unless the filter hides it.");
  const list = entryList("Audit", whenEmpty, async () => (await feed.loadOlder()) && draw());

  function draw() {
    count.textContent = counted(feed.entries.length, "entry", "entries");
    list.show(feed.entries, feed.hasOlder);
  }

  return {
    element: h("section", "view", h("div", "bar", field, count), list.element),
    async refresh() {
      if (field.value !== feed.filter) feed = auditFeed(api, field.value);
      const news = await api.poll(feed.wanted());
      feed.take(news);
      draw();
      return news.more;
    },
  };
}
