// Searching a whole file, and stepping through the lines that match.
import { h } from "../dom.js";
import { reason } from "../format.js";
import { toast } from "../widgets.js";

const FIRST_MATCHES = 200;

/**
 * @param {(query: string, most: number) => Promise<{lines: number[], hasMore: boolean}>} find
 * @param {(line: number) => void} goTo
 */
export function fileSearch(find, goTo) {
  const about = {
    "aria-label": "Search in the file",
    placeholder: "Search",
    title: "Enter for the next match, Shift+Enter for the previous one",
  };
  const field = h("input", { type: "search", ...about, onkeydown, oninput: forget });
  const count = h("span", { class: "soft small nowrap", role: "status" });
  /** @type {number[]} */
  let lines = [];
  let [at, hasMore] = [-1, true];

  function forget() {
    [lines, at, hasMore, count.textContent] = [[], -1, true, ""];
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing || !field.value) return;
    step(event.shiftKey ? -1 : 1).catch((error) => toast(reason(error), "bad"));
  }

  /** At the end of the known matches it searches again, for more of them and for the file as it is now. @param {number} by */
  async function step(by) {
    if (at + by >= lines.length || !lines.length) {
      const query = field.value;
      const found = await find(query, FIRST_MATCHES + 4 * lines.length);
      if (query !== field.value) return;
      ({ lines, hasMore } = found);
    }
    if (!lines.length) return void (count.textContent = "No match");
    at = (Math.max(at + by, -1) + lines.length) % lines.length;
    count.textContent = `${at + 1} of ${lines.length}${hasMore ? "+" : ""}`;
    goTo(lines[at]);
  }

  return h("div", "line grows", field, count);
}
