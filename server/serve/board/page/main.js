// Signs in, and keeps the page current.

import { showLocks, showReviews } from "./claims.js";
import { byId, make, moment, reason, setClock, tick } from "./dom.js";
import { showCollisions, showPlan } from "./landing.js";
import { showLanes } from "./lanes.js";
import { Refusal, act, readLanes, readLedger, token } from "./server.js";
import { showInbox, showQuestions, showRoom } from "./talk.js";

/** @import { Lanes, Ledger } from "./server.js" */

const LEDGER_PAUSE = 700;
/** Comparing a worktree's lanes costs git work, so a rest of so many times its length follows. */
const [LANES_PAUSE, LANES_REST] = [1500, 5];
/** Once a comparison takes longer than this, the page says how old the last one is. */
const LANES_LATE = 10_000;
/** An observer who is not heard from goes offline, and then gets no questions. */
const HEARTBEAT_PAUSE = 60_000;

const observe = /** @type {HTMLInputElement} */ (byId("observe"));
/** @type {Ledger | undefined} */
let ledger;
/**
 * The last comparison of the lanes. `at` is by the ledger's clock, and the other times are by this one's.
 * @type {{ lanes?: Lanes, version?: string | null, at?: number, failure?: string, askedAt?: number, due?: number }}
 */
let comparison = {};

async function refresh() {
  const signedIn = token.get();
  if (!signedIn) return askForToken();
  try {
    const read = await readLedger();
    if (token.get() !== signedIn) return;
    ledger = read;
    setClock(ledger.now);
    const isCurrent = ledger.lanesVersion && ledger.lanesVersion === comparison.version;
    if (isCurrent) comparison.at = ledger.now;
    else if (!comparison.askedAt && (comparison.due ?? 0) <= Date.now()) void compare(ledger);
    draw(ledger);
    tellState(ledger);
  } catch (error) {
    if (error instanceof Refusal && error.needsToken) {
      askForToken();
      return tell("", `Refused: ${error.message}.`);
    }
    const age = ledger && make("span", "", " What you see is from ", moment(ledger.now), ".");
    tell("Offline", make("span", "", `Could not read the ledger: ${reason(error)}.`, age));
  }
}

/** @param {Ledger} ledger */
async function compare({ lanesVersion, now }) {
  // Signing out replaces `comparison`, and a late answer then goes into one that nothing shows.
  const [own, askedAt] = [comparison, Date.now()];
  own.askedAt = askedAt;
  try {
    Object.assign(own, { lanes: await readLanes(), version: lanesVersion, at: now, failure: undefined });
  } catch (error) {
    own.failure = `Could not compare the lanes: ${reason(error)}.`;
  }
  own.askedAt = undefined;
  own.due = Date.now() + Math.max(LANES_PAUSE, own.failure ? 0 : (Date.now() - askedAt) * LANES_REST);
  if (ledger) draw(ledger);
}

/** @param {Ledger} ledger */
function draw(ledger) {
  showBoard(true);
  const waiting = ledger.questions.length + ledger.inbox.messages.length;
  byId("title").textContent = ledger.title;
  document.title = `${waiting ? `(${waiting}) ` : ""}${ledger.title} · Elbow`;
  byId("calm").hidden = waiting + ledger.reviews.length > 0 || Boolean(ledger.stale);
  if (!observe.disabled) observe.checked = ledger.actors.some((actor) => actor.name === ledger.me && actor.observer);
  const { lanes, failure } = comparison;
  for (const section of [showPlan, showCollisions]) section(lanes ?? failure ?? "Comparing the lanes…");
  showLanes(lanes?.lanes ?? [], ledger);
  for (const section of [showQuestions, showInbox, showLocks, showReviews, showRoom]) section(ledger);
}

/** @param {Ledger} ledger */
function tellState({ stale }) {
  const { failure, askedAt, at } = comparison;
  const isLate = askedAt && Date.now() - askedAt > LANES_LATE;
  const delay = failure ?? (isLate ? "Comparing the lanes is taking long." : undefined);
  byId("board").classList.toggle("outdated", Boolean(delay));
  if (stale) return tell("Offline", stale.message);
  if (!delay) return tell("Live", undefined);
  const age = at !== undefined && make("span", "", " The plan and the collisions are from ", moment(at), ".");
  tell("Delayed", make("span", "", delay, age));
}

/** Also takes all that the token has shown off the page. */
function askForToken() {
  token.forget();
  [ledger, comparison] = [undefined, {}];
  for (const list of document.querySelectorAll("main ul[id], #title")) list.replaceChildren();
  document.title = "Elbow";
  showBoard(false);
}

/** @param {boolean} isShown */
function showBoard(isShown) {
  byId("board").hidden = byId("observing").hidden = byId("sign-out").hidden = !isShown;
  byId("sign-in").hidden = isShown;
}

/**
 * @param {"Live" | "Delayed" | "Offline" | ""} state
 * @param {Node | string | undefined} problem
 */
function tell(state, problem) {
  const badge = byId("state");
  if (badge.textContent !== state) Object.assign(badge, { textContent: state, className: state.toLowerCase() });
  byId("problem").replaceChildren(problem ?? "");
  byId("problem").hidden = !problem;
}

/** Takes the token out of the address, where it would be copied along with it. */
function takeTokenFromLink() {
  if (location.hash.length > 1) token.set(location.hash.slice(1));
  history.replaceState(null, "", location.pathname);
}

byId("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const input = /** @type {HTMLInputElement} */ (byId("token"));
  token.set(input.value);
  input.value = "";
});

byId("sign-out").addEventListener("click", () => {
  askForToken();
  tell("", undefined);
});

observe.addEventListener("change", async () => {
  observe.disabled = true;
  // After a failure, the next refresh shows the box as the ledger has it.
  await act({ observe: observe.checked }).catch(() => undefined);
  observe.disabled = false;
});

addEventListener("hashchange", takeTokenFromLink);
takeTokenFromLink();
setInterval(tick, 1000);
setInterval(() => observe.checked && token.get() && act("heartbeat").catch(() => undefined), HEARTBEAT_PAUSE);
for (;;) {
  await refresh();
  await new Promise((resolve) => setTimeout(resolve, LEDGER_PAUSE));
}
