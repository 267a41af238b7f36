// Who is in which lane.

import { byId, count, make, moment, show, who } from "./dom.js";

/** @import { Actor, Intent, Lane, Ledger } from "./server.js" */

/** More would not be read. What is left out is counted. */
const [LANES_SHOWN, FILES_SHOWN] = [100, 4];

/**
 * @param {Lane[]} lanes
 * @param {Ledger} ledger
 */
export function showLanes(lanes, ledger) {
  const present = ledger.actors.filter((actor) => actor.presence !== "offline");
  const laneless = present.filter((actor) => !lanes.some((lane) => lane.worktreeId === actor.worktree));
  const quiet = [...new Map(laneless.map((actor) => [actor.worktree, actor.lane]))];
  const rows = [...lanes, ...quiet.map(([worktreeId, name]) => ({ worktreeId, name }))]
    .map((lane) => ({
      lane,
      actors: present.filter((actor) => actor.worktree === lane.worktreeId).map(essentials),
      intents: ledger.intents.filter((intent) => intent.worktree === lane.worktreeId),
    }))
    .filter(({ lane, actors, intents }) => actors.length + intents.length + ("files" in lane ? lane.files.length : 0));
  // Those at work first, and then by name, so that rows do not trade places with every save.
  const rank = (/** @type {(typeof rows)[0]} */ { lane, actors }) =>
    Number(!actors.length) * 2 + Number(!("files" in lane && lane.files.length));
  rows.sort((a, b) => rank(a) - rank(b) || a.lane.name.localeCompare(b.lane.name));
  const more = rows.length > LANES_SHOWN ? [`and ${count(rows.length - LANES_SHOWN, "more lane")}`] : [];
  show(byId("lanes"), [...rows.slice(0, LANES_SHOWN), ...more], (row) =>
    typeof row === "string" ? make("li", "faint", row) : laneRow(row),
  );
}

/** @param {Actor} actor */
const essentials = ({ name, kind, presence, away, observer }) => ({ name, kind, presence, away, observer });

/** @param {{ lane: Lane | { name: string }, actors: ReturnType<typeof essentials>[], intents: Intent[] }} row */
function laneRow({ lane, actors, intents }) {
  const work = "files" in lane && lane.files.length ? lane : undefined;
  const people = actors.map(({ name, kind, presence, away, observer }) => {
    const roles = [kind === "agent" && kind, observer && "observer", presence === "away" && (away ?? presence)];
    return make("div", `actor ${presence}`, who(name), " ", make("bdi", "faint", roles.filter(Boolean).join(", ")));
  });
  const plans = intents.map((intent) =>
    make("p", "", make("bdi", "", intent.description), make("span", "faint", ` · ${intent.state}`)),
  );
  return make(
    "li",
    "lane-row",
    make("div", "", ...people, !people.length && make("div", "actor offline", work && who(work.owner))),
    make(
      "div",
      "",
      make("div", "line", make("bdi", "branch", lane.name), work && verdict(work), work && moment(work.changedAt)),
      ...plans,
      !plans.length && work?.subject && make("p", "", work.subject),
      work && files(work.files),
    ),
  );
}

/** @param {Lane} lane */
function verdict({ collidesWith, canLand, trialPassed }) {
  if (!collidesWith.length)
    return canLand && make("span", "tag good", trialPassed ? "can land, trial passed" : "can land");
  const others = collidesWith.length > 2 ? count(collidesWith.length, "lane") : collidesWith.join(", ");
  return make("span", "tag bad", `collides with ${others}`);
}

/** @param {string[]} paths */
function files(paths) {
  const more = paths.length > FILES_SHOWN && `and ${paths.length - FILES_SHOWN} more`;
  return make("p", "files faint", ...paths.slice(0, FILES_SHOWN).map((path) => make("code", "", path)), more);
}
