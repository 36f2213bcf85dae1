// Typed calls to the server, through either host.
/** @import { Envelope, Host, Input, Output } from "./types.d.ts" */
import { forAPerson } from "./messages.js";

/** The server answered, and said no. Any other error means that it could not be reached. */
export class Refusal extends Error {
  /** @param {Envelope} envelope */
  constructor(envelope) {
    super(forAPerson(envelope.data?.code ?? "", envelope.message));
    /** @type {string} */
    this.code = envelope.data?.code ?? "";
    this.data = envelope.data;
  }
}

/** @param {unknown} error @param {...string} codes */
export function isRefusal(error, ...codes) {
  return error instanceof Refusal && codes.includes(error.code);
}

/** @param {Envelope} envelope */
export function accepted(envelope) {
  if (!envelope.ok) throw new Refusal(envelope);
  return envelope;
}

export class Api {
  #host;
  #machine;
  #acted;
  #digest = "";
  #clockAhead = 0;

  /** @param {Host} host @param {string} machine @param {() => void} acted Called after each action. */
  constructor(host, machine, acted) {
    this.#host = host;
    this.#machine = machine === "local" ? {} : { machine };
    this.#acted = acted;
  }

  /** The server's time, in seconds. */
  now() {
    return Date.now() / 1000 + this.#clockAhead;
  }

  /**
   * @param {Input<"live_poll">} args
   * @param {boolean} takesState Only one caller may, as each state is sent once.
   */
  async poll(args, takesState = false) {
    /** @type {Output<"live_poll">} */
    const news = (await this.#call("live_poll", { known: this.#digest, ...args })).data;
    if (takesState) this.#digest = news.digest;
    this.#clockAhead = news.now - Date.now() / 1000;
    return news;
  }

  /**
   * A function that polls one tool. It gives undefined while the result is the same as the last.
   * @template {Input<"live_peek">["tool"]} Name
   * @param {Name} tool
   * @returns {(args: Input<Name>) => Promise<Output<Name> | undefined>}
   */
  watch(tool) {
    let known = "";
    return async (args) => {
      const { data } = await this.#call("live_peek", { tool, arguments: { ...args, ...this.#machine }, known });
      known = data.digest;
      return data.result;
    };
  }

  /**
   * One read that is part of keeping a view up to date, and so no action of the person's.
   * @template {Input<"live_peek">["tool"]} Name
   * @param {Name} tool
   * @param {Input<Name>} args
   */
  async peek(tool, args) {
    return /** @type {Output<Name>} */ (await this.watch(tool)(args));
  }

  /**
   * Make a call as the person, on the chosen machine.
   * @template {Input<"live_act">["tool"]} Name
   * @param {Name} tool
   * @param {Input<Name>} args
   * @returns {Promise<{result: Output<Name>, message: string, images: Envelope["images"]}>}
   */
  async act(tool, args, { wakes = true } = {}) {
    const given = tool === "live_continue" ? args : { ...args, ...this.#machine };
    try {
      const reply = await this.#call("live_act", { tool, arguments: given });
      return { result: reply.data.result, message: reply.message, images: reply.images };
    } finally {
      if (wakes) this.#acted();
    }
  }

  /** @param {"live_poll" | "live_peek" | "live_act"} name @param {object} args */
  async #call(name, args) {
    return accepted(await this.#host.call(name, { ...args, key: this.#host.key }));
  }
}
