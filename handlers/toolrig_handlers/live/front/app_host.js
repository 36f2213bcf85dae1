// The page as an MCP App: JSON-RPC with the host, over postMessage.
/** @import { Envelope, Host, Output } from "./types.d.ts" */
import { accepted } from "./api.js";

const PROTOCOL_VERSION = "2026-01-26";
const INLINE_HEIGHT = 580;
const POLL_PATIENCE_MS = 60_000;

/** @typedef {{content?: any[], structuredContent?: any, isError?: boolean, _meta?: any}} ToolResult */

class Bridge {
  #lastId = 0;
  /** @type {Map<number, {resolve: (result: any) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  /** @type {Record<string, (params: any) => void>} */
  listeners = {};

  constructor() {
    addEventListener("message", ({ source, data }) => source === parent && data?.jsonrpc && this.#receive(data));
  }

  /** @param {string} method @param {object} params @returns {Promise<any>} */
  request(method, params, patienceMs = 0) {
    const id = ++this.#lastId;
    const answer = new Promise((resolve, reject) => {
      this.#waiting.set(id, { resolve, reject });
      if (patienceMs) setTimeout(() => reject(new Error("The host did not answer.")), patienceMs);
    });
    this.send({ id, method, params });
    return answer.finally(() => this.#waiting.delete(id));
  }

  /** @param {object} message */
  send(message) {
    parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
  }

  /** @param {any} message */
  #receive({ id, method, params, result, error }) {
    if (method === undefined) {
      if (error) this.#waiting.get(id)?.reject(new Error(error.message));
      else this.#waiting.get(id)?.resolve(result);
    } else if (id === undefined) {
      this.listeners[method]?.(params);
    } else {
      const known = method === "ping" || method === "ui/resource-teardown";
      this.send(known ? { id, result: {} } : { id, error: { code: -32601, message: "Method not found" } });
    }
  }
}

/** Every tool's JSON is in its text block, also where images leave no structured content. @param {ToolResult} result */
function body({ content = [], structuredContent }) {
  const text = content.find((block) => block.type === "text")?.text ?? "The host gave an empty result.";
  try {
    return structuredContent ?? JSON.parse(text);
  } catch {
    return { ok: false, message: text };
  }
}

/** @param {ToolResult} result @returns {Envelope} */
function envelope(result) {
  const given = body(result);
  // A flat result, such as workspace_open's, has its error code at the top.
  return { data: given, ...given, images: (result.content ?? []).filter((block) => block.type === "image") };
}

/** Resolves once the host has passed on the result of workspace_open. @returns {Promise<Host>} */
export async function connectToApp() {
  const bridge = new Bridge();
  const root = document.documentElement;
  /** @type {Record<string, any>} */
  const context = {};

  /** @param {object} changes */
  function follow(changes) {
    Object.assign(context, changes);
    if (context.theme) root.dataset.theme = context.theme;
    const font = context.styles?.variables?.["--font-sans"];
    if (font) root.style.setProperty("--sans", font);
    if (context.displayMode === "fullscreen") return;
    const room = context.containerDimensions ?? {};
    const height = room.height ?? Math.min(INLINE_HEIGHT, room.maxHeight ?? INLINE_HEIGHT);
    bridge.send({ method: "ui/notifications/size-changed", params: { height } });
  }

  /** @type {Promise<ToolResult>} */
  const opening = new Promise((resolve, reject) => {
    bridge.listeners["ui/notifications/tool-result"] = resolve;
    bridge.listeners["ui/notifications/tool-cancelled"] = () => reject(new Error("The call was cancelled."));
  });
  bridge.listeners["ui/notifications/host-context-changed"] = follow;
  const { hostCapabilities, hostContext } = await bridge.request("ui/initialize", {
    protocolVersion: PROTOCOL_VERSION,
    appInfo: { name: "toolrig Live Workspace", version: root.dataset.version },
    appCapabilities: { availableDisplayModes: ["inline", "fullscreen"] },
  });
  bridge.send({ method: "ui/notifications/initialized", params: {} });
  follow(hostContext);

  let result = await opening;
  accepted(envelope(result));
  /** @type {Output<"workspace_open">} */
  const { session_id, machine, cwd } = body(result);
  // A host that restores a conversation may have kept the result without its `_meta`.
  if (!result._meta?.["toolrig/live"]) {
    result = await bridge.request("tools/call", { name: "workspace_open", arguments: { session_id } });
  }
  const key = result._meta?.["toolrig/live"]?.key;
  if (!key) throw new Error("This host does not pass on the page's key. Run `toolrig ui` to open it in a browser.");

  /** @type {Host} */
  const host = {
    place: { sessionId: session_id, machine, cwd, tab: "", file: "" },
    key,
    async call(name, args) {
      // An action may be waiting for an approval.
      const patience = name === "live_act" ? 0 : POLL_PATIENCE_MS;
      return envelope(await bridge.request("tools/call", { name, arguments: args }, patience));
    },
  };
  if (hostCapabilities.message) {
    host.sendMessage = async (text) => {
      const reply = await bridge.request("ui/message", { role: "user", content: [{ type: "text", text }] });
      if (reply?.isError) throw new Error("The host refused the message.");
    };
  }
  if (context.availableDisplayModes?.includes("fullscreen")) {
    host.toggleFullScreen = async () => {
      const mode = context.displayMode === "fullscreen" ? "inline" : "fullscreen";
      follow({ displayMode: (await bridge.request("ui/request-display-mode", { mode })).mode });
    };
  }
  return host;
}
