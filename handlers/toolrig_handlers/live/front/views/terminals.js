// The terminals: choosing, opening and closing one, and marking those that wait for input.
/** @import { TerminalSummary } from "tools" */
/** @import { Context, View } from "../types.d.ts" */
import { Refusal, isRefusal } from "../api.js";
import { confirmed } from "../confirm.js";
import { drawer, fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { button, emptyState, iconButton, loading, pill, steadyButton } from "../widgets.js";
import { terminalPane } from "./terminal_pane.js";

const LIST_EVERY_MS = 1500;
const [BUSY_POLL_MS, IDLE_POLL_MS, BUSY_FOR_MS] = [50, 400, 1500];

/** @param {Context} context @returns {View} */
export function terminalsView(context) {
  const { api, host, place } = context;
  const [listTerminals, listWaiting] = [api.watch("shell_list"), api.watch("terminal_watch")];
  /** @type {TerminalSummary[]} */
  let terminals = [];
  /** @type {string[]} */
  let waiting = [];
  /** @type {ReturnType<typeof terminalPane> | undefined} */
  let pane;
  let [listedAt, wanted, needsApproval, canTellWaiting] = [-Infinity, "", false, true];
  const [chips, body, element] = [h("div", "chips"), h("div", "view"), h("section", "view", loading())];
  const drawWhole = drawer(element, (/** @type {boolean} */ any) => {
    if (!any) {
      const about = "Those that the agent opens appear here. You can type into them.";
      return emptyState("terminals", "No terminals", about, steadyButton([icon("plus"), "New terminal"], start));
    }
    const opener = steadyButton(icon("plus"), start, {
      class: "button bare",
      "aria-label": "New terminal",
      title: "New terminal",
    });
    return [h("div", "bar", chips, opener, iconButton("Close this terminal", "close", stop)), body];
  });

  async function start() {
    wanted = (await api.act("shell_start", { cwd: place.cwd, logical_session_id: place.sessionId })).result.session_id;
    await list();
    draw();
    pane?.focus();
  }

  async function stop() {
    const id = pane?.id;
    // Its program may have ended since the last list, and then there is nothing to ask.
    await list();
    const chosen = terminals.find(({ session_id }) => session_id === id);
    if (!chosen) return;
    const warning = h(
      "p",
      {},
      "It is still running. Every program in it will be ended, and what they have not saved is lost.",
    );
    if (chosen.running && !(await confirmed(`Close the terminal ${chosen.session_id}?`, warning, "End and close")))
      return;
    await api.act("shell_stop", { session_id: chosen.session_id, logical_session_id: place.sessionId });
    await list();
    if (!pane) element.querySelector("button")?.focus();
  }

  async function list() {
    const listed = await listTerminals({});
    listedAt = performance.now();
    if (!listed) return;
    terminals = listed.sessions;
    draw();
  }

  function draw() {
    const find = (/** @type {string | undefined} */ id) => terminals.find(({ session_id }) => session_id === id);
    const chosen = find(wanted) ?? find(pane?.id) ?? terminals.findLast(({ running }) => running) ?? terminals.at(-1);
    const isSwitch = chosen?.session_id !== pane?.id;
    if (isSwitch) {
      pane = chosen && terminalPane(context, chosen.session_id, () => needsApproval);
      fill(body, pane?.parts);
    }
    const buttons = terminals.map(({ session_id: id, running, command }) => {
      const marks = { "aria-current": String(id === pane?.id), "data-focus": id, title: command };
      const content = [id, waiting.includes(id) && pill("blocked", "waits for input")];
      return button(content, () => ((wanted = id), draw()), { class: `chip ${running ? "running" : ""}`, ...marks });
    });
    fill(chips, buttons);
    drawWhole(terminals.length > 0);
    // Typing and the close button go to this one, so its name must be in view.
    const current = chosen && buttons[terminals.indexOf(chosen)];
    if (isSwitch && current) chips.scrollLeft = current.offsetLeft;
  }

  return {
    element,
    pauseMs: () => (pane && pane.idleMs() < BUSY_FOR_MS ? BUSY_POLL_MS : IDLE_POLL_MS),
    update({ machines }) {
      const onTheWay = machines.filter(({ name }) => name === "local" || name === place.machine);
      needsApproval = !host.owner && onTheWay.some(({ mode }) => mode === "ask");
    },
    async attention() {
      if (!canTellWaiting) return "";
      try {
        const news = await listWaiting({});
        if (news) waiting = news.waiting ?? [];
        if (news && terminals.length) draw();
      } catch (error) {
        // An older worker, or a profile without terminals.
        canTellWaiting = !(error instanceof Refusal) || isRefusal(error, "machine_offline");
      }
      return waiting.length ? "A terminal waits for input" : "";
    },
    async refresh() {
      if (performance.now() - listedAt > LIST_EVERY_MS) await list();
      await pane?.refresh().catch((error) => {
        // It was closed, which the next list will show.
        if (!isRefusal(error, "not_found")) throw error;
      });
    },
  };
}
