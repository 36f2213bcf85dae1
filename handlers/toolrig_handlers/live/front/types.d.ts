// The front end's own types. The tools' types are generated from the specs, and imported as "tools".
import type { LiveState, Tools } from "tools";
import type { Api } from "./api.js";

export type Input<Name extends keyof Tools> = Tools[Name]["input"];
export type Output<Name extends keyof Tools> = Tools[Name]["output"];

export interface Envelope {
  ok: boolean;
  message: string;
  data: any;
  images: Array<{ mimeType: string; data: string }>;
}

/** What the page is looking at. */
export interface Place {
  sessionId: string | null;
  machine: string;
  cwd: string;
  /** Empty until one is chosen. */
  tab: string;
  file: string;
}

export interface Question {
  id: string;
  kind: "approval" | "question";
  text: string;
  choices: string[];
  /** A server of the first release sends neither of these. The diff is the end of the text. */
  offers?: string[];
  diff?: string;
  tool: string;
  client: string;
  purpose: string;
}

/** What surrounds the page: an MCP host, or a plain browser. Each has only some of the optional parts. */
export interface Host {
  place: Place;
  key: string;
  call(name: keyof Tools, args: object): Promise<Envelope>;
  sendMessage?(text: string): Promise<void>;
  toggleFullScreen?(): Promise<void>;
  owner?: Owner;
}

/** What only the login at /ui can do. */
export interface Owner {
  watchQuestions(listener: (pending: Question[]) => void): void;
  /** `offer` is a place in the question's offers. */
  answer(given: { id: string; accepted: boolean; text?: string; offer?: number }): Promise<void>;
  revoke(grantId: string): Promise<void>;
  remember(place: Place): void;
  /** For the browser's Back and Forward. */
  watchAddress(listener: (place: Place) => void): void;
  logOut(): Promise<void>;
}

/** What a view is built from. Views are built anew when the place changes. */
export interface Context {
  api: Api;
  host: Host;
  place: Place;
  go(place: Place): void;
  /** Put a move within the views into the address. */
  note(moved: Partial<Place>): void;
  /** Poll now, and not after the pause. */
  wake(): void;
  /** The same, for the open view alone. */
  wakeView(): void;
}

export interface View {
  element: HTMLElement;
  /** Called with each poll's state, changed or not. */
  update?(state: LiveState): void;
  /** Called over and over while the view is shown, never twice at once. */
  refresh?(): Promise<unknown>;
  /** The pause between refreshes, if not the usual one. */
  pauseMs?(): number;
  /** Called now and then, shown or not. Gives the reason to mark its tab, if there is one. */
  attention?(): Promise<string>;
}

/** One line of the timeline or the audit log. */
export interface Entry {
  id: string;
  time: number;
  outcome: "ok" | "warned" | "failed" | "unknown" | "running" | "note";
  tool?: string;
  title: string;
  subject?: string;
  actor?: string;
  machine?: string | null;
  durationMs?: number;
  facts: Array<[string, string | null | undefined]>;
}
