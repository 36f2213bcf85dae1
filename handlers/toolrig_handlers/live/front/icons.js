// Line icons on a 24-unit grid.

const RING = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0";
const PATHS = {
  activity: "M3 12h4l3-7 4 14 3-7h4",
  alert: "M12 4 2.5 20h19zM12 10v4M12 17v.1",
  audit: "M12 3 4.5 6v6c0 4.5 3 7.5 7.5 9 4.5-1.5 7.5-4.5 7.5-9V6zM9 12l2 2 4-4",
  back: "M15 5l-7 7 7 7",
  changes: "M12 4v10M7 9h10M7 19h10",
  check: "M6 12.5l4 4 8-9",
  close: "M7 7l10 10M17 7 7 17",
  dot: "M10 12a2 2 0 1 0 4 0a2 2 0 1 0-4 0",
  expand: "M14 4h6v6M20 4l-6 6M10 20H4v-6M4 20l6-6",
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  folder: "M3 5h6l2 3h10v11H3z",
  grants: "M4 15a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M11.7 11.8 20 3.5M16.5 7l3 3",
  jobs: `${RING}M10 8.5v7l5.5-3.5z`,
  leave: "M10 4H5v16h5M15 8l4 4-4 4M19 12H10",
  machines: "M4 4h16v7H4zM4 13h16v7H4zM8 7.5v.1M8 16.5v.1",
  next: "M9 5l7 7-7 7",
  pause: "M9 6v12M15 6v12",
  play: "M8 5v14l11-7z",
  plus: "M12 5v14M5 12h14",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 17v.1`,
  retry: "M20 5v5h-5M19.5 10a8 8 0 1 0 0 4.5",
  sessions: "M12 3 3 8l9 5 9-5zM3 12.5l9 5 9-5M3 16.5l9 5 9-5",
  skip: "M7 12h10",
  spinner: "M12 4a8 8 0 1 1-8 8",
  stop: "M7 7h10v10H7z",
  task: `${RING}M8 12a4 4 0 1 0 8 0a4 4 0 1 0-8 0M12 12v.1`,
  terminals: "M3 4h18v16H3zM7 9l3 3-3 3M13 15h4",
  undo: "M8 5 4 9l4 4M4 9h10a5.5 5.5 0 0 1 0 11h-4",
};
const SVG = "http://www.w3.org/2000/svg";

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const drawing = document.createElementNS(SVG, "svg");
  drawing.setAttribute("viewBox", "0 0 24 24");
  drawing.setAttribute("aria-hidden", "true");
  drawing.setAttribute("class", `icon icon-${name}`);
  drawing.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", PATHS[name]);
  return drawing;
}
