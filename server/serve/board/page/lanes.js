// What people did: the map of collisions, and who is in which lane.

import { byId, count, make, moment, place, show, who } from "./dom.js";

/** @import { Actor, Collision, Intent, Lane, Ledger, Picture } from "./server.js" */
/** @typedef {{ symbol: string, code: string, tone: string, lanes: string[] }} Spot */

/** A glance takes in no more. What is left out is counted. */
const [SPOTS_SHOWN, LANES_SHOWN, FILES_SHOWN] = [30, 40, 4];

/** @param {Picture | string} picture The picture, or why there is none. */
export function showCollisions(picture) {
  const shown = typeof picture === "string" ? picture : { spots: spots(picture.collisions), gaps: picture.notCompared };
  show(byId("collisions"), [shown], (shown) => {
    if (typeof shown === "string") return make("p", "empty", shown);
    const { spots, gaps } = shown;
    const none = gaps.length ? "No collision among the lanes that could be compared." : "No two lanes collide.";
    return make(
      "div",
      "",
      spots.length ? map(spots.slice(0, SPOTS_SHOWN)) : make("p", "empty", none),
      spots.length > SPOTS_SHOWN && make("p", "empty", `and ${count(spots.length - SPOTS_SHOWN, "more place")}`),
      ...gaps.map((gap) => make("p", "empty", "Not compared: ", who(gap.lane), ` ${gap.message}`)),
    );
  });
}

/**
 * One spot for each place and kind of collision, with all the lanes that meet there.
 * @param {Collision[]} collisions
 */
function spots(collisions) {
  /** @type {Map<string, Spot>} */
  const found = new Map();
  for (const { symbol, code, severity, lanes } of collisions) {
    const tone = severity === "warning" ? code : "mild";
    const key = `${code} ${tone} ${symbol}`;
    found.set(key, { symbol, code, tone, lanes: [...new Set([...(found.get(key)?.lanes ?? []), ...lanes])] });
  }
  return [...found.values()].sort((a, b) => Number(a.tone === "mild") - Number(b.tone === "mild"));
}

/**
 * Lanes run down the map, and a bar joins those that meet in a place.
 * @param {Spot[]} spots
 */
function map(spots) {
  const lanes = [...new Set(spots.flatMap((spot) => spot.lanes))];
  const heads = lanes.map((lane) => Object.assign(make("th", "lane", make("bdi", "", lane)), { scope: "col" }));
  const rows = spots.map((spot) => {
    const columns = spot.lanes.map((lane) => lanes.indexOf(lane));
    const [first, last] = [Math.min(...columns), Math.max(...columns)];
    const cells = lanes.map((lane, column) => {
      const cell = make("td", "track");
      cell.classList.toggle("from-left", first < column && column <= last);
      cell.classList.toggle("to-right", first <= column && column < last);
      if (columns.includes(column)) cell.append(Object.assign(make("i", "stop"), { role: "img", ariaLabel: lane }));
      return cell;
    });
    const label = Object.assign(make("th", "", place(spot.symbol)), { scope: "row" });
    return make("tr", spot.tone, label, make("td", "", make("span", "tag", spot.code)), ...cells);
  });
  const head = make("thead", "", make("tr", "", make("td", ""), make("td", ""), ...heads));
  return make("div", "map", make("table", "", head, make("tbody", "", ...rows)));
}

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
function verdict({ collidesWith, canLand }) {
  if (!collidesWith.length) return canLand && make("span", "tag good", "can land");
  const others = collidesWith.length > 2 ? count(collidesWith.length, "lane") : collidesWith.join(", ");
  return make("span", "tag will-conflict", `collides with ${others}`);
}

/** @param {string[]} paths */
function files(paths) {
  const more = paths.length > FILES_SHOWN && `and ${paths.length - FILES_SHOWN} more`;
  return make("p", "files faint", ...paths.slice(0, FILES_SHOWN).map((path) => make("code", "", path)), more);
}
