// What people claim: locks with those who wait for them, and contracts that await a verdict.

import { byId, entry, make, moment, place, show, who } from "./dom.js";
import { act } from "./server.js";

/** @import { Lease, Ledger } from "./server.js" */

const dialog = /** @type {HTMLDialogElement} */ (byId("force"));
/** @type {Lease | undefined} The lock that the dialog asks about. */
let doomed;

/** @param {Ledger} ledger */
export function showLocks({ locks, queue }) {
  const waits = queue.map(({ who, takes, since, lock }) => ({ who, takes, since, symbols: lock.symbols }));
  const rows = locks.map((lock) => ({
    lock,
    waits: waits.filter((wait) => wait.symbols.some((symbol) => overlap(symbol, lock.symbol))),
  }));
  const behindOthers = waits.filter((wait) => !rows.some((row) => row.waits.includes(wait)));
  show(byId("locks"), [...rows, ...behindOthers], (row) => {
    if (!("lock" in row)) return make("li", "", who(row.who), " waits in line for ", ...row.symbols.map(place));
    const { lock } = row;
    const release = Object.assign(make("button", "", "Force release"), { onclick: () => confirmRelease(lock) });
    const waiters = row.waits.map((wait) =>
      make("li", "", who(wait.who), wait.takes ? " joined the queue " : " asked to be told ", moment(wait.since)),
    );
    return make(
      "li",
      "",
      make("div", "line", place(lock.symbol), release),
      make(
        "div",
        "line",
        make("p", "", who(lock.who), lock.reason && `: ${lock.reason}`),
        moment(lock.expires, "left"),
      ),
      waiters.length > 0 && make("ol", "queue", ...waiters),
    );
  });
  // By now the symbol may be somebody else's, whose lock the observer has not looked at.
  const isDoomed = (/** @type {Lease} */ lock) => lock.symbol === doomed?.symbol && lock.since === doomed.since;
  if (!locks.some(isDoomed)) dialog.close();
}

/** @param {Lease} lock */
function confirmRelease(lock) {
  doomed = lock;
  const form = entry({ label: "Why (optional)", button: "Release", optional: true }, async (summary) => {
    await act({ release: { symbols: [lock.symbol], force: true, summary } });
    dialog.close();
  });
  const cancel = Object.assign(make("button", "", "Cancel"), { type: "button", onclick: () => dialog.close() });
  form.firstElementChild?.append(cancel);
  dialog.replaceChildren(
    Object.assign(make("h2", "", "Take this lock from ", who(lock.who), "?"), { id: "force-title" }),
    make("p", "", place(lock.symbol), " goes to the next in the queue, if there is one. The holder is told."),
    form,
  );
  dialog.showModal();
}

/**
 * Whether one of two symbols lies in the other.
 * @param {string} a
 * @param {string} b
 */
function overlap(a, b) {
  const [outer, inner] = a.length < b.length ? [a, b] : [b, a];
  return inner.startsWith(outer) && /^([.:]|$)/.test(inner.slice(outer.length));
}

/** @param {Ledger} ledger */
export function showReviews({ reviews, contracts }) {
  const rows = reviews.map((review) => {
    const items = contracts.find((contract) => contract.intent === review.intent)?.items;
    return { review, item: items?.find((item) => item.name === review.name && item.side === review.side) };
  });
  show(byId("reviews"), rows, ({ review, item }) => {
    const state = review.verdict
      ? make("span", "tag will-conflict", who(review.who), ` says ${review.verdict}`)
      : make("span", "tag stale-use", "awaits ", who(review.who));
    const deed = review.side === "relies" ? "relies on it" : `will ${item?.op ?? "change"} it`;
    return make(
      "li",
      "",
      make("div", "line", place(review.name), state, moment(review.at)),
      make("p", "", who(review.owner), ` ${deed} `, make("span", "faint", `in thread ${review.intent}`)),
      item?.shape && make("pre", "", item.shape),
      review.text && make("p", "words", review.text),
    );
  });
}
