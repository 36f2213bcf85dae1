// Puts the page together, and keeps it up to date.
/** @import { LiveState } from "tools" */
/** @import { Context, Host, Place, View } from "./types.d.ts" */
/** @import { Tab } from "./tabs.js" */
import { Api, Refusal, isRefusal } from "./api.js";
import { continuer } from "./continuation.js";
import { drawer, fill, h } from "./dom.js";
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
import { button, emptyState, toasts } from "./widgets.js";

const POLL_MS = 1000;
const ATTENTION_MS = 2000;
const NOT_RESPONDING_MS = 6000;
const ON_A_MACHINE = ["Changes", "Files", "Jobs", "Terminals"];

/** @param {Host} host */
export function openWorkspace(host) {
  const tray = host.owner && questionTray(host.owner);
  let place = host.place;
  let close = showPlace(host, place, go, tray);

  /** @param {Place} next */
  function show(next) {
    close();
    place = next;
    close = showPlace(host, place, go, tray);
    // The control that was used has gone with the old views.
    const currentTab = document.querySelector(CURRENT_TAB);
    if (currentTab instanceof HTMLElement) currentTab.focus();
  }

  /** @param {Place} wanted */
  function go(wanted) {
    const next = wanted.sessionId === place.sessionId ? wanted : { ...wanted, tab: "" };
    host.owner?.remember(next);
    show(next);
  }

  host.owner?.watchAddress(show);
}

/**
 * Returns the function that ends its polling.
 * @param {Host} host
 * @param {Place} place
 * @param {Context["go"]} go
 * @param {HTMLElement | undefined} tray
 */
function showPlace(host, place, go, tray) {
  const api = new Api(host, place.machine, wake);
  const context = { api, host, place, go, note, wake, wakeView: () => refreshing.wake() };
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
  const outOfReach = h("div", "fills");
  const drawOutOfReach = drawer(
    outOfReach,
    (/** @type {"gone" | "offline" | false} */ why) => why && machineTrouble(context, why === "gone"),
  );
  const main = h(
    "main",
    {},
    viewTrouble,
    outOfReach,
    Object.values(panels).map((view) => view.element),
  );
  // With no task and none to choose from, the Task view has little to show.
  const usualTab = place.sessionId || host.owner ? "Task" : "Activity";
  let tab = /** @type {Tab} */ (Object.hasOwn(views, place.tab) ? place.tab : usualTab);
  /** @type {LiveState | undefined} */
  let state;

  const polling = repeat(poll, () => POLL_MS, reportConnection);
  const refreshing = repeat(
    async () => !isOutOfReach() && views[tab]?.refresh?.(),
    () => views[tab]?.pauseMs?.() ?? POLL_MS,
    (error) => say(viewTrouble, error instanceof Refusal && !isOutOfReach() ? error.message : ""),
  );
  const marking = repeat(
    markTabs,
    () => ATTENTION_MS,
    () => {},
  );
  const body = h("div", "body");
  const tabs = tabStrip(views, tab, (chosen, byPerson) => {
    body.dataset.tab = tab = chosen;
    if (byPerson) note({ tab });
    say(viewTrouble, "");
    showReach();
    refreshing.wake();
  });
  fill(body, tabs.element, task.element, main);
  fill(document.body, top.element, trouble, tray, body, toasts);

  /** @param {Partial<Place>} moved */
  function note(moved) {
    host.owner?.remember(Object.assign(place, moved));
  }

  /** Undefined for a worker that is no longer listed. */
  function isOnline() {
    return state?.machines.find(({ name }) => name === place.machine)?.online;
  }

  function isOutOfReach() {
    return state !== undefined && !isOnline() && ON_A_MACHINE.includes(tab);
  }

  /** What was last seen of a worker that is gone must not pass for its state now. */
  function showReach() {
    main.classList.toggle("out-of-reach", isOutOfReach());
    drawOutOfReach(isOutOfReach() && (isOnline() === undefined ? "gone" : "offline"));
    if (isOutOfReach()) say(viewTrouble, "");
  }

  async function markTabs() {
    for (const [name, view] of Object.entries(views)) {
      if (view.attention) tabs.mark(/** @type {Tab} */ (name), isOnline() ? await view.attention() : "");
    }
  }

  async function poll() {
    const overdue = setTimeout(reportSilence, NOT_RESPONDING_MS);
    const wanted = { session_id: place.sessionId, ...activity.wanted() };
    const news = await api.poll(wanted, true).finally(() => clearTimeout(overdue));
    state = news.state ?? state;
    const more = activity.take(news);
    if (state) {
      for (const view of [top, ...Object.values(views)]) view.update?.(state);
      continueIfDue(state);
      showReach();
    }
    return more;
  }

  function reportSilence() {
    top.showConnection("Not responding");
    trouble.className = "notice warn";
    say(trouble, "The server is not responding. What you see may be out of date.");
  }

  /** @param {unknown} error */
  function reportConnection(error) {
    const refused = error instanceof Refusal;
    top.showConnection(error ? (refused ? "Stopped" : "Reconnecting") : "Live");
    trouble.className = `notice ${refused ? "bad" : "warn"}`;
    say(trouble, !error ? "" : refused ? reason(error) : `${reason(error)} Trying again; nothing is lost.`);
    // There is nothing to wait for in a task that does not exist.
    const isUnavailable = (refused && !state) || isRefusal(error, "unknown_session");
    body.classList.toggle("unavailable", isUnavailable);
    top.offerWayOut(isUnavailable);
  }

  function wake() {
    polling.wake();
    refreshing.wake();
  }

  return () => [polling, refreshing, marking, tabs].forEach((part) => part.stop());
}

/** @param {Context} context @param {boolean} isGone */
function machineTrouble({ place, go }, isGone) {
  const wayOut = button("Show this machine", () => go({ ...place, machine: "local", cwd: ".", file: "" }));
  if (isGone)
    return emptyState("machines", `No worker is named ${place.machine}`, "It was renamed or removed.", wayOut);
  const about = "Its files, jobs and terminals cannot be seen until it connects again.";
  return emptyState("machines", `${place.machine} is offline`, about, wayOut);
}

/** Setting the same text again would have a screen reader repeat it. @param {HTMLElement} notice @param {string} text */
function say(notice, text) {
  if (notice.textContent !== text) notice.textContent = text;
}
