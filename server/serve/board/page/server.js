// The server's three routes, what they answer, and the token that they need.

/**
 * @typedef {{ name: string, kind: string, worktree: string, lane: string, observer: boolean,
 *   presence: "online" | "away" | "offline", away: string | null }} Actor
 * @typedef {{ who: string, takes: boolean, since: number, lock: { symbols: string[] } }} Waiter
 * @typedef {{ symbol: string, who: string, lane: string, reason: string | null, since: number, expires: number,
 *   waiters: Waiter[] }} Lock
 * @typedef {{ who: string, worktree: string, description: string, state: string }} Intent
 * @typedef {{ name: string, side: string, op: string | null, shape: string | null }} Item
 * @typedef {{ intent: number, name: string, side: string, owner: string, who: string, verdict: string | null,
 *   text: string | null, at: number }} Review
 * @typedef {{ ticket: number, who: string, text: string, at: number }} Question
 * @typedef {{ id: number, at: number, kind: string, from: string, thread: number | null, text: string }} Message
 * @typedef {{ title: string, me: string, now: number, stale: { message: string } | null,
 *   lanesVersion: string | null, room: Message[], inbox: { messages: Message[], cursor: number }, actors: Actor[],
 *   locks: Lock[], waitingInLine: Waiter[], intents: Intent[], contracts: { intent: number, items: Item[] }[],
 *   reviews: Review[], questions: Question[] }} Ledger
 * @typedef {{ name: string, owner: string, subject: string | null, changedAt: number, worktreeId: string | null,
 *   files: string[], collidesWith: string[], canLand: boolean, trialPassed: boolean }} Lane
 * @typedef {{ code: string, severity: string, path: string, symbol: string, line: number }} Place
 * @typedef {{ lanes: [string, string], first: string | null, next: string, places: [Place, ...Place[]] }} Pair
 * @typedef {{ lane: string, ready: boolean, after: string[], summary: string, trial: string | null,
 *   uncommitted: boolean, fix: (Place & { message: string })[] }} Step
 * @typedef {{ lanes: Lane[], pairs: Pair[], plan: { order: Step[] } | null,
 *   notCompared: { lane: string, message: string }[] }} Lanes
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
    /** A proxy, or a ledger that is out of reach, may report a failure for an action that was applied. */
    this.isFinal = status < 500;
  }
}

export const token = {
  get: () => sessionStorage.getItem("token"),
  /** @param {string} value */
  set: (value) => sessionStorage.setItem("token", encodeURIComponent(value.trim())),
  forget: () => sessionStorage.removeItem("token"),
};

/** How long the page waits for an answer. A first comparison of many lanes is slow. */
const [TIME_LIMIT, LANES_TIME_LIMIT] = [15_000, 60_000];

/** @returns {Promise<Ledger>} */
export const readLedger = () => call("ledger", {}, TIME_LIMIT);

/** @returns {Promise<Lanes>} */
export const readLanes = () => call("lanes", {}, LANES_TIME_LIMIT);

/** @type {Map<string, string>} The ids of the actions that were sent and got no answer. */
const unanswered = new Map();

/**
 * An action whose answer was lost keeps its id when it is sent again, so that the ledger applies it once.
 * @param {object | string} action
 */
export async function act(action) {
  const key = JSON.stringify(action);
  const id = unanswered.get(key) ?? newId();
  if (typeof action === "object") unanswered.set(key, id);
  try {
    await call("action", { method: "POST", body: JSON.stringify({ id, action }) }, TIME_LIMIT);
    unanswered.delete(key);
  } catch (error) {
    if (error instanceof Refusal && error.isFinal) unanswered.delete(key);
    throw error;
  }
}

/** The ledger expects an id to start with its time, in 12 hexadecimal digits. */
const newId = () => Date.now().toString(16).padStart(12, "0") + crypto.getRandomValues(new Uint32Array(3)).join("-");

/**
 * @param {string} route
 * @param {RequestInit} request
 * @param {number} limit In milliseconds.
 */
async function call(route, request, limit) {
  const headers = { authorization: `Bearer ${token.get()}`, "content-type": "application/json" };
  const abort = new AbortController();
  setTimeout(() => abort.abort(), limit);
  const response = await fetch(route, { ...request, headers, cache: "no-store", signal: abort.signal }).catch(() => {
    throw new Error(`the server does not answer${abort.signal.aborted ? ` within ${limit / 1000} s` : ""}`);
  });
  if (response.ok) return response.json();
  const body = await response.json().catch(() => undefined);
  throw new Refusal(body?.error?.message ?? `the server answered ${response.status}`, response.status);
}
