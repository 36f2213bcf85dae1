// The small parts that every view uses.
/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */
import { h } from "./dom.js";
import { baseName, reason } from "./format.js";
import { icon } from "./icons.js";

const TOAST_MS = 7000;
const DOUBLE_CLICK_MS = 700;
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

/**
 * A button that starts something, and so stays busy for as long as a double click can take.
 * @param {Child | Child[]} content
 * @param {() => Promise<unknown>} action
 * @param {Record<string, string | boolean>} attributes
 */
export function steadyButton(content, action, attributes = {}) {
  const pause = () => new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
  return button(content, () => Promise.all([action(), pause()]), attributes);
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
  return h(
    "h3",
    { class: "path code", title },
    folders && h("span", "clipped soft", folders),
    h("span", "clipped", name),
  );
}

/** A text whose `quoted` parts show as code. @param {string} text */
export function withCode(text) {
  return h(
    "span",
    {},
    text.split("`").map((part, index) => (index % 2 ? h("code", {}, part) : part)),
  );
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

/** Says that a list or a text stops short, and offers the rest if there is any. @param {string} text @param {Child} offer */
export function rest(text, offer = null) {
  return h("div", "rest", h("span", {}, text), offer);
}

/** What grows at its end stays scrolled there, unless the reader has scrolled up. @param {HTMLElement} scroller @param {() => void} change */
export function keepingEnd(scroller, change) {
  const isFollowing = scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 24;
  change();
  if (isFollowing) scroller.scrollTop = scroller.scrollHeight;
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
