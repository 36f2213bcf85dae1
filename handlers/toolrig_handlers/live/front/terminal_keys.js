// A browser's key presses, under the names that the server has for them.

/** @type {Record<string, string>} */
const NAMES = {
  ArrowUp: "Up",
  ArrowDown: "Down",
  ArrowLeft: "Left",
  ArrowRight: "Right",
  ...Object.fromEntries(
    ["Enter", "Tab", "Backspace", "Escape", "Home", "End", "PageUp", "PageDown", "Insert", "Delete"].map((key) => [
      key,
      key,
    ]),
  ),
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, `F${index + 1}`])),
};
/** @type {Record<string, string>} */
const WITH_CONTROL = { " ": "C-Space", "/": "C-_", 6: "C-^" };

/**
 * Undefined for what is left to the browser: text, which arrives as input, pasting, and Shift+Tab, the way out.
 * @param {KeyboardEvent} event
 */
export function keyName(event) {
  const { key, code, ctrlKey, altKey, shiftKey, metaKey } = event;
  if (event.isComposing || metaKey || event.getModifierState("AltGraph")) return undefined;
  if (shiftKey && (key === "Tab" || key === "Insert")) return undefined;
  const alt = altKey ? "M-" : "";
  if (Object.hasOwn(NAMES, key)) {
    const held = ctrlKey ? "C-" : shiftKey ? "S-" : "";
    return alt + (key.startsWith("Arrow") ? held : "") + NAMES[key];
  }
  if (!ctrlKey) return altKey && /^[ -~]$/.test(key) ? alt + key : undefined;
  // On a Cyrillic or Greek layout, Ctrl goes with the Latin letter that is on the same key.
  const letter = /^[ -~]$/.test(key) ? key.toLowerCase() : /^Key(.)$/.exec(code)?.[1].toLowerCase();
  if (!letter || letter === "v" || (shiftKey && /[a-z]/.test(letter))) return undefined;
  if (/[a-z@[\\\]^_]/.test(letter)) return `${alt}C-${letter}`;
  return WITH_CONTROL[letter];
}
