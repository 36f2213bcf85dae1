// The file browser. Opening a folder or a file is a call of the person's. After that, polls keep it up to date.
/** @import { FileEntry } from "tools" */
/** @import { Context, View } from "../types.d.ts" */
import { isRefusal } from "../api.js";
import { drawer, fill, h } from "../dom.js";
import { baseName, reason, size } from "../format.js";
import { icon } from "../icons.js";
import { button, choice, emptyState, loading, rest, split } from "../widgets.js";
import { filePane } from "./file_pane.js";

const FIRST_ENTRIES = 2000;

/** @param {Context} context @returns {View} */
export function filesView(context) {
  const { api, place, note } = context;
  let [folder, mostEntries, opened] = [place.cwd, FIRST_ENTRIES, false];
  /** @type {ReturnType<typeof filePane> | undefined} */
  let pane;
  let watchFolder = api.watch("file_list");
  const crumbs = h("nav", { class: "crumbs", "aria-label": "Folder" });
  const listing = h("div", "scrolls choices", loading());
  const ignoredToo = h("input", { type: "checkbox", onchange: () => openFolder(folder) });
  const address = h("input", { "aria-label": "Go to a path", placeholder: "Go to path or path:line", onkeydown });
  const panes = split(
    h("div", "bar", crumbs, h("label", "line small nowrap", ignoredToo, "Ignored too")),
    h("div", "bar", address),
    listing,
  );
  fill(panes.detail, emptyState("file", "No file chosen", "Choose one to see its text or image."));
  const wanted = () => ({ path: folder, max_entries: mostEntries, include_ignored: ignoredToo.checked });
  const drawListing = drawer(listing, (/** @type {{items: FileEntry[], message: string} | string} */ listed) =>
    typeof listed === "string" ? emptyState("alert", "This folder cannot be shown", listed) : rows(listed),
  );

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing || !address.value.trim()) return;
    const [, path, line] = /^(.*?)(?::(\d+))?(?::\d+)?$/.exec(address.value.trim()) ?? [];
    openFolder(path.includes("/") ? path.slice(0, path.lastIndexOf("/") + 1) : ".", FIRST_ENTRIES);
    if (!path.endsWith("/")) openFile(path, Number(line ?? 0));
    note({ cwd: folder, file: pane?.path ?? "" });
  }

  /** @param {string} path */
  function enter(path) {
    openFolder(path, FIRST_ENTRIES);
    note({ cwd: path });
  }

  /** @param {string} path */
  async function openFolder(path, most = mostEntries) {
    [folder, mostEntries, watchFolder] = [path, most, api.watch("file_list")];
    const hadFocus = [crumbs, listing].some((part) => part.contains(document.activeElement));
    const parts = path.split("/").filter((part) => part && part !== ".");
    const trail = parts.map((part, depth) => [part, parts.slice(0, depth + 1).join("/")]);
    const links = [["Workspace", "."], ...trail].map(([name, to]) => button(name, () => enter(to), { class: "crumb" }));
    fill(crumbs, links);
    crumbs.scrollLeft = crumbs.scrollWidth;
    const asked = watchFolder;
    const listed = await api
      .act("file_list", wanted())
      .then(({ result, message }) => ({ items: result, message }), reason);
    if (asked !== watchFolder) return;
    drawListing(listed);
    if (hadFocus && !listing.contains(document.activeElement))
      (listing.querySelector("button") ?? links.at(-1))?.focus();
  }

  /** Only the message tells of what a list leaves out. @param {{items: FileEntry[], message: string}} listed */
  function rows({ items, message }) {
    const foldersFirst = items.toSorted((one, other) => Number(other.type === "dir") - Number(one.type === "dir"));
    const shown = foldersFirst.map(({ path, type, size: bytes }) =>
      choice(path, path === pane?.path, () => (type === "dir" ? enter(path) : (openFile(path), note({ file: path }))), [
        icon(type === "dir" ? "folder" : "file"),
        h("span", "clipped grows", baseName(path)),
        type === "file" && bytes !== null && h("span", "soft small nowrap", size(bytes)),
      ]),
    );
    const more = button("Show more", () => openFolder(folder, 4 * mostEntries), { "data-focus": "more" });
    const notices = [
      message.startsWith("Cut at") && rest(`Only the first ${items.length.toLocaleString()} are shown.`, more),
      message.includes("by .gitignore") &&
        rest(
          "Ignored files are hidden.",
          button("Show them", () => ignoredToo.click()),
        ),
      /as (denied|unreadable)/.test(message) && rest("Files that are protected or unreadable are hidden."),
    ].filter(Boolean);
    return shown.length || notices.length ? [...shown, ...notices] : emptyState("folder", "Empty folder", "");
  }

  /** @param {string} path */
  function openFile(path, line = 0) {
    for (const row of listing.querySelectorAll(".choice"))
      row.ariaCurrent = String(row.getAttribute("data-focus") === path);
    pane = filePane(context, path, line, panes.back(), () => (panes.showDetail(false), enter(path)));
    fill(panes.detail, pane.parts);
    panes.showDetail(true);
  }

  return {
    element: h("section", "view", panes.element),
    async refresh() {
      if (!opened) {
        opened = true;
        if (place.file) openFile(place.file);
        return openFolder(folder);
      }
      await pane?.refresh();
      const asked = watchFolder;
      // An older worker cannot be polled for this, and keeps the list as it was opened.
      const listed = await asked(wanted()).catch((error) =>
        isRefusal(error, "not_found") ? reason(error) : undefined,
      );
      if (listed && asked === watchFolder) drawListing(/** @type {any} */ (listed));
    },
  };
}
