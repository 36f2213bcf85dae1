// Reading and typing into one terminal. A worker of the first release has no screen to give, only text.
/** @import { Keystroke, TerminalScreen } from "tools" */
/** @import { Api } from "./api.js" */
import { isRefusal } from "./api.js";

/** @param {Api} api @param {string} session_id */
export function terminalLink(api, session_id) {
  let watchScreen = api.watch("terminal_watch");
  const watchText = api.watch("shell_read");
  const link = {
    isPlain: false,
    /** Undefined while nothing has changed. @param {number} history @returns {Promise<TerminalScreen | undefined>} */
    async read(history) {
      try {
        if (!link.isPlain) return (await watchScreen({ session_id, history }))?.screen;
      } catch (error) {
        if (!isRefusal(error, "schema_mismatch", "invalid_argument")) throw error;
        link.isPlain = true;
      }
      const text = await watchText({ session_id, lines: history });
      if (!text) return undefined;
      const lines = text.output.split("\n");
      const cursor = { cursor_line: lines.length - 1, cursor_column: 0, cursor_shown: false };
      return { ...text, ...cursor, lines, earlier: Number(text.truncated), columns: 0, rows: 0 };
    },
    /**
     * @param {Keystroke[]} input
     * @param {{columns?: number, rows?: number, history: number}} view
     * @returns {Promise<TerminalScreen | undefined>}
     */
    async type(input, view) {
      if (!link.isPlain) {
        try {
          return (await api.act("terminal_type", { session_id, input, ...view }, { wakes: false })).result;
        } finally {
          // The last screen that was read may not be the one that is shown, so the next read must give one.
          watchScreen = api.watch("terminal_watch");
        }
      }
      for (const { kind, value } of input) {
        const typed = kind === "key" ? { input_text: "", keys: [value] } : { input_text: value };
        await api.act("shell_send", { session_id, ...typed, enter: false, logical_session_id: null });
      }
      return undefined;
    },
  };
  return link;
}
