// Draws a terminal's rows and its cursor. The server has laid them out, so only colours are left to read.
/** @import { TerminalScreen } from "tools" */
/** @import { Run, Style } from "./colours.js" */
import { PLAIN, restyled, styled } from "./colours.js";
import { h } from "./dom.js";

const TOKEN = /\x1b\[([0-9;:]*)m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|([\x0e\x0f])|([^\x1b\x0e\x0f]+)/g;
// Between Shift Out and Shift In, these letters stand for parts of boxes.
const [BOX_LETTERS, BOX_PARTS] = ["jklmnqtuvwxa`~", "┘┐┌└┼─├┤┴┬│▒◆·"];
// These take two cells, which no font can be trusted to give them.
const WIDE =
  /([\u1100-\u115f\u2e80-\u303e\u3041-\u3098\u309b-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]|\p{Emoji_Presentation})/u;
// As in styles/8-screens.css.
const [ROW_PX, PADDING_PX] = [18, 8];
const ROWS_ABOVE_CURSOR = 5;

/** @param {HTMLElement} input It stays at the cursor, where an input method shows its choices. */
export function terminalScreen(input) {
  const rows = h("pre", { role: "region", "aria-label": "Terminal output" });
  const cursor = h("div", { class: "cursor", hidden: true });
  const ruler = h("pre", { class: "ruler", "aria-hidden": "true" }, "0".repeat(20));
  const element = h("div", "terminal", h("div", "terminal-sheet", rows, cursor, input, ruler));
  /** @type {string[]} */
  let drawn = [];
  let cursorLine = 0;

  /** Scrolled to the end, unless the screen is higher than the room and that would hide the cursor. */
  function restingTop() {
    return Math.min(element.scrollHeight - element.clientHeight, Math.max(0, cursorLine - ROWS_ABOVE_CURSOR) * ROW_PX);
  }

  /** @param {TerminalScreen} screen */
  function draw({ lines, cursor_line, cursor_column, cursor_shown }) {
    const parsed = parse(lines);
    // Empty rows under the cursor would only push the text out of a low window.
    while (parsed.length > cursor_line + 1 && !parsed.at(-1)?.length) parsed.pop();
    const before = drawn;
    drawn = parsed.map((runs) => JSON.stringify(runs));
    const present = [...rows.children];
    parsed.forEach((runs, index) => {
      if (drawn[index] === before[index]) return;
      const row = h("div", {}, runs.map(drawRun), "\n");
      if (present[index]) present[index].replaceWith(row);
      else rows.append(row);
    });
    for (const row of present.slice(parsed.length)) row.remove();
    cursor.hidden = !cursor_shown;
    for (const { style } of [cursor, input])
      [style.left, style.top] = [`${cursor_column}ch`, `${cursor_line * ROW_PX}px`];
  }

  return {
    element,
    /** @param {TerminalScreen} screen */
    show(screen) {
      const isFollowing = element.scrollTop >= restingTop() - ROW_PX;
      draw(screen);
      cursorLine = screen.cursor_line;
      if (isFollowing) element.scrollTop = restingTop();
    },
    showEnd: () => (element.scrollTop = restingTop()),
    /** How many cells there is room for. */
    room() {
      const cellPx = ruler.getBoundingClientRect().width / 20;
      const columns = Math.floor((element.clientWidth - 2 * PADDING_PX) / cellPx);
      // By the outer height: a scroll bar at the bottom goes away once the width fits.
      const fitting = Math.floor((element.offsetHeight - 2 * PADDING_PX) / ROW_PX);
      return { columns: Math.min(1000, Math.max(10, columns || 0)), rows: Math.min(500, Math.max(3, fitting)) };
    },
  };
}

/** A style lasts from one line into the next. @param {string[]} lines */
function parse(lines) {
  let [style, drawsBoxes] = [PLAIN, false];
  return lines.map((line) => {
    /** @type {Run[]} */
    const runs = [];
    for (const [, parameters, shift, text] of line.matchAll(TOKEN)) {
      if (parameters !== undefined) style = restyled(style, parameters);
      else if (shift) drawsBoxes = shift === "\x0e";
      else if (text) runs.push({ style, text: drawsBoxes ? asBoxes(text) : text });
    }
    const last = runs.at(-1);
    if (last?.style === PLAIN) last.text = last.text.trimEnd();
    return runs.filter(({ text }) => text);
  });
}

/** @param {string} text */
function asBoxes(text) {
  return [...text].map((letter) => BOX_PARTS[BOX_LETTERS.indexOf(letter)] ?? letter).join("");
}

/** @param {{style: Style, text: string}} run */
function drawRun({ style, text }) {
  return styled(
    style,
    text.split(WIDE).map((piece, index) => (index % 2 ? h("span", "wide", piece) : piece)),
  );
}
