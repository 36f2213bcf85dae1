// Activity events, audit entries and running calls, as lines of one kind.
/** @import { AuditEntry, LiveCall, SessionEvent } from "tools" */
/** @import { Entry } from "./types.d.ts" */

// The arguments that best say what a call was about, in order.
const SUBJECTS = ["command", "path", "source_path", "input_text", "pattern", "query", "url", "question"];
const HINTS = ["action", "job_id", "session_id"];
// A command that ran and failed is a call that succeeded. Only its message tells.
const BAD_EXIT = /\bexit code -?[1-9]/i;
/** @type {Record<string, string>} */
const TITLES = {
  "session.reported": "Progress reported",
  "session.stale": "Task went stale",
  "continuation.unpaused": "Continuation resumed",
  ui_answer: "Answered in the Live Workspace",
  live_continue: "Goal continuation",
  ui_watch: "Watched in the Live Workspace",
  grant_given: "Allowed from now on",
  grant_revoked: "Grant revoked",
  ui_login: "Logged in to the Live Workspace",
};

/** @param {string} type Such as `plan.updated`. */
function sentence(type) {
  const words = type.replace(/^session(?=\.)/, "task").replace(/[._]/g, " ");
  return Object.hasOwn(TITLES, type) ? TITLES[type] : words.charAt(0).toUpperCase() + words.slice(1);
}

/** @param {AuditEntry} call @returns {Entry} */
export function fromAudit(call) {
  const given = call.arguments ?? {};
  const first = (/** @type {string[]} */ names) =>
    names
      .map((name) => given[name])
      .filter((value) => typeof value === "string")
      .find((text) => text && text !== ".");
  const subject = first(SUBJECTS);
  const title = call.purpose || subject || sentence(call.tool ?? call.event);
  const failed = call.ok === false;
  const exitedBadly = BAD_EXIT.test(call.message ?? "");
  const remarks = failed ? [call.message || call.code] : [subject ?? first(HINTS), call.message];
  return {
    id: call.id,
    time: call.ts,
    outcome: failed ? "failed" : exitedBadly ? "warned" : call.tool ? "ok" : "note",
    tool: call.tool,
    title,
    subject: remarks.filter((remark) => remark && remark !== title).join(" · "),
    actor: call.actor,
    machine: call.machine,
    durationMs: call.duration_ms,
    facts: [
      ["Purpose", call.purpose],
      ["Explanation", call.explanation],
      ["Error", call.code],
      ["Message", call.message],
      ["Client", call.client],
      ["Task", call.logical_session_id],
      ["Part of", call.parent],
      ["Arguments", call.arguments && JSON.stringify(given, null, 2)],
    ],
  };
}

/** @param {SessionEvent} event @returns {Entry} */
export function fromEvent({ seq, ts, type, actor, data }) {
  if (type.startsWith("tool.")) return fromAudit({ ...data, id: String(data.call_id), ts, event: type, actor });
  const details = Object.entries(data).map(([name, value]) => [name, plain(value)]);
  return {
    id: `event-${seq}`,
    time: ts,
    outcome: type.endsWith(".failed") ? "failed" : "note",
    title: sentence(type),
    subject: details.map(([name, value]) => (name === "attempt" ? `attempt ${value}` : value)).join(" · "),
    actor,
    facts: details.map(([name, value]) => [sentence(name), value]),
  };
}

/** @param {LiveCall} call @param {number} now @returns {Entry} */
export function fromRunning({ call_id, tool, actor, purpose, machine, started_at }, now) {
  const durationMs = Math.max(0, now - started_at) * 1000;
  const title = purpose || sentence(tool);
  const facts = /** @type {Entry["facts"]} */ ([["Purpose", purpose]]);
  return { id: call_id, time: started_at, outcome: "running", tool, title, actor, machine, durationMs, facts };
}

/** @param {unknown} value @returns {string} */
function plain(value) {
  if (Array.isArray(value)) return value.map(plain).join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}
