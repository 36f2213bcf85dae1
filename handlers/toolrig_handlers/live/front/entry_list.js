// A list of entries, newest first, with the chosen one's details. Only the rows in view exist, so any length is smooth.
/** @import { Entry } from "./types.d.ts" */
import { drawer, h, listDrawer } from "./dom.js";
import { duration, when } from "./format.js";
import { icon } from "./icons.js";
import { button, iconButton, loading, pill, rest } from "./widgets.js";

const ROW_PX = 52;
const SPARE_ROWS = 8;
const MARKS = /** @type {const} */ ({
  ok: "check",
  warned: "alert",
  failed: "close",
  unknown: "question",
  running: "spinner",
  note: "dot",
});
/** @type {Record<string, string>} */
const CLASSES = { Arguments: "code", "End of the output": "code output" };
const OUTCOMES = {
  ok: "Succeeded",
  warned: "Ran, but the program failed",
  failed: "Failed",
  unknown: "Outcome unknown",
  running: "Running",
  note: "Event",
};

/**
 * @param {string} label
 * @param {() => HTMLElement} whenEmpty
 * @param {() => unknown} nearEnd Called while the oldest entries are in view.
 */
export function entryList(label, whenEmpty, nearEnd = () => {}) {
  /** @type {Entry[]} */
  let entries = [];
  /** @type {string | null} */
  let chosenId = null;
  const rows = h("div", "entry-rows");
  const whole = h("div", {}, rows);
  const attributes = { class: "entries", role: "listbox", tabindex: 0, "aria-label": label, hidden: true };
  const list = h("div", { ...attributes, onscroll: draw, onkeydown }, whole);
  const placeholder = h("div", "fills", loading());
  const closeOnEscape = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" && choose(null);
  const details = h("aside", { class: "details", "aria-label": "Details", onkeydown: closeOnEscape });
  const older = rest("There are older entries. They load as you scroll down.", button("Load older", nearEnd));
  older.hidden = true;
  const drawPlaceholder = drawer(placeholder, (/** @type {boolean} */ empty) => empty && whenEmpty());
  const drawDetails = drawer(
    details,
    (/** @type {Entry | undefined} */ entry) => entry && facts(entry, () => choose(null)),
  );
  const drawRows = listDrawer(rows, (/** @type {[Entry, boolean]} */ [entry, chosen]) => {
    const marks = { id: `${label}-${entry.id}`, role: "option", "aria-selected": String(chosen) };
    const onclick = () => choose(chosen ? null : entry.id);
    return h("div", { class: `entry ${entry.outcome}`, ...marks, onclick }, cells(entry));
  });
  new ResizeObserver(draw).observe(list);

  function draw() {
    const first = Math.max(0, Math.floor(list.scrollTop / ROW_PX) - SPARE_ROWS);
    const end = first + Math.ceil(list.clientHeight / ROW_PX) + 2 * SPARE_ROWS;
    rows.style.translate = `0 ${first * ROW_PX}px`;
    drawRows(entries.slice(first, end).map((entry) => [entry, entry.id === chosenId]));
    if (list.clientHeight && end >= entries.length) nearEnd();
  }

  /** @param {string | null} id */
  function choose(id) {
    chosenId = id;
    if (id) list.setAttribute("aria-activedescendant", `${label}-${id}`);
    else list.removeAttribute("aria-activedescendant");
    const at = entries.findIndex((entry) => entry.id === id);
    drawDetails(entries[at]);
    if (at >= 0)
      list.scrollTop = Math.min(at * ROW_PX, Math.max(list.scrollTop, (at + 1) * ROW_PX - list.clientHeight));
    list.focus({ preventScroll: true });
    draw();
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key === "Escape") return choose(null);
    const at = entries.findIndex((entry) => entry.id === chosenId);
    const page = Math.floor(list.clientHeight / ROW_PX);
    const moves = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, Home: -Infinity, End: Infinity };
    const by = moves[/** @type {keyof typeof moves} */ (event.key)];
    if (by === undefined) return;
    event.preventDefault();
    choose(entries[Math.max(0, Math.min(entries.length - 1, at + by))].id);
  }

  return {
    element: h("div", "view", h("div", "entry-list", placeholder, list, details), older),
    /** A reader who has scrolled down keeps their place. @param {Entry[]} newestFirst @param {boolean} hasOlder */
    show(newestFirst, hasOlder) {
      older.hidden = !hasOlder;
      const top = Math.floor(list.scrollTop / ROW_PX);
      const anchor = list.scrollTop ? entries[top]?.id : undefined;
      entries = newestFirst;
      list.hidden = !entries.length;
      drawPlaceholder(!entries.length);
      whole.style.height = `${entries.length * ROW_PX}px`;
      const moved = anchor ? entries.findIndex((entry) => entry.id === anchor) - top : 0;
      if (moved) list.scrollTop += moved * ROW_PX;
      drawDetails(chosenId ? entries.find((entry) => entry.id === chosenId) : undefined);
      draw();
    },
  };
}

/** @param {Entry} entry */
function cells({ outcome, title, tool, subject, actor, machine, durationMs, time }) {
  const tags = [actor === "person" && pill("active", "you"), machine && pill("", machine)];
  const below = [tool && h("code", {}, tool), subject && h("span", "clipped", subject)];
  return [
    h("span", { class: "outcome", role: "img", "aria-label": OUTCOMES[outcome] }, icon(MARKS[outcome])),
    h("div", "stack", h("div", "line", h("span", "clipped name", title), tags), h("div", "line soft small", below)),
    h(
      "div",
      "stack figures small",
      h("span", {}, durationMs !== undefined && duration(durationMs)),
      h("time", "soft", when(time)),
    ),
  ];
}

/** @param {Entry} entry @param {() => void} close */
function facts(entry, close) {
  /** @type {Entry["facts"]} */
  const all = [
    ["Outcome", OUTCOMES[entry.outcome]],
    ["Time", new Date(entry.time * 1000).toLocaleString(undefined, { hourCycle: "h23" })],
    ["By", entry.actor],
    ["Machine", entry.machine],
    ...entry.facts,
  ];
  const shown = all.flatMap(([name, value]) => (value ? [h("dt", {}, name), h("dd", CLASSES[name] ?? "", value)] : []));
  return [
    h("div", "bar", h("h3", "clipped", entry.tool ?? entry.title), iconButton("Close the details", "close", close)),
    h("dl", { tabindex: 0 }, shown),
  ];
}
