// What the owner has allowed beyond one call, each with its Revoke.
/** @import { LiveGrant, LiveState } from "tools" */
/** @import { Owner, View } from "../types.d.ts" */
import { drawer, h } from "../dom.js";
import { when } from "../format.js";
import { button, emptyState, loading, toast, withCode } from "../widgets.js";

/** @param {Owner} owner @param {() => void} wake @returns {View} */
export function grantsView(owner, wake) {
  const body = h("div", "scrolls", loading());

  /** @param {LiveGrant & {task: string}} grant */
  function row({ id, allows, task, since }) {
    async function revoke() {
      await owner.revoke(id);
      toast("Revoked. Such calls are asked about again.");
      wake();
    }
    const about = [task, `since ${when(since)}`].filter(Boolean).join(" · ");
    return h(
      "div",
      "row",
      h("span", "stack", h("span", "name", withCode(`Allows ${allows}`)), h("span", "soft small", about)),
      button("Revoke", revoke, { "aria-label": `Revoke ${allows}`, "data-focus": id }),
    );
  }

  const draw = drawer(body, (/** @type {Array<LiveGrant & {task: string}>} */ grants) => {
    if (grants.length) return h("div", "cards", h("div", "card", grants.map(row)));
    return emptyState("grants", "No grants", "What you allow for more than one call is listed here, to take back.");
  });

  /** @param {LiveState} state */
  function update({ grants = [], sessions = [] }) {
    const labels = new Map(sessions.map(({ session_id, label }) => [session_id, label || "Untitled task"]));
    draw(grants.map((grant) => ({ ...grant, task: labels.get(grant.session_id ?? "") ?? "" })));
  }

  return { element: h("section", "view", body), update };
}
