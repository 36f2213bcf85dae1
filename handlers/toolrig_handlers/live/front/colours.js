// The escapes with which programs colour their text, as styled pieces of text.
import { h } from "./dom.js";

/** @typedef {{fg?: string, bg?: string, bold?: boolean, dim?: boolean, italic?: boolean, underline?: boolean, reverse?: boolean, strike?: boolean}} Style */
/** @typedef {{style: Style, text: string}} Run */

/** @type {Style} */
export const PLAIN = {};
// As in styles/8-screens.css.
const [INK, PAPER] = ["#d7dce5", "#0d0f13"];
const NAMED = [
  ...["#2b303a", "#f2777a", "#7ccf8a", "#e5c07b", "#6ea8fe", "#d08be8", "#5cc8d7", "#d7dce5"],
  ...["#7d8796", "#ff9a9c", "#9be8a8", "#f5d99b", "#9cc3ff", "#e4adf5", "#8be0ec", "#ffffff"],
];
/** @type {Record<number, Style>} */
const SWITCHES = {
  1: { bold: true },
  2: { dim: true },
  3: { italic: true },
  4: { underline: true },
  7: { reverse: true },
  9: { strike: true },
  22: { bold: false, dim: false },
  23: { italic: false },
  24: { underline: false },
  27: { reverse: false },
  29: { strike: false },
  39: { fg: undefined },
  49: { bg: undefined },
};

/** The style after one `ESC [ … m`. @param {Style} before @param {string} parameters */
export function restyled(before, parameters) {
  let style = { ...before };
  // A colour may also be written with colons, as `38:2::r:g:b`. After any other code, a colon starts a variant.
  const spelled = parameters.split(";").flatMap((part) => part.split(/:+/, /^[345]8:/.test(part) ? 5 : 1));
  const codes = spelled.map(Number);
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    const [family, index] = [Math.floor(code / 10), code % 10];
    if (code === 0) style = {};
    else if (code in SWITCHES) Object.assign(style, SWITCHES[code]);
    else if (code === 38) style.fg = takeColour(codes);
    else if (code === 48) style.bg = takeColour(codes);
    else if (code === 58) takeColour(codes);
    else if (family === 3 || family === 9) style.fg = NAMED[index + (family === 9 ? 8 : 0)];
    else if (family === 4 || family === 10) style.bg = NAMED[index + (family === 10 ? 8 : 0)];
  }
  return Object.values(style).some(Boolean) ? style : PLAIN;
}

/** One of 256 colours, or any by its red, green and blue. @param {number[]} codes */
function takeColour(codes) {
  if (codes.shift() === 2) return `rgb(${codes.splice(0, 3).join(" ")})`;
  const index = codes.shift() ?? 0;
  if (index < 16) return NAMED[index];
  if (index >= 232) return `rgb(${`${8 + 10 * (index - 232)} `.repeat(3)})`;
  const levels = [36, 6, 1].map((unit) => Math.floor((index - 16) / unit) % 6);
  return `rgb(${levels.map((level) => level && 55 + 40 * level).join(" ")})`;
}

/** @param {Style} style @param {Array<Node | string>} content */
export function styled(style, content) {
  const element = h("span", {}, content);
  if (style === PLAIN) return element;
  const [ink, paper] = style.reverse ? [style.bg ?? PAPER, style.fg ?? INK] : [style.fg, style.bg];
  Object.assign(element.style, {
    color: ink ?? "",
    backgroundColor: paper ?? "",
    fontWeight: style.bold ? "700" : "",
    fontStyle: style.italic ? "italic" : "",
    opacity: style.dim ? "0.65" : "",
    textDecoration: `${style.underline ? "underline" : ""} ${style.strike ? "line-through" : ""}`.trim(),
  });
  return element;
}
