// One file: its image or text, drawn again when it changes on disk.
/** @import { Context } from "../types.d.ts" */
import { Refusal, isRefusal } from "../api.js";
import { fill, h } from "../dom.js";
import { reason, size } from "../format.js";
import { button, emptyState, iconButton, loading, pathHeading } from "../widgets.js";
import { fileText } from "./file_text.js";

const IMAGE = /\.(png|jpe?g|gif|webp)$/i;
// Looking at a huge file takes long, so it is looked at less often.
const REST_PER_LOOK = 10;

/**
 * @param {Context} context
 * @param {string} path
 * @param {number} line The one to go to, or 0.
 * @param {HTMLElement} back
 * @param {() => void} openAsFolder
 */
export function filePane({ api }, path, line, back, openAsFolder) {
  const body = h("div", { class: "scrolls preview", tabindex: 0, role: "region", "aria-label": "Preview" }, loading());
  const text = IMAGE.test(path) ? undefined : fileText(api, path, body, line);
  let watchVersion = api.watch("file_read");
  let [nextLookAt, hasFailed] = [0, false];
  // The version is noted first, so a change that comes just after is not missed.
  let drawing = look().then(() => draw(false));

  /** @param {boolean} isQuiet Whether it is a poll's doing, and not the person's. */
  async function draw(isQuiet) {
    try {
      await (text ? text.load(isQuiet) : image());
    } catch (error) {
      // A link may lead to a folder.
      const enter = isRefusal(error, "not_a_file") && button("Open as a folder", openAsFolder);
      fill(body, emptyState("alert", "This file cannot be shown", reason(error), enter));
    }
  }

  async function image() {
    const { result, images } = await api.act("image_view", { path });
    const picture = h("img", { src: `data:${images[0].mimeType};base64,${images[0].data}`, alt: path });
    const caption = `${result.original_width} × ${result.original_height} · ${size(result.file_bytes)}`;
    fill(body, h("figure", {}, picture, h("figcaption", "soft small", caption)));
  }

  /** Whether the file differs from the last look. A read of one line also has the whole file's size and hash. */
  async function look() {
    const began = performance.now();
    try {
      const changed = (await watchVersion({ path, start_line: 1, end_line: 1 })) !== undefined;
      hasFailed = false;
      return changed;
    } catch (error) {
      if (!(error instanceof Refusal)) return false;
      const isNews = !hasFailed;
      [hasFailed, watchVersion] = [true, api.watch("file_read")];
      return isNews;
    } finally {
      nextLookAt = began + REST_PER_LOOK * (performance.now() - began);
    }
  }

  async function refresh() {
    await drawing;
    if (performance.now() >= nextLookAt && (await look())) await draw(true);
  }

  const reload = iconButton("Reload the file", "retry", () => (drawing = draw(false)));
  return { path, parts: [h("div", "bar", back, pathHeading(path), reload), text?.tools, body], refresh };
}
