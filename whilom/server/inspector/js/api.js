// Calls the HTTP API. The token is kept for this tab alone, and never goes in a URL.

import { state } from "./state.js";

const TOKEN = "whilom-token";

export const setToken = (token) => sessionStorage.setItem(TOKEN, token);

export async function call(method, parameters = {}) {
  const token = sessionStorage.getItem(TOKEN);
  const response = await fetch(`v1/${method}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify(parameters),
  }).catch(() => {
    throw new Error("The server does not answer. Check that it is still running.");
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => null);
  const message = body?.error?.message ?? `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status });
}

export const callForUser = (method, parameters) => call(method, { ...parameters, user_id: state.user });

/** Makes `run(work, show, fail)`, which drops an answer if `run` was called again while it was awaited. */
export function newestOnly() {
  let newest = 0;
  return async (work, show, fail) => {
    const turn = ++newest;
    try {
      const result = await work();
      if (turn === newest) show(result);
    } catch (error) {
      if (turn === newest) fail(error);
    }
  };
}
