// Building elements. Strings only ever become text nodes, so nothing that an agent wrote can be markup.
import { revealed } from "./text.js";

/** @typedef {Node | string | number | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Record<string, string | number | boolean | null | undefined | ((event: any) => unknown)>} attributes
 *   Class names, or attributes and `on…` listeners.
 * @param {...(Child | Child[])} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(typeof attributes === "string" ? { class: attributes } : attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value);
    else if (typeof value === "string" && name === "title") element.title = revealed(value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(nodes(children));
  return element;
}

/** @param {Array<Child | Child[]>} children */
function nodes(children) {
  // One at a time, as a long file has more lines than a call can have arguments.
  const fragment = new DocumentFragment();
  for (const child of children.flat()) {
    if (child === false || child == null || child === "") continue;
    fragment.append(child instanceof Node ? child : revealed(String(child)));
  }
  return fragment;
}

/**
 * Replace an element's children. Focus moves to the new element with the same `data-focus`.
 * @param {HTMLElement} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  keepingFocus(parent, () => parent.replaceChildren(nodes(children)));
}

/**
 * A function that redraws `parent` only when it is given a new value, so that selections and scrolling survive polls.
 * @template Value
 * @param {HTMLElement} parent
 * @param {(value: Value) => Child | Child[]} draw
 */
export function drawer(parent, draw) {
  /** @type {string | null} */
  let drawn = null;
  return (/** @type {Value} */ value) => {
    const text = JSON.stringify([value]);
    if (text !== drawn) fill(parent, draw(value));
    drawn = text;
  };
}

/**
 * The same for a list: an item that has not changed keeps its element.
 * @template Item
 * @param {HTMLElement} parent
 * @param {(item: Item) => HTMLElement} draw
 */
export function listDrawer(parent, draw) {
  /** @type {Map<string, HTMLElement>} */
  let drawn = new Map();
  return (/** @type {Item[]} */ items) => {
    const before = drawn;
    drawn = new Map();
    for (const item of items) {
      const text = JSON.stringify(item);
      drawn.set(text, before.get(text) ?? draw(item));
    }
    keepingFocus(parent, () => {
      for (const [text, element] of before) if (!drawn.has(text)) element.remove();
      [...drawn.values()].forEach((element, index) => {
        if (parent.children[index] !== element) parent.insertBefore(element, parent.children[index] ?? null);
      });
    });
  };
}

/**
 * @param {HTMLElement} parent
 * @param {() => void} change
 */
function keepingFocus(parent, change) {
  const focused = document.activeElement;
  const name = focused instanceof HTMLElement && parent.contains(focused) && focused.dataset.focus;
  change();
  if (!name || document.activeElement === focused) return;
  const successor = parent.querySelector(`[data-focus="${CSS.escape(name)}"]`);
  if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
}
