// Activity events, audit entries and running calls, as lines of one kind.
/** @import { AuditEntry, LiveCall, SessionEvent } from "tools" */
/** @import { Entry } from "./types.d.ts" */
import { counted } from "./format.js";
import { forAPerson } from "./messages.js";

// The arguments that best say what a call was about, in order.
const SUBJECTS = ["command", "path", "source_path", "input_text", "pattern", "query", "url", "question"];
const HINTS = ["action", "session_id"];
const BARE_ID = /^s_[0-9a-f]+$/;
// A command that ran and failed is a call that succeeded. In some entries, only the message tells.
const BAD_EXIT = /\bexit code -?[1-9]/i;
/** @type {Record<string, string>} */
const UNEXPLAINED = { outcome_unknown: "Outcome unknown: its server stopped during the call" };
/** @type {Record<string, string>} */
const TITLES = {
  terminal_type: "Typed in a terminal",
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
      .find((text) => text && text !== "." && !BARE_ID.test(text));
  const subject = first(SUBJECTS);
  const title = call.purpose || subject || sentence(call.tool ?? call.event);
  const failed = call.ok === false;
  // The details have it as the agent got it.
  const message = call.message && forAPerson("", call.message);
  const remarks = failed ? [message || UNEXPLAINED[call.code ?? ""] || call.code] : [subject ?? first(HINTS), message];
  return {
    id: call.id,
    time: call.ts,
    outcome: outcomeOf(call),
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
      ["End of the output", call.output],
      ["Client", call.client],
      ["Task", call.logical_session_id],
      ["Part of", call.parent],
      ["Arguments", call.arguments && JSON.stringify(given, null, 2)],
    ],
  };
}

/** @param {AuditEntry} call @returns {Entry["outcome"]} */
function outcomeOf({ ok, code, exit_code, message = "", tool }) {
  if (code === "outcome_unknown") return "unknown";
  if (ok === false) return "failed";
  if (exit_code || BAD_EXIT.test(message)) return "warned";
  return tool ? "ok" : "note";
}

/** @param {number} count @param {number} time @returns {Entry} */
export function prunedNotice(count, time) {
  const title = `${counted(count, "earlier event")} ${count === 1 ? "was" : "were"} pruned`;
  return { id: "pruned", time, outcome: "note", title, subject: "The Audit view may still have them", facts: [] };
}

/** @param {SessionEvent} event @returns {Entry} */
export function fromEvent({ seq, ts, type, actor, data }) {
  if (type.startsWith("tool.")) return fromAudit({ ...data, id: String(data.call_id), ts, event: type, actor });
  // `fields` lists the parameters that the agent passed, which tell a person nothing.
  const details = Object.entries(data)
    .filter(([name]) => name !== "fields")
    .map(([name, value]) => [name, plain(value)]);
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
