// The row of tabs. On a wide page the task is always in view, and so has none.
/** @import { View } from "./types.d.ts" */
import { h } from "./dom.js";
import { icon } from "./icons.js";

export const CURRENT_TAB = '[role="tab"][aria-selected="true"]';
const ICONS = /** @type {const} */ ({
  Task: "task",
  Activity: "activity",
  Changes: "changes",
  Files: "folder",
  Jobs: "jobs",
  Terminals: "terminals",
  Machines: "machines",
  Grants: "grants",
  Audit: "audit",
  Sessions: "sessions",
});

/** @typedef {keyof typeof ICONS} Tab */

/**
 * @param {Partial<Record<Tab, View>>} views
 * @param {Tab} first
 * @param {(tab: Tab, byPerson: boolean) => void} chosen
 */
export function tabStrip(views, first, chosen) {
  // As in styles/2-layout.css.
  const wide = matchMedia("(min-width: 900px)");
  const tabs = /** @type {[Tab, View][]} */ (Object.entries(views)).map(([name, { element: panel }]) => {
    Object.assign(panel, { id: `panel-${name}`, role: "tabpanel", ariaLabel: name });
    const attributes = { role: "tab", "aria-label": name, title: name, "aria-controls": panel.id };
    const handle = h(
      "button",
      { ...attributes, onclick: () => choose(name, true) },
      icon(ICONS[name]),
      h("span", {}, name),
    );
    return { name, panel, handle };
  });
  let current = first;

  /** @param {Tab} wanted */
  function choose(wanted, byPerson = false) {
    current = wide.matches && wanted === "Task" ? "Activity" : wanted;
    for (const { name, panel, handle } of tabs) {
      handle.hidden = wide.matches && name === "Task";
      handle.ariaSelected = String(name === current);
      handle.tabIndex = name === current ? 0 : -1;
      panel.hidden = name !== current && !handle.hidden;
      panel.role = handle.hidden ? "complementary" : "tabpanel";
    }
    chosen(current, byPerson);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const shown = tabs.filter(({ handle }) => !handle.hidden);
    const at = shown.findIndex(({ name }) => name === current);
    const to = { ArrowRight: (at + 1) % shown.length, ArrowLeft: at - 1, Home: 0, End: -1 }[event.key];
    const next = to === undefined ? undefined : shown.at(to);
    if (!next) return;
    event.preventDefault();
    choose(next.name, true);
    next.handle.focus();
  }

  wide.onchange = () => choose(current);
  choose(first);
  return {
    element: h(
      "nav",
      { role: "tablist", "aria-label": "Views", onkeydown },
      tabs.map(({ handle }) => handle),
    ),
    /** @param {Tab} tab @param {string} why Empty for no mark. */
    mark(tab, why) {
      const handle = tabs.find(({ name }) => name === tab)?.handle;
      handle?.toggleAttribute("data-attention", Boolean(why));
      handle?.setAttribute("title", why || tab);
    },
    stop: () => (wide.onchange = null),
  };
}
