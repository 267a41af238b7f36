// What people claim: locks with those who wait for them, and contracts that await a verdict.

import { byId, entry, make, moment, place, show, who } from "./dom.js";
import { act } from "./server.js";

/** @import { Lock, Ledger } from "./server.js" */

const dialog = /** @type {HTMLDialogElement} */ (byId("force"));
/** @type {Lock | undefined} The lock that the dialog asks about. */
let inQuestion;

/** @param {Ledger} ledger */
export function showLocks({ locks, waitingInLine }) {
  // A lock that someone waits for is the one that may need the watcher.
  const rows = [...locks].sort((a, b) => Number(!a.waiters.length) - Number(!b.waiters.length));
  show(byId("locks"), [...waitingInLine, ...rows], (lock) => {
    if ("takes" in lock) return make("li", "", who(lock.who), " waits in line for ", ...lock.lock.symbols.map(place));
    const release = Object.assign(make("button", "", "Force release"), { onclick: () => confirmRelease(lock) });
    const waiters = lock.waiters.map((wait) =>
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
  // The dialog closes once its lock has ended. The ledger refuses a release that comes sooner than this.
  const isInQuestion = (/** @type {Lock} */ lock) =>
    lock.symbol === inQuestion?.symbol && lock.since === inQuestion.since;
  if (!locks.some(isInQuestion)) dialog.close();
}

/** @param {Lock} lock */
function confirmRelease(lock) {
  inQuestion = lock;
  const form = entry({ label: "Why (optional)", button: "Release", optional: true }, async (summary) => {
    await act({
      release: { symbols: [lock.symbol], force: true, summary, grant: { who: lock.who, since: lock.since } },
    });
    dialog.close();
  });
  const cancel = Object.assign(make("button", "", "Cancel"), { type: "button", onclick: () => dialog.close() });
  form.firstElementChild?.append(cancel);
  dialog.replaceChildren(
    Object.assign(make("h2", "", "Take this lock from ", who(lock.who), "?"), { id: "force-title" }),
    make("p", "", place(lock.symbol), " goes to the next in the queue. The holder is told, and keeps any other lock."),
    form,
  );
  dialog.showModal();
}

/** @param {Ledger} ledger */
export function showReviews({ reviews, contracts }) {
  const rows = reviews.map((review) => {
    const items = contracts.find((contract) => contract.intent === review.intent)?.items;
    return { review, item: items?.find((item) => item.name === review.name && item.side === review.side) };
  });
  show(byId("reviews"), rows, ({ review, item }) => {
    const state = review.verdict
      ? make("span", "tag bad", who(review.who), ` says ${review.verdict}`)
      : make("span", "tag warm", "awaits ", who(review.who));
    const plan = review.side === "relies" ? "relies on it" : `will ${item?.op ?? "change"} it`;
    return make(
      "li",
      "",
      make("div", "line", place(review.name), state, moment(review.at)),
      make("p", "", who(review.owner), ` ${plan} `, make("span", "faint", `in thread ${review.intent}`)),
      item?.shape && make("pre", "", item.shape),
      review.text && make("p", "words", review.text),
    );
  });
}
