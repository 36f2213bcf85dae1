// The page at /ui: plain requests, with the owner's login in a header.
/** @import { Envelope, Host, Question } from "./types.d.ts" */
import { placeInAddress, remember } from "./address.js";
import { accepted } from "./api.js";
import { fill, h } from "./dom.js";
import { reason } from "./format.js";
import { askForSecret } from "./login.js";
import { emptyState } from "./widgets.js";

const STORED = "toolrig.login";
const WHY_LOGGED_OUT = "toolrig.why-logged-out";
const LOGIN_ENDED = "Your login has ended: it expired, the owner's secret was changed, or the server was restarted.";
const RECONNECT_MS = 1000;
const LOGOUT_PATIENCE_MS = 3000;

let isLoggedOut = false;
/** @type {WebSocket | undefined} */
let watching;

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
  if (response?.status === 401 && route !== "login") forget(login, isLoggedOut ? "" : LOGIN_ENDED);
  return envelope;
}

/** @param {string | null} login @param {string} why For the login form to show. */
function forget(login, why) {
  sessionStorage.setItem(WHY_LOGGED_OUT, why);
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
  watching = socket;
  socket.onmessage = (event) => listener(JSON.parse(event.data));
  socket.onclose = () => {
    listener([]);
    if (!isLoggedOut) setTimeout(() => watchQuestions(listener), RECONNECT_MS);
  };
}

/** The login is forgotten here whatever the server does, so that logging out always works. */
async function logOut() {
  isLoggedOut = true;
  const patience = new Promise((resolve) => setTimeout(resolve, LOGOUT_PATIENCE_MS));
  const told = await Promise.race([post("logout", {}).catch(() => null), patience]);
  if (told) return forget(localStorage.getItem(STORED), "");
  localStorage.removeItem(STORED);
  watching?.close();
  const about =
    "The server could not be told, but this browser has forgotten your login. Reload once the server is back.";
  fill(document.body, h("main", "centred", emptyState("leave", "Logged out", about)));
}

/** Resolves once the owner is logged in. @returns {Promise<Host>} */
export async function connectToServer() {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  let problem = sessionStorage.getItem(WHY_LOGGED_OUT) ?? "";
  sessionStorage.removeItem(WHY_LOGGED_OUT);
  if (ticket) {
    history.replaceState(null, "", location.pathname + location.search);
    await logIn({ ticket }).catch((error) => (problem = reason(error)));
  }
  if (!localStorage.getItem(STORED)) await askForSecret((secret) => logIn({ secret }), problem);
  return {
    place: placeInAddress(),
    key: "",
    call: (name, args) => post("call", { name, arguments: args }),
    owner: {
      watchQuestions,
      remember,
      logOut,
      watchAddress: (listener) => addEventListener("popstate", () => listener(placeInAddress())),
      async answer(given) {
        accepted(await post("answer", given));
      },
      async revoke(id) {
        accepted(await post("revoke", { id }));
      },
    },
  };
}
