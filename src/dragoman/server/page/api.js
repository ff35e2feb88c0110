// Requests to the server that served this page.

import { dialog, el } from "./dom.js";

class ApiError extends Error {
  /** `status` is 0 where the server could not be reached. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/** Paths have no leading slash, so a proxy may add a prefix. */
export async function get(path) {
  return (await request(path)).json();
}

/** `body` is sent as JSON, unless it is a form. */
export async function post(path, body, options = {}) {
  const response = await request(path, { ...posting(body), ...options });
  return response.status === 204 ? null : response.json();
}

/** Like `fetch`, but asks for the server's key if need be, and throws an `ApiError` on failure. */
export async function request(path, options = {}) {
  const key = sessionStorage.getItem("dragoman.key");
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  let response;
  try {
    response = await fetch(path, { ...options, headers });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new ApiError("The server cannot be reached.", 0);
  }
  if (response.ok) return response;
  const body = await response.json().catch(() => ({}));
  if (response.status === 401 && (await askForKey(Boolean(key)))) return request(path, options);
  throw new ApiError(body.error ?? `The server answered ${response.status}.`, response.status);
}

/** A link may end in `#key=KEY`. That part of an address reaches no server or log. */
export function takeKeyFromAddress() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return;
  sessionStorage.setItem("dragoman.key", key);
  history.replaceState(null, "", location.pathname + location.search);
}

/** The options for `request` that post `body`. */
export function posting(body) {
  if (body instanceof FormData) return { method: "POST", body };
  const headers = { "Content-Type": "application/json" };
  return { method: "POST", body: JSON.stringify(body), headers };
}

let asking = null;

function askForKey(wasWrong) {
  const input = el("input", { type: "password", required: true, pattern: "\\s*[!-~]+\\s*" });
  asking ??= dialog(
    "This server needs a key",
    wasWrong && el("p.notice.bad", "That key was refused."),
    el("label.stack", "Key", input),
    el("div.row", el("button.primary.push", { type: "submit", value: "go" }, "Continue")),
  ).then((answer) => {
    asking = null;
    if (answer) sessionStorage.setItem("dragoman.key", input.value.trim());
    return Boolean(answer);
  });
  return asking;
}
