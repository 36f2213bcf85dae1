// The page at /ui: plain requests, with the owner's login in a header.
/** @import { Envelope, Host, Place, Question } from "./types.d.ts" */
import { accepted } from "./api.js";
import { reason } from "./format.js";
import { askForSecret } from "./login.js";

const STORED = "toolrig.login";
const RECONNECT_MS = 1000;

/** @param {string} route @param {object} body @returns {Promise<Envelope>} */
async function post(route, body) {
  const login = localStorage.getItem(STORED);
  const response = await fetch(`${location.pathname}/${route}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${login}` },
    body: JSON.stringify(body),
  }).catch(() => null);
  const envelope = await response?.json().catch(() => null);
  if (typeof envelope?.ok !== "boolean") throw new Error("The server cannot be reached.");
  if (response?.status === 401 && route !== "login") forget(login);
  return envelope;
}

/** @param {string | null} login */
function forget(login) {
  // Another tab may have logged in again already.
  if (localStorage.getItem(STORED) === login) localStorage.removeItem(STORED);
  location.reload();
}

/** @param {{secret: string} | {ticket: string}} proof */
async function logIn(proof) {
  localStorage.setItem(STORED, accepted(await post("login", proof)).data.login);
}

/** While this socket is open, calls wait for the owner's answers. @param {(pending: Question[]) => void} listener */
function watchQuestions(listener) {
  const url = `${location.origin.replace("http", "ws")}${location.pathname}/questions`;
  const socket = new WebSocket(url, ["toolrig", localStorage.getItem(STORED) ?? "none"]);
  socket.onmessage = (event) => listener(JSON.parse(event.data));
  socket.onclose = () => {
    listener([]);
    setTimeout(() => watchQuestions(listener), RECONNECT_MS);
  };
}

/** @param {Place} place */
function remember({ sessionId, machine, cwd }) {
  const query = new URLSearchParams();
  if (sessionId) query.set("session", sessionId);
  if (machine !== "local") query.set("machine", machine);
  if (cwd !== ".") query.set("cwd", cwd);
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
}

/** Resolves once the owner is logged in. @returns {Promise<Host>} */
export async function connectToServer() {
  const query = new URLSearchParams(location.search);
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  let problem = "";
  if (ticket) {
    history.replaceState(null, "", location.pathname + location.search);
    await logIn({ ticket }).catch((error) => (problem = reason(error)));
  }
  if (!localStorage.getItem(STORED)) await askForSecret((secret) => logIn({ secret }), problem);
  return {
    place: { sessionId: query.get("session"), machine: query.get("machine") ?? "local", cwd: query.get("cwd") ?? "." },
    key: "",
    call: (name, args) => post("call", { name, arguments: args }),
    owner: {
      watchQuestions,
      remember,
      async answer(given) {
        accepted(await post("answer", given));
      },
      async revoke(id) {
        accepted(await post("revoke", { id }));
      },
      async logOut() {
        accepted(await post("logout", {}));
        forget(localStorage.getItem(STORED));
      },
    },
  };
}
