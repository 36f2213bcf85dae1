// The top bar: the task's name, the machine, and the state of the connection.
/** @import { LiveMachine, LiveState } from "tools" */
/** @import { Context } from "./types.d.ts" */
import { drawer, h } from "./dom.js";
import { baseName } from "./format.js";
import { icon } from "./icons.js";
import { button, iconButton, pill } from "./widgets.js";

/** @param {Context} context */
export function header({ host, place, go }) {
  const title = h("div", "title", h("h1", {}, "Live Workspace"));
  const drawTitle = drawer(title, (/** @type {{name: string, status?: string}} */ { name, status }) => [
    h("h1", { title: name }, name),
    status && pill(status),
  ]);

  const switcher = h("div");
  const drawSwitcher = drawer(switcher, (/** @type {LiveMachine[]} */ machines) => {
    const gone = !machines.some(({ name }) => name === place.machine);
    if (machines.length === 1 && !gone) return null;
    const options = machines.map(({ name, online }) =>
      h("option", { value: name, selected: name === place.machine }, online ? name : `${name} (offline)`),
    );
    if (gone) options.unshift(h("option", { selected: true, disabled: true }, "Choose a machine"));
    const onchange = (/** @type {{target: HTMLSelectElement}} */ { target }) =>
      go({ ...place, machine: target.value, cwd: ".", file: "" });
    return h("select", { "aria-label": "Machine", "data-focus": "machine", onchange }, options);
  });

  const connection = h("span", { class: "connection", role: "status" }, "Connecting");
  const wayOut = button("Show the workspace", () => go({ ...place, sessionId: null }), { hidden: true });
  return {
    element: h(
      "header",
      {},
      h("span", "mark", icon("activity")),
      title,
      wayOut,
      switcher,
      connection,
      host.toggleFullScreen && iconButton("Toggle full screen", "expand", host.toggleFullScreen),
      host.owner && iconButton("Log out", "leave", host.owner.logOut),
    ),
    /** @param {LiveState} state */
    update({ task, machines }) {
      const name = task ? task.label || "Untitled task" : baseName(machines[0].workdir);
      drawTitle({ name, status: task?.status });
      drawSwitcher(machines);
    },
    /** @param {"Live" | "Not responding" | "Reconnecting" | "Stopped"} text */
    showConnection(text) {
      if (connection.textContent !== text) connection.dataset.state = connection.textContent = text;
    },
    /** @param {boolean} offered */
    offerWayOut(offered) {
      wayOut.hidden = !(offered && host.owner && place.sessionId);
    },
  };
}
