// The server's three routes, what they answer, and the token that they need.

/**
 * @typedef {{ name: string, kind: string, worktree: string, lane: string, observer: boolean,
 *   presence: "online" | "away" | "offline", away: string | null }} Actor
 * @typedef {{ symbol: string, who: string, lane: string, reason: string | null, since: number, expires: number }} Lease
 * @typedef {{ who: string, takes: boolean, since: number, lock: { symbols: string[] } }} Waiter
 * @typedef {{ who: string, worktree: string, description: string, state: string }} Intent
 * @typedef {{ name: string, side: string, op: string | null, shape: string | null }} Item
 * @typedef {{ intent: number, name: string, side: string, owner: string, who: string, verdict: string | null,
 *   text: string | null, at: number }} Review
 * @typedef {{ ticket: number, who: string, text: string, at: number }} Question
 * @typedef {{ id: number, at: number, kind: string, from: string, text: string }} Message
 * @typedef {{ title: string, me: string, now: number, stale: { message: string } | null,
 *   pictureVersion: string | null, room: Message[], actors: Actor[], locks: Lease[], queue: Waiter[],
 *   intents: Intent[], contracts: { intent: number, items: Item[] }[], reviews: Review[],
 *   questions: Question[] }} Ledger
 * @typedef {{ name: string, owner: string, subject: string | null, changedAt: number, worktreeId: string | null,
 *   files: string[], collidesWith: string[], canLand: boolean }} Lane
 * @typedef {{ code: string, severity: string, lanes: string[], path: string, symbol: string }} Collision
 * @typedef {{ lanes: Lane[], collisions: Collision[], notCompared: { lane: string, message: string }[] }} Picture
 */

/** An answer from the server that says no. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {number} status
   */
  constructor(message, status) {
    super(message);
    this.needsToken = status === 401;
  }
}

export const token = {
  get: () => sessionStorage.getItem("token"),
  /** @param {string} value */
  set: (value) => sessionStorage.setItem("token", encodeURIComponent(value.trim())),
  forget: () => sessionStorage.removeItem("token"),
};

/** @returns {Promise<Ledger>} */
export const readLedger = () => call("ledger", { signal: AbortSignal.timeout(15_000) });

/** @returns {Promise<Picture>} */
export const readPicture = () => call("picture", {});

/** @param {object | string} deed */
export const act = (deed) => call("deed", { method: "POST", body: JSON.stringify(deed) });

/**
 * @param {string} route
 * @param {RequestInit} request
 */
async function call(route, request) {
  const headers = { authorization: `Bearer ${token.get()}`, "content-type": "application/json" };
  const response = await fetch(route, { ...request, headers, cache: "no-store" }).catch(() => {
    throw new Error("the server does not answer");
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => undefined);
  throw new Refusal(body?.error?.message ?? `the server answered ${response.status}`, response.status);
}
