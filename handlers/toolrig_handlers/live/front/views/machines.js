// This machine and the workers. The chosen one is where Changes, Files, Jobs and Terminals look.
/** @import { LiveMachine } from "tools" */
/** @import { Context, View } from "../types.d.ts" */
import { drawer, h } from "../dom.js";
import { icon } from "../icons.js";
import { choice, loading, pill } from "../widgets.js";

/** @param {Context} context @returns {View} */
export function machinesView({ place, go }) {
  const body = h("div", "scrolls", loading());

  /** @param {LiveMachine} machine */
  function row({ name, online, workdir, platform, mode }) {
    const chosen = name === place.machine;
    const about = [platform, mode && `${mode} mode`].filter(Boolean).join(" · ");
    const heading = h("span", "line", h("span", "clipped name", name), pill(online ? "online" : "offline"));
    return choice(name, chosen, () => chosen || go({ ...place, machine: name, cwd: ".", file: "" }), [
      icon("machines"),
      h("span", "stack", heading, h("code", "clipped small", workdir), h("span", "clipped soft small", about)),
      h("span", "soft small nowrap", chosen ? "Viewing" : "Switch"),
    ]);
  }

  const draw = drawer(body, (/** @type {LiveMachine[]} */ machines) => {
    const hint =
      machines.length > 1
        ? "Changes, Files, Jobs and Terminals show the machine that you are viewing."
        : "No workers are listed. Ask the agent to invite one.";
    return h("div", "cards", h("div", "card choices roomy", machines.map(row)), h("p", "soft small", hint));
  });
  return { element: h("section", "view", body), update: ({ machines }) => draw(machines) };
}
