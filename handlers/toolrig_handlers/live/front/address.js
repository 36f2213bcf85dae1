// The page's place as its URL, so that Back, reload and a link all work.
/** @import { Place } from "./types.d.ts" */

/** @returns {Place} */
export function placeInAddress() {
  const query = new URLSearchParams(location.search);
  return {
    sessionId: query.get("session"),
    machine: query.get("machine") ?? "local",
    cwd: query.get("cwd") ?? ".",
    tab: query.get("tab") ?? "",
    file: query.get("file") ?? "",
  };
}

/** @param {Place} place */
export function remember({ sessionId, machine, cwd, tab, file }) {
  const given = { session: sessionId, machine: machine !== "local" && machine, cwd: cwd !== "." && cwd, tab, file };
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(given)) if (value) query.set(name, value);
  const search = query.size ? `?${query}` : "";
  if (search !== location.search) history.pushState(null, "", location.pathname + search);
}
