// A window on a text file's lines, which can be widened or moved to a line, a match or the end.
/** @import { FileContent } from "tools" */
/** @import { Api } from "../api.js" */
/** @import { Input } from "../types.d.ts" */
import { isRefusal } from "../api.js";
import { fill, h } from "../dom.js";
import { reason, size } from "../format.js";
import { button, emptyState, rest, toast } from "../widgets.js";
import { fileSearch } from "./file_search.js";

const [LINES_AROUND, LINES_AT_END, MORE_LINES] = [100, 300, 2000];
const [WINDOW_BYTES, WHOLE_LINE_BYTES] = [1_000_000, 16_777_216];
const DOCUMENT = /\.(pdf|ipynb|doc[xm]|xls[xmb]?|ppt[xm]|od[tsp]|epub|zip|jar|whl|tgz|tar(\.(gz|bz2|xz))?)$/i;
const PAST_ANY_END = 10 ** 12;

/** @param {Api} api @param {string} path @param {HTMLElement} body @param {number} firstTarget A line, or 0. */
export function fileText(api, path, body, firstTarget) {
  /** @type {{start_line: number, end_line?: number, max_bytes?: number}} */
  let range = firstTarget ? around(firstTarget) : { start_line: 1 };
  const isDocument = DOCUMENT.test(path);
  let [marked, scrollsToMark, loads] = [firstTarget, firstTarget > 0, 0];
  /** @type {HTMLInputElement} */
  const follow = h("input", { type: "checkbox", onchange: () => follow.checked && attempt(showEnd) });
  const lineField = h("input", {
    class: "line-field",
    inputmode: "numeric",
    "aria-label": "Go to line",
    placeholder: "Line",
    onkeydown,
  });
  const tools = h(
    "div",
    "bar file-tools",
    fileSearch(isDocument ? findInDocument : findInFile, (line) => attempt(() => goTo(line))),
    lineField,
    button("End", showEnd),
    h("label", "line small nowrap", follow, "Follow"),
  );

  /** @param {() => Promise<unknown>} action */
  function attempt(action) {
    action().catch((error) => toast(reason(error), "bad"));
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const line = Number.parseInt(lineField.value);
    if (event.key === "Enter" && line > 0) attempt(() => goTo(line));
  }

  /** @param {number} line */
  function around(line) {
    return { start_line: Math.max(1, line - LINES_AROUND), end_line: line + LINES_AROUND, max_bytes: WINDOW_BYTES };
  }

  /** @param {number} line */
  function goTo(line) {
    [marked, scrollsToMark] = [line, true];
    return show(around(line));
  }

  /** @param {typeof range} next */
  function show(next) {
    [range, follow.checked] = [next, false];
    return load(false);
  }

  /** @param {Partial<Input<"file_read">>} part @param {boolean} isQuiet */
  async function read(part, isQuiet) {
    /** @type {Input<"file_read">} */
    const args = { path, ...part, ...(isDocument && { view: "document" }) };
    const found = isQuiet ? await api.peek("file_read", args) : (await api.act("file_read", args)).result;
    return /** @type {FileContent} */ (found);
  }

  /** @param {string} query @param {number} max_results */
  async function findInFile(query, max_results) {
    const how = { regex: false, case_sensitive: false, include_ignored: true };
    const { result } = await api.act("file_grep", { query, ...how, cwd: path, max_results });
    return { lines: result.matches.map(({ line }) => line), hasMore: result.truncated };
  }

  /** Its text exists only as it is read, so the search is made here. @param {string} query */
  async function findInDocument(query) {
    const { content, truncated = false } = await read({ max_bytes: WHOLE_LINE_BYTES }, false);
    const texts = (content ?? "").toLowerCase().split("\n");
    const lines = texts.flatMap((text, index) => (text.includes(query.toLowerCase()) ? [index + 1] : []));
    return { lines, hasMore: truncated };
  }

  /** @param {boolean} isQuiet */
  async function countLines(isQuiet) {
    const counted = (await read({ start_line: 1, end_line: 1 }, isQuiet)).total_lines;
    // A huge file is counted only for a read that goes past its end.
    return (
      counted ??
      read({ start_line: PAST_ANY_END }, isQuiet).then(
        () => 1,
        (error) => error.data?.total_lines ?? 1,
      )
    );
  }

  async function showEnd(isQuiet = false) {
    const [turn, last] = [++loads, Math.max(1, await countLines(isQuiet))];
    let start_line = Math.max(1, last - LINES_AT_END);
    let found = await read({ start_line, max_bytes: WINDOW_BYTES }, isQuiet);
    // Long lines fill the window before the end is reached.
    while (found.next_line && found.next_line <= last) {
      start_line = found.next_line;
      found = await read({ start_line, max_bytes: WINDOW_BYTES }, isQuiet);
    }
    if (turn !== loads) return;
    range = { start_line, max_bytes: WINDOW_BYTES };
    draw(found);
    body.scrollTop = body.scrollHeight;
  }

  /** @param {boolean} isQuiet @returns {Promise<void>} */
  async function load(isQuiet) {
    if (follow.checked) return showEnd(isQuiet);
    const turn = ++loads;
    try {
      const found = await read(range, isQuiet);
      if (turn !== loads) return;
      // Long lines fill the window before the wanted one is reached.
      const isShort = scrollsToMark && found.next_line && found.next_line <= marked;
      if (isShort) return show({ ...range, start_line: marked });
      draw(found);
    } catch (error) {
      // The file has fewer lines than that.
      if (range.start_line === 1 || !isRefusal(error, "invalid_argument")) throw error;
      return showEnd(isQuiet);
    }
  }

  /** @param {FileContent} found */
  function draw({ content, bytes = 0, truncated, next_line, total_lines }) {
    tools.hidden = content === null;
    if (content === null) return fill(body, emptyState("file", "Binary file", size(bytes)));
    if (!bytes) return fill(body, emptyState("file", "Empty file", ""));
    const first = range.start_line;
    const lines = content.replace(/(\r\n|\n|\r)$/, "").split(content.includes("\n") ? /\r?\n/ : "\r");
    const last = first + lines.length - 1;
    const rows = lines.map((line, index) =>
      h(
        "div",
        `source-line ${first + index === marked ? "marked" : ""}`,
        h("i", {}, first + index),
        h("span", {}, line),
      ),
    );
    const isFull = Boolean(truncated && range.max_bytes);
    const earlier = { start_line: Math.max(1, first - MORE_LINES), end_line: last, max_bytes: WINDOW_BYTES };
    // A window that is full moves on. Any other grows.
    const more = { start_line: isFull ? last + 1 : first, end_line: last + MORE_LINES, max_bytes: WINDOW_BYTES };
    const whole = { start_line: last, end_line: last, max_bytes: WHOLE_LINE_BYTES };
    const offer = (/** @type {string} */ label, /** @type {typeof range} */ next) =>
      button(label, () => show(next), { "data-focus": label });
    const isLineCut = truncated && !/[\r\n]$/.test(content);
    const canShowWhole = range.max_bytes !== WHOLE_LINE_BYTES;
    const extent = `Lines ${first.toLocaleString()} to ${last.toLocaleString()}`;
    const shown = `${extent}${total_lines ? ` of ${total_lines.toLocaleString()}` : ""} are shown.`;
    const top = body.scrollTop;
    fill(
      body,
      isDocument && rest("This is the document's text, without its layout and pictures."),
      first > 1 && rest(shown, offer("Show earlier lines", earlier)),
      rows,
      isLineCut && rest(`Line ${last} is cut short.`, canShowWhole && offer("Show the whole line", whole)),
      next_line && rest(shown, offer("Show more", more)),
    );
    body.scrollTop = top;
    if (scrollsToMark) body.querySelector(".marked")?.scrollIntoView({ block: "center" });
    scrollsToMark = false;
  }

  return { tools, load };
}
