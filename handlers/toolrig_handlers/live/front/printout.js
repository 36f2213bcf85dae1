// What a stream of output leaves on a terminal of endless width: colours, and lines that are drawn over.
/** @import { Run } from "./colours.js" */
import { PLAIN, restyled } from "./colours.js";

const TOKEN =
  /([^\0-\x08\x0a-\x1f\x7f]+)|\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|[^]/g;
const UNFINISHED = /\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]{0,2000}\x1b?|[ -/]*)$/;
const FARTHEST_MOVE = 1000;

export class Printout {
  /** @type {Run[][]} A line that changes is replaced, so that whoever draws them can tell. */
  lines = [[]];
  #row = 0;
  #column = 0;
  #style = PLAIN;
  #unfinished = "";

  /** @param {string} output */
  feed(output) {
    const stream = this.#unfinished + output;
    this.#unfinished = UNFINISHED.exec(stream.slice(-2100))?.[0] ?? "";
    for (const [token, text, parameters, action] of stream
      .slice(0, stream.length - this.#unfinished.length)
      .matchAll(TOKEN)) {
      if (text) this.#print(text);
      else if (action) this.#act(action, parameters);
      else if (token === "\n") this.#moveTo(this.#row + 1, 0);
      else if (token === "\r") this.#column = 0;
      else if (token === "\b") this.#moveTo(this.#row, this.#column - 1);
    }
  }

  /** Forget the oldest lines beyond `most`, and say how many. @param {number} most */
  trim(most) {
    const dropped = this.lines.splice(0, Math.max(0, this.lines.length - most)).length;
    this.#row = Math.max(0, this.#row - dropped);
    return dropped;
  }

  /** @param {string} text */
  #print(text) {
    const [line, end] = [this.lines[this.#row], this.#column + text.length];
    this.lines[this.#row] = [...this.#upToCursor(), { style: this.#style, text }, ...part(line, end, Infinity)];
    this.#column = end;
  }

  #upToCursor() {
    const runs = part(this.lines[this.#row], 0, this.#column);
    const gap = this.#column - runs.reduce((length, { text }) => length + text.length, 0);
    return gap ? [...runs, { style: PLAIN, text: " ".repeat(gap) }] : runs;
  }

  /** @param {string} action @param {string} parameters */
  #act(action, parameters) {
    const mode = Number.parseInt(parameters) || 0;
    const [row, column, count] = [this.#row, this.#column, Math.min(mode || 1, FARTHEST_MOVE)];
    if (parameters.startsWith("?")) return;
    if (action === "m") this.#style = restyled(this.#style, parameters);
    else if (action === "A") this.#moveTo(row - count, column);
    else if (action === "B") this.#moveTo(row + count, column);
    else if (action === "C") this.#moveTo(row, column + count);
    else if (action === "D") this.#moveTo(row, column - count);
    else if (action === "E") this.#moveTo(row + count, 0);
    else if (action === "F") this.#moveTo(row - count, 0);
    else if (action === "G") this.#moveTo(row, count - 1);
    else if (action === "K") this.#erase(mode);
    // Clearing the whole screen is left out: a log keeps what was there.
    else if (action === "J" && mode === 0) this.#eraseBelow();
  }

  /** @param {number} mode 0 erases the line from the cursor, 1 up to it, and 2 all of it. */
  #erase(mode) {
    const blanks = { style: PLAIN, text: " ".repeat(this.#column) };
    const rest = part(this.lines[this.#row], this.#column, Infinity);
    this.lines[this.#row] = [this.#upToCursor(), [blanks, ...rest], []][mode] ?? [];
  }

  #eraseBelow() {
    this.#erase(0);
    this.lines.length = this.#row + 1;
  }

  /** @param {number} row @param {number} column */
  #moveTo(row, column) {
    [this.#row, this.#column] = [Math.max(0, row), Math.max(0, column)];
    while (this.lines.length <= this.#row) this.lines.push([]);
  }
}

/** The runs between two columns. @param {Run[]} runs @param {number} from @param {number} to */
function part(runs, from, to) {
  const kept = [];
  let start = 0;
  for (const { style, text } of runs) {
    const piece = text.slice(Math.max(0, from - start), Math.max(0, to - start));
    if (piece) kept.push({ style, text: piece });
    start += text.length;
  }
  return kept;
}
