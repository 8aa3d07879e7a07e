// Talking to the server. Addresses are relative, so each one carries the page's token.

import { capital } from "./words.js";

export const address = (path, query) =>
  `api/${path}${query ? `?${new URLSearchParams(query)}` : ""}`;

export async function request(path, query, options) {
  const response = await fetch(address(path, query), options).catch(() => {
    throw new Error("castlist has stopped. Run castlist review again, and open its new address.");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("content-type") === "application/json";
  const { detail, stale } = isJson ? await response.json() : { detail: await response.text() };
  throw Object.assign(new Error(capital(detail)), { stale });
}

export const get = async (path, query) => (await request(path, query)).json();

export async function post(path, body = {}) {
  const headers = { "content-type": "application/json" };
  return (
    await request(path, null, { method: "POST", headers, body: JSON.stringify(body) })
  ).json();
}

export const upload = (path, file) =>
  request(path, { name: file.name }, { method: "PUT", body: file });

/** Rows and people as they are on screen. The catalog refuses a decision if one has changed. */
export const seen = (...shown) =>
  shown.flat().map(({ id, name, status, person, faces, turns }) => ({
    id,
    name,
    status,
    ...(person ? { person } : { size: faces + turns }),
  }));

/** Free a blob's address a little later: a player may only just have begun to load it. */
export const release = (url) => setTimeout(() => URL.revokeObjectURL(url), 10_000);
