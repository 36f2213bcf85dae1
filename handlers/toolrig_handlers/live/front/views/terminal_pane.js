// One terminal. Each key goes to its program as it is pressed, and the reply brings the screen.
/** @import { Keystroke, TerminalScreen } from "tools" */
/** @import { Context } from "../types.d.ts" */
import { drawer, h } from "../dom.js";
import { reason } from "../format.js";
import { keyName } from "../terminal_keys.js";
import { terminalLink } from "../terminal_link.js";
import { terminalScreen } from "../terminal_screen.js";
import { button, rest, toast } from "../widgets.js";

const FIRST_HISTORY_ROWS = 200;
const MOST_HISTORY_ROWS = 100_000;
const MOST_STROKES = 1000;
// For screens that have no such keys.
const KEYS = { "Ctrl-C": "C-c", "Ctrl-D": "C-d", Tab: "Tab", Esc: "Escape", "↑": "Up", "↓": "Down" };
const HINTS = {
  live: "Click the screen to type. Shift+Tab leaves it. What you type is not logged.",
  held: "Text is sent at Enter or another key, as each sending needs your approval.",
  plain: "This worker's older toolrig shows only text, and logs what you type.",
};

/** @param {Context} context @param {string} id @param {() => boolean} needsApproval */
export function terminalPane({ api, wake, wakeView }, id, needsApproval) {
  const link = terminalLink(api, id);
  const unaided = { autocomplete: "off", autocapitalize: "off", autocorrect: "off", spellcheck: "false" };
  const listeners = { onkeydown, oninput, oncompositionend: oninput, onpaste, onfocus };
  const input = h("textarea", { class: "terminal-input", "aria-label": "Terminal input", ...unaided, ...listeners });
  const screen = terminalScreen(input);
  const keys = Object.entries(KEYS).map(([label, value]) =>
    button(label, () => (input.focus(), send([{ kind: "key", value }])), { class: "button key" }),
  );
  const [notice, hint, ending] = [
    h("div"),
    h("p", "soft small grows"),
    h("p", { class: "footer soft small", hidden: true }),
  ];
  const keyboard = h("div", "keyboard", h("div", "line", keys), hint);
  const drawHint = drawer(hint, (/** @type {string} */ text) => text);
  const drawNotice = drawer(
    notice,
    (/** @type {boolean} */ hasEarlier) =>
      hasEarlier && rest("Earlier output is not shown.", button("Show earlier output", showEarlier)),
  );
  /** @type {Keystroke[]} */
  let waiting = [];
  /** @type {TerminalScreen | undefined} */
  let shown;
  let [history, isSending, typings, activeAt, askedSize] = [FIRST_HISTORY_ROWS, false, 0, 0, ""];

  screen.element.onclick = () => getSelection()?.isCollapsed && input.focus({ preventScroll: true });
  new ResizeObserver(() => send([])).observe(screen.element);

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const value = keyName(event);
    if (!value) return;
    event.preventDefault();
    send([{ kind: "key", value }]);
  }

  /** @param {InputEvent} event */
  function oninput(event) {
    if (event.isComposing || !input.value) return;
    send([{ kind: "text", value: input.value }]);
    input.value = "";
  }

  /** @param {ClipboardEvent} event */
  function onpaste(event) {
    event.preventDefault();
    send([{ kind: "paste", value: event.clipboardData?.getData("text/plain") ?? "" }]);
  }

  /** Only who takes the keyboard changes the size. A watcher leaves the agent's screen as it is. */
  function wantedSize() {
    if (document.activeElement !== input || !shown?.running || link.isPlain || needsApproval()) return undefined;
    const room = screen.room();
    // Each size is asked for once, or two viewers would take turns for ever.
    const fits = room.columns === shown.columns && room.rows === shown.rows;
    return fits || JSON.stringify(room) === askedSize ? undefined : room;
  }

  function onfocus() {
    askedSize = "";
    send([]);
  }

  /** One request at a time, so that keys arrive in their order. @param {Keystroke[]} strokes */
  async function send(strokes) {
    for (const stroke of strokes) {
      const last = waiting.at(-1);
      if (stroke.kind === "text" && last?.kind === "text") last.value += stroke.value;
      else waiting.push(stroke);
    }
    if (strokes.length) screen.showEnd();
    const isDue = () => (needsApproval() ? waiting.some(({ kind }) => kind !== "text") : waiting.length > 0);
    if (isSending || !(isDue() || wantedSize())) return;
    isSending = true;
    try {
      do {
        typings++;
        const size = wantedSize();
        if (size) askedSize = JSON.stringify(size);
        show(await link.type(waiting.splice(0, MOST_STROKES), { ...size, history }));
      } while (isDue());
    } catch (error) {
      // What was typed after a lost key would mean something else.
      waiting = [];
      toast(reason(error), "bad");
    } finally {
      isSending = false;
      // The reply may have come before the echo, which must not wait out an idle terminal's pause.
      wakeView();
    }
  }

  function showEarlier() {
    history = Math.min(10 * history, MOST_HISTORY_ROWS);
    wake();
  }

  /** @param {TerminalScreen | undefined} news */
  function show(news) {
    if (!news) return;
    [shown, activeAt] = [news, performance.now()];
    keyboard.hidden = input.disabled = !news.running;
    ending.hidden = news.running;
    ending.textContent = `The program has ended${news.exit_code === undefined ? "" : ` with exit code ${news.exit_code}`}.`;
    drawNotice(news.earlier > 0 && history < MOST_HISTORY_ROWS);
    drawHint(link.isPlain ? HINTS.plain : needsApproval() ? HINTS.held : HINTS.live);
    screen.show(news);
  }

  async function refresh() {
    if (isSending && !needsApproval()) return;
    const typingsBefore = typings;
    const news = await link.read(history);
    // A key's own reply may have brought a newer screen meanwhile.
    if (typings !== typingsBefore) return;
    show(news);
    send([]);
  }

  const parts = [notice, screen.element, keyboard, ending];
  return { id, parts, refresh, focus: () => input.focus(), idleMs: () => performance.now() - activeAt };
}
