// Asking before something is ended or overwritten.
/** @import { Child } from "./dom.js" */
import { h } from "./dom.js";
import { button } from "./widgets.js";

// The second click of a double click must not answer what the first one asked.
const ARMED_AFTER_MS = 500;

/**
 * Resolves to whether the person agreed. Without a `verb` there is nothing to agree to.
 * @param {string} title
 * @param {Child | Child[]} details
 * @param {string | null} verb
 * @returns {Promise<boolean>}
 */
export function confirmed(title, details, verb) {
  const agree = button(verb, () => dialog.close("yes"), { class: "button primary", disabled: true, hidden: !verb });
  const cancel = button(verb ? "Cancel" : "Close", () => dialog.close(), { autofocus: true });
  const body = h("div", "dialog-body", details);
  const dialog = h("dialog", { "aria-label": title }, h("h2", {}, title), body, h("div", "line", cancel, agree));
  document.body.append(dialog);
  dialog.showModal();
  setTimeout(() => (agree.disabled = false), ARMED_AFTER_MS);
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
