// The small parts that every view uses.
/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
import { h } from "./dom.js";
import { baseName, reason } from "./format.js";
import { icon } from "./icons.js";
import { revealed } from "./text.js";

const TOAST_MS = 7000;
/** @type {Record<string, string>} */
const TONES = {
  active: "accent",
  running: "accent",
  starting: "accent",
  queued: "accent",
  completed: "good",
  succeeded: "good",
  online: "good",
  blocked: "warn",
  stale: "warn",
  stopping: "warn",
  failed: "bad",
  lost: "bad",
};

export const toasts = h("div", { class: "toasts", "aria-live": "polite" });

/** @param {string} text @param {"good" | "bad"} tone */
export function toast(text, tone = "good") {
  const dismiss = iconButton("Dismiss", "close", () => shown.remove());
  const shown = h("div", `toast ${tone}`, icon(tone === "good" ? "check" : "alert"), h("p", {}, text), dismiss);
  toasts.replaceChildren(shown);
  setTimeout(() => shown.remove(), tone === "good" ? TOAST_MS : 3 * TOAST_MS);
}

/**
 * A button that takes no second press while its action runs, and shows the action's failure.
 * @param {Child | Child[]} content
 * @param {() => unknown} action
 * @param {Record<string, string | boolean>} attributes
 */
export function button(content, action, attributes = {}) {
  const element = h("button", { type: "button", class: "button", onclick: press, ...attributes }, content);
  async function press() {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      toast(reason(error), "bad");
    } finally {
      element.ariaBusy = null;
    }
  }
  return element;
}

/** @param {string} label @param {IconName} name @param {() => unknown} action */
export function iconButton(label, name, action, extraClass = "") {
  const attributes = { class: `button bare ${extraClass}`, "aria-label": label, title: label, "data-focus": label };
  return button(icon(name), action, attributes);
}

/** One choice in a list. @param {string} id @param {boolean} chosen @param {() => unknown} choose @param {Child[]} content */
export function choice(id, chosen, choose, content) {
  return button(content, choose, { class: "choice", "data-focus": id, "aria-current": String(chosen) });
}

/** A path that gives up its folders before its name. @param {string} path */
export function pathHeading(path, title = path) {
  const name = baseName(path);
  const folders = path.slice(0, path.lastIndexOf(name));
  return h("h3", { class: "path code", title }, folders && h("span", "clipped soft", folders), h("span", "clipped", name));
}

/** @param {string} status */
export function pill(status, text = status) {
  return h("span", `pill ${TONES[status] ?? ""}`, text);
}

/** @param {IconName} name @param {string} title @param {string} text @param {Child} action */
export function emptyState(name, title, text, action = null) {
  return h("div", "empty", h("span", "empty-icon", icon(name)), h("h3", {}, title), text && h("p", {}, text), action);
}

export function loading() {
  return h("div", { class: "empty", role: "status" }, icon("spinner"), h("p", {}, "Loading…"));
}

/** Text that grows at its end, and stays scrolled there unless the reader has scrolled up. @param {string} label */
export function screen(label) {
  const element = h("pre", { class: "screen", tabindex: 0, role: "region", "aria-label": label });
  /** @param {string} output */
  function show(output) {
    const text = revealed(output);
    const following = element.scrollHeight - element.scrollTop - element.clientHeight < 24;
    const before = element.textContent;
    // Appending keeps the reader's selection.
    if (text.startsWith(before)) element.append(text.slice(before.length));
    else element.textContent = text;
    if (following) element.scrollTop = element.scrollHeight;
  }
  return { element, show };
}

/** A list beside the chosen item. When narrow, only one of them shows. @param {Child[]} list */
export function split(...list) {
  const side = h("div", "split-list", list);
  const detail = h("div", "split-detail");
  const element = h("div", "split", side, detail);
  /** @param {boolean} open */
  function showDetail(open) {
    element.classList.toggle("open", open);
    const next = open ? detail.querySelector(".back") : side.querySelector('[aria-current="true"]');
    if (next instanceof HTMLElement && next.offsetParent) next.focus();
  }
  const back = () => iconButton("Back to the list", "back", () => showDetail(false), "back");
  return { element, detail, showDetail, back };
}
