// A unified diff as coloured lines with their numbers.
import { h } from "./dom.js";

const HUNK = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/;

/** @param {string} diff @param {boolean} nameFiles */
export function drawDiff(diff, nameFiles) {
  /** @type {HTMLElement[]} */
  const rows = [];
  const counts = { added: 0, removed: 0 };
  let [oldLine, newLine, oldLeft, newLeft, oldName, hunks] = [0, 0, 0, 0, "", 0];

  /** @param {string} kind @param {number | ""} before @param {number | ""} after @param {string} text */
  const line = (kind, before, after, text) =>
    h(
      "div",
      `diff-line ${kind}`,
      h("i", {}, before),
      h("i", {}, after),
      h("b", {}, text[0]),
      h("span", {}, text.slice(1)),
    );

  for (const text of diff.replace(/\r?\n$/, "").split(/\r?\n/)) {
    const hunk = HUNK.exec(text);
    // The counts tell a removed line that starts with "-- " from a file's header.
    if (text[0] === "+" && newLeft) {
      rows.push(line("added", "", newLine++, text));
      [newLeft, counts.added] = [newLeft - 1, counts.added + 1];
    } else if (text[0] === "-" && oldLeft) {
      rows.push(line("removed", oldLine++, "", text));
      [oldLeft, counts.removed] = [oldLeft - 1, counts.removed + 1];
    } else if (text[0] === " " && oldLeft && newLeft) {
      rows.push(line("", oldLine++, newLine++, text));
      [oldLeft, newLeft] = [oldLeft - 1, newLeft - 1];
    } else if (hunk) {
      [oldLine, oldLeft, newLine, newLeft] = hunk.slice(1).map((number) => Number(number ?? 1));
      if (hunks++) rows.push(h("div", "diff-note", "⋯"));
    } else if (text.startsWith("--- ")) {
      oldName = text.slice(4).replace(/^a\//, "");
    } else if (text.startsWith("+++ ")) {
      if (nameFiles) rows.push(h("div", "diff-file", fileHeading(oldName, text.slice(4).replace(/^b\//, ""))));
      hunks = 0;
    } else if (text) {
      if (text[0] !== "\\") oldLeft = newLeft = 0;
      rows.push(h("div", "diff-note", text.replace(/^\\ /, "")));
    }
  }
  return { rows: rows.length ? rows : [h("div", "diff-note", "No lines changed.")], ...counts };
}

/** @param {string} before @param {string} after */
function fileHeading(before, after) {
  if (before === "/dev/null") return `${after} (new)`;
  if (after === "/dev/null") return `${before} (deleted)`;
  return before === after ? after : `${before} → ${after}`;
}
