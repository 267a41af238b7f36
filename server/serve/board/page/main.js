// Signs in, and keeps the page current.

import { showLocks, showReviews } from "./claims.js";
import { byId, make, moment, reason, setClock, tick } from "./dom.js";
import { showCollisions, showLanes } from "./lanes.js";
import { Refusal, act, readLedger, readPicture, token } from "./server.js";
import { showQuestions, showRoom } from "./talk.js";

/** @import { Ledger, Picture } from "./server.js" */

const LEDGER_PAUSE = 700;
/** A look at a worktree's lanes costs git work, so a rest of so many times its length follows. */
const [PICTURE_PAUSE, PICTURE_REST] = [1500, 5];
/** An observer who is not heard from goes offline, and then gets no questions. */
const HELLO_PAUSE = 60_000;

const observe = /** @type {HTMLInputElement} */ (byId("observe"));
/** @type {Ledger | undefined} */
let ledger;
/** @type {Picture | string} */
let picture = "Comparing the lanes…";
/** @type {{ version: string | null | undefined, due: number }} */
const look = { version: undefined, due: 0 };

async function refresh() {
  if (!token.get()) return askForToken();
  try {
    ledger = await readLedger();
    setClock(ledger.now);
    draw(ledger);
    tell(ledger.stale ? "Offline" : "Live", ledger.stale?.message);
    if (look.due <= Date.now() && (!ledger.pictureVersion || ledger.pictureVersion !== look.version)) {
      void refreshPicture(ledger.pictureVersion);
    }
  } catch (error) {
    if (error instanceof Refusal && error.needsToken) {
      token.forget();
      askForToken();
      return tell("", `Refused: ${error.message}.`);
    }
    const age = ledger && make("span", "", " What you see is from ", moment(ledger.now), ".");
    tell("Offline", make("span", "", `Could not read the ledger: ${reason(error)}.`, age));
  }
}

/** @param {string | null} version */
async function refreshPicture(version) {
  const started = Date.now();
  look.due = Infinity;
  try {
    [picture, look.version] = [await readPicture(), version];
  } catch (error) {
    [picture, look.version] = [`Could not compare the lanes: ${reason(error)}.`, undefined];
  }
  look.due = Date.now() + Math.max(PICTURE_PAUSE, (Date.now() - started) * PICTURE_REST);
  if (ledger) draw(ledger);
}

/** @param {Ledger} ledger */
function draw(ledger) {
  showBoard(true);
  byId("title").textContent = ledger.title;
  document.title = `${ledger.questions.length ? `(${ledger.questions.length}) ` : ""}${ledger.title} · Elbow`;
  if (!observe.disabled) observe.checked = ledger.actors.some((actor) => actor.name === ledger.me && actor.observer);
  showCollisions(picture);
  showLanes(typeof picture === "string" ? [] : picture.lanes, ledger);
  for (const section of [showQuestions, showLocks, showReviews, showRoom]) section(ledger);
}

function askForToken() {
  [ledger, picture, look.version] = [undefined, "Comparing the lanes…", undefined];
  showBoard(false);
}

/** @param {boolean} isShown */
function showBoard(isShown) {
  byId("board").hidden = byId("observing").hidden = !isShown;
  byId("sign-in").hidden = isShown;
}

/**
 * @param {"Live" | "Offline" | ""} state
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

observe.addEventListener("change", async () => {
  observe.disabled = true;
  // After a failure, the next refresh shows the box as the ledger has it.
  await act({ observe: observe.checked }).catch(() => undefined);
  observe.disabled = false;
});

addEventListener("hashchange", takeTokenFromLink);
takeTokenFromLink();
setInterval(tick, 1000);
setInterval(() => observe.checked && token.get() && act("hello").catch(() => undefined), HELLO_PAUSE);
for (;;) {
  await refresh();
  await new Promise((resolve) => setTimeout(resolve, LEDGER_PAUSE));
}
