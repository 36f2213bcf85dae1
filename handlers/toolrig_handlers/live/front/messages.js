// The server's messages are written for an agent. These are the same for a person.

/** @type {Record<string, string>} */
const BY_CODE = {
  unknown_session: "This task does not exist, or no longer does. It may have been deleted.",
  unknown_machine: "No worker has this name any more. It was renamed or removed.",
  machine_offline: "The worker is offline.",
  schema_mismatch: "The worker runs an older toolrig, which cannot do this. Join it again to upgrade it.",
  outcome_unknown: "The outcome is unknown: the connection was lost on the way. Look before you try again.",
  insufficient_scope: "This chat's connection is not allowed to do that.",
  nobody_to_ask: "This needs an approval, and nobody can be asked here. Run “toolrig ui” to do it in a browser.",
  declined: "It was not approved, so nothing was done.",
  terminal_ended: "The terminal's program has ended, so nothing was sent.",
  job_active: "The job is still running.",
};
const ADVICE_FOR_AN_AGENT = /`[a-z_]+`|\b[Pp]ass\b|\b[a-z]+_(?:id|undo|list|read|bytes|line)\b/;
/** @type {Array<[RegExp, string]>} */
const IDS = [
  [/\bch_[0-9a-f]{6,} \(([^)]*)\)/g, "$1"],
  [/\bch_[0-9a-f]{6,}, /g, ""],
  [/`?\bch_[0-9a-f]{6,}`?/g, "that change"],
  [/`?\bjob_[0-9a-f]{6,}`?/g, "this job"],
  [/`?\bs_[0-9a-f]{12,}`?/g, "this task"],
];

/** @param {string} code @param {string} message */
export function forAPerson(code, message) {
  if (Object.hasOwn(BY_CODE, code)) return BY_CODE[code];
  const [cause, ...advice] = withoutIds(message).split(/(?<=[.?]) /);
  const sentences = [cause, ...advice.filter((sentence) => !ADVICE_FOR_AN_AGENT.test(sentence))];
  return sentences
    .join(" ")
    .replace(/^th(?=at change|is job|is task)/, "Th")
    .replaceAll("`", "");
}

/** @param {string} text */
export function withoutIds(text) {
  return IDS.reduce((changed, [id, words]) => changed.replace(id, words), text);
}
