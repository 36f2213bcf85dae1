// Puts the page together, and keeps it up to date.
/** @import { LiveState } from "tools" */
/** @import { Context, Host, Place, View } from "./types.d.ts" */
/** @import { Tab } from "./tabs.js" */
import { Api, Refusal } from "./api.js";
import { continuer } from "./continuation.js";
import { fill, h } from "./dom.js";
import { reason } from "./format.js";
import { header } from "./header.js";
import { repeat } from "./loop.js";
import { questionTray } from "./questions.js";
import { CURRENT_TAB, tabStrip } from "./tabs.js";
import { activityView } from "./views/activity.js";
import { auditView } from "./views/audit.js";
import { changesView } from "./views/changes.js";
import { filesView } from "./views/files.js";
import { grantsView } from "./views/grants.js";
import { jobsView } from "./views/jobs.js";
import { machinesView } from "./views/machines.js";
import { sessionsView } from "./views/sessions.js";
import { taskView } from "./views/task.js";
import { terminalsView } from "./views/terminals.js";
import { toasts } from "./widgets.js";

const POLL_MS = 1000;
const TERMINAL_POLL_MS = 400;

/** @param {Host} host */
export function openWorkspace(host) {
  const tray = host.owner && questionTray(host.owner);
  /** @type {Place} */
  let place;
  /** @type {Tab} With no task and none to choose from, the Task view has little to show. */
  let tab = host.place.sessionId || host.owner ? "Task" : "Activity";
  let close = () => {};

  /** @param {Place} next */
  function go(next) {
    const isSwitch = place !== undefined;
    if (isSwitch && place.sessionId !== next.sessionId) tab = "Task";
    place = next;
    host.owner?.remember(place);
    close();
    close = showPlace(host, place, go, tray, tab, (chosen) => (tab = chosen));
    // The control that was used has gone with the old views.
    const currentTab = document.querySelector(CURRENT_TAB);
    if (isSwitch && currentTab instanceof HTMLElement) currentTab.focus();
  }
  go(host.place);
}

/**
 * Returns the function that ends its polling.
 * @param {Host} host
 * @param {Place} place
 * @param {Context["go"]} go
 * @param {HTMLElement | undefined} tray
 * @param {Tab} firstTab
 * @param {(tab: Tab) => void} tabChosen
 */
function showPlace(host, place, go, tray, firstTab, tabChosen) {
  const api = new Api(host, place.machine, wake);
  const context = { api, host, place, go, wake };
  const top = header(context);
  const task = taskView(context);
  const activity = activityView(context);
  /** @type {Partial<Record<Tab, View>>} */
  const views = {
    Task: task,
    Activity: activity,
    Changes: changesView(context),
    Files: filesView(context),
    Jobs: jobsView(context),
    Terminals: terminalsView(context),
    Machines: machinesView(context),
    ...(host.owner && { Grants: grantsView(host.owner, wake) }),
    Audit: auditView(context),
    ...(host.owner && { Sessions: sessionsView(context) }),
  };
  const continueIfDue = continuer(context);
  const trouble = h("p", { class: "notice", role: "alert" });
  const viewTrouble = h("p", { class: "notice bad", role: "alert" });
  const { Task: _, ...panels } = views;
  const main = h(
    "main",
    {},
    viewTrouble,
    Object.values(panels).map((view) => view.element),
  );
  let tab = firstTab;
  /** @type {LiveState | undefined} */
  let state;

  const polling = repeat(poll, () => POLL_MS, reportConnection);
  const refreshing = repeat(
    async () => views[tab]?.refresh?.(),
    () => (tab === "Terminals" ? TERMINAL_POLL_MS : POLL_MS),
    (error) => say(viewTrouble, error instanceof Refusal ? error.message : ""),
  );
  const body = h("div", "body");
  const tabs = tabStrip(views, firstTab, (chosen) => {
    tabChosen((tab = chosen));
    body.dataset.tab = chosen;
    say(viewTrouble, "");
    refreshing.wake();
  });
  fill(body, tabs.element, task.element, main);
  fill(document.body, top.element, trouble, tray, body, toasts);

  async function poll() {
    const news = await api.poll({ session_id: place.sessionId, ...activity.wanted() }, true);
    state = news.state ?? state;
    const more = activity.take(news);
    if (state) {
      for (const view of [top, ...Object.values(views)]) view.update?.(state);
      continueIfDue(state);
    }
    return more;
  }

  /** @param {unknown} error */
  function reportConnection(error) {
    const refused = error instanceof Refusal;
    top.showConnection(error ? (refused ? "Stopped" : "Reconnecting") : "Live");
    trouble.className = `notice ${refused ? "bad" : "warn"}`;
    say(trouble, !error ? "" : refused ? reason(error) : `${reason(error)} Trying again; nothing is lost.`);
    // There is nothing to wait for in a task that does not exist.
    body.classList.toggle("unavailable", refused && !state);
    top.offerWayOut(refused && !state);
  }

  function wake() {
    polling.wake();
    refreshing.wake();
  }

  return () => [polling, refreshing, tabs].forEach((part) => part.stop());
}

/** Setting the same text again would have a screen reader repeat it. @param {HTMLElement} notice @param {string} text */
function say(notice, text) {
  if (notice.textContent !== text) notice.textContent = text;
}
