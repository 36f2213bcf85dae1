// Approvals and questions that are waiting for the owner.
/** @import { Owner, Question } from "./types.d.ts" */
import { h, listDrawer } from "./dom.js";
import { questionCard } from "./question_card.js";
import { CURRENT_TAB } from "./tabs.js";

// A card that has just appeared under the pointer must not take a click that was meant for something else.
const ARMED_AFTER_MS = 500;

/** @param {Owner} owner */
export function questionTray(owner) {
  const [count, cards] = [h("p", "tray-count"), h("div", "tray-cards")];
  const tray = h("section", { class: "tray", "aria-label": "Waiting for you", "aria-live": "polite" }, count, cards);
  const draw = listDrawer(cards, (/** @type {Question} */ question) => questionCard(owner, question));
  const title = document.title;
  const controls = () => [...tray.querySelectorAll("fieldset")];
  let arming = 0;
  /** @type {Element | null} */
  let focused = null;

  function arm() {
    for (const group of controls()) group.disabled = false;
    // Disabling took the focus. It goes back, but never on to another card's Approve.
    const next = focused?.isConnected ? focused : focused && (cards.firstChild ?? document.querySelector(CURRENT_TAB));
    if (next instanceof HTMLElement && document.activeElement === document.body) next.focus();
    focused = null;
  }

  owner.watchQuestions((pending) => {
    if (tray.contains(document.activeElement)) focused = document.activeElement;
    draw(pending);
    document.title = pending.length ? `(${pending.length}) Waiting for you` : title;
    count.textContent = pending.length > 1 ? `${pending.length} are waiting for you` : "";
    for (const group of controls()) group.disabled = group.matches(".one-click") && !isBeingTypedIn(group);
    clearTimeout(arming);
    arming = setTimeout(arm, ARMED_AFTER_MS);
  });
  return tray;
}

/** Disabling it would drop the next keys. @param {HTMLElement} group */
function isBeingTypedIn(group) {
  return document.activeElement instanceof HTMLInputElement && group.contains(document.activeElement);
}
