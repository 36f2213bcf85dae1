// One approval or question, with the ways to answer it.
/** @import { Owner, Question } from "./types.d.ts" */
import { drawDiff } from "./diff.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";
import { button, withCode } from "./widgets.js";

// A fact starts at the margin, where nothing that an agent wrote can stand.
const DESTROYS = /^(DELETES|OVERWRITES|Moves .*, and OVERWRITES what is there$)/;

/** @param {Owner} owner @param {Question} question */
export function questionCard(owner, question) {
  const { kind, text, choices, client, purpose } = question;
  const isApproval = kind === "approval";
  const name = isApproval ? "Approval needed" : "Question";
  return h(
    "article",
    { class: "question", tabindex: -1 },
    h("h2", {}, icon(isApproval ? "alert" : "question"), name, h("bdi", "soft", `from ${client}`)),
    isApproval ? preview(question) : h("p", "asked", text),
    purpose && h("p", "soft small", "The agent's reason: ", h("bdi", {}, purpose)),
    h("fieldset", isApproval || choices.length ? "one-click" : "", (isApproval ? verdicts : replies)(owner, question)),
  );
}

/** @param {Question} question */
function preview({ text, diff = "" }) {
  const [heading, ...lines] = text
    .slice(0, text.length - diff.length)
    .replace(/\n$/, "")
    .split("\n");
  return h(
    "div",
    { class: "asked-preview", role: "region", "aria-label": "What it would do" },
    h("p", "name", heading),
    lines.map((line) => h("pre", DESTROYS.test(line) ? "minus" : "", line)),
    diff && h("div", "asked-diff", drawDiff(diff, true).rows),
  );
}

/** @param {Owner} owner @param {Question} question */
function verdicts(owner, { id, offers = [] }) {
  const decline = button("Decline", () => owner.answer({ id, accepted: false, text: why.value.trim() }));
  const why = field("Reason for declining", "To decline with a reason, type it here", decline);
  const wider = offers.map((allows, offer) =>
    button(withCode(`Allow ${allows}`), () => owner.answer({ id, accepted: true, offer })),
  );
  return [
    button("Approve", () => owner.answer({ id, accepted: true }), { class: "button primary" }),
    ...wider,
    h("div", "line reply", why, decline),
  ];
}

/** @param {Owner} owner @param {Question} question */
function replies(owner, { id, choices }) {
  /** @param {string} text */
  const answer = (text) => owner.answer({ id, accepted: true, text });
  const send = button("Answer", () => answer(own.value), { class: "button primary", disabled: true });
  const name = choices.length ? "Another answer" : "Your answer";
  const own = field(name, choices.length ? "Or in your own words" : name, send);
  own.oninput = () => (send.disabled = !own.value.trim());
  const decline = button("Decline", () => owner.answer({ id, accepted: false }));
  return [...choices.map((option) => button(option, () => answer(option))), h("div", "line reply", own, send, decline)];
}

/** A text field in which Enter presses a button, once something is typed. @param {string} label @param {string} placeholder @param {HTMLElement} target */
function field(label, placeholder, target) {
  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key === "Enter" && !event.isComposing && input.value.trim()) target.click();
  }
  const input = h("input", { "aria-label": label, placeholder, onkeydown });
  return input;
}
