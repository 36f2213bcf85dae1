// The Logical Sessions, for the owner to choose from.
/** @import { LiveTask } from "tools" */
/** @import { Child } from "../dom.js" */
/** @import { Context, View } from "../types.d.ts" */
import { drawer, h } from "../dom.js";
import { when } from "../format.js";
import { icon } from "../icons.js";
import { choice, loading, pill } from "../widgets.js";

/** @param {Context} context @returns {View} */
export function sessionsView({ place, go }) {
  const body = h("div", "scrolls", loading());

  /** @param {string | null} sessionId @param {Child[]} content */
  const pick = (sessionId, content) =>
    choice(sessionId ?? "none", sessionId === place.sessionId, () => go({ ...place, sessionId }), content);

  /** @param {LiveTask} task */
  function row({ session_id, label, objective, status, updated_at }) {
    const heading = h("span", "line", h("span", "clipped name", label || "Untitled task"), pill(status));
    const about = h("span", "clipped soft small", objective ?? "No objective was stated");
    return pick(session_id, [
      icon("task"),
      h("span", "stack", heading, about),
      h("time", "soft small nowrap", when(updated_at)),
    ]);
  }

  const draw = drawer(body, (/** @type {LiveTask[]} */ sessions) => {
    const about = h(
      "span",
      "stack",
      h("span", "name", "Whole workspace"),
      h("span", "soft small", "Every call, in any task or none"),
    );
    return h(
      "div",
      "cards",
      h("div", "card choices roomy", pick(null, [icon("sessions"), about]), sessions.map(row)),
      !sessions.length && h("p", "soft small", "No tasks yet. Ask the agent to start a Logical Session for its work."),
    );
  });
  return { element: h("section", "view", body), update: ({ sessions = [] }) => draw(sessions) };
}
