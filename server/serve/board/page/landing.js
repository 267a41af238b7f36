// What stands between the lanes and the trunk: the landing plan, and the pairs of lanes that collide.

import { byId, count, disclosure, make, place, show, who } from "./dom.js";

/** @import { Lanes, Pair, Place, Step } from "./server.js" */

/** A longer list ends in a row that opens to the rest. */
const [STEPS_SHOWN, PAIRS_SHOWN] = [8, 30];

const NO_PLAN = "A team server cannot see the trunk, so it makes no plan. `elbow board` in a clone shows one.";

/** @param {Lanes | string} lanes The lanes, or why they are missing. */
export function showPlan(lanes) {
  const order = typeof lanes === "string" ? undefined : lanes.plan?.order;
  if (!order) return show(byId("plan"), [typeof lanes === "string" ? lanes : NO_PLAN], note);
  const ready = order
    .filter((step) => step.ready)
    .map(({ lane, trial, uncommitted }) => ({ lane, trial, uncommitted }));
  const later = order.map((step, index) => ({ ...step, number: index + 1 })).slice(ready.length);
  const rows = [...(ready.length ? [{ ready }] : []), ...folded(later, STEPS_SHOWN)];
  show(byId("plan"), rows, (row) => {
    if (Array.isArray(row)) return rest("more steps", "lane", row.map(stepRow));
    return "lane" in row ? stepRow(row) : readyRow(row.ready);
  });
}

/** @param {Pick<Step, "lane" | "trial" | "uncommitted">[]} steps */
function readyRow(steps) {
  const lanes = steps.map(({ lane, trial, uncommitted }) =>
    make("li", "", branch(lane), " ", trialTag(trial), uncommitted && make("span", "faint", " uncommitted")),
  );
  const title = make("div", "line", make("span", "tag good", "ready"), "These land in this order, with no rework.");
  return make("li", "", title, make("ol", "ready", ...lanes));
}

/** @param {Step & { number: number }} step */
function stepRow({ number, lane, summary, fix }) {
  const title = make("div", "line", make("span", "number", `${number}.`), branch(lane), make("bdi", "", summary));
  if (!fix.length) return make("li", "", make("div", "step", title));
  return disclosure(`step ${lane}`, [title], () =>
    fix.map((finding) => make("div", "", placeLine(finding), make("p", "faint", finding.message))),
  );
}

/** @param {string | null} trial */
function trialTag(trial) {
  if (trial === "passed") return make("span", "tag good", "trial passed");
  if (trial === "together") return make("span", "tag mild", "passed with later lanes");
  return trial && make("span", "tag warm", "failed an earlier trial");
}

/** @param {Lanes | string} lanes The lanes, or why they are missing. */
export function showCollisions(lanes) {
  if (typeof lanes === "string") return show(byId("collisions"), [lanes], note);
  const { pairs, notCompared } = lanes;
  const none = notCompared.length ? "No collision among the lanes that could be compared." : "No two lanes collide.";
  const gaps = notCompared.map(({ lane, message }) => `Not compared: ${lane} ${message}`);
  show(byId("collisions"), [...(pairs.length ? folded(pairs, PAIRS_SHOWN) : [none]), ...gaps], (row) => {
    if (Array.isArray(row)) return rest("more pairs", "pair", row.map(pairRow));
    return typeof row === "string" ? note(row) : pairRow(row);
  });
}

/** @param {Pair} pair */
function pairRow({ lanes, first, next, places }) {
  const kinds = new Map(places.map((it) => [`${it.code} ${it.severity}`, it]));
  const more = places.length > 1 && make("span", "faint", ` and ${count(places.length - 1, "more place")}`);
  const summary = [
    make(
      "div",
      "line",
      branch(lanes[0]),
      make("span", "faint", "×"),
      branch(lanes[1]),
      ...[...kinds.values()].map(tag),
    ),
    make("p", "", place(places[0].symbol), more),
  ];
  return disclosure(`pair ${lanes.join(" ")}`, summary, () => [
    make("p", "", ...(first ? [who(first), " was first. "] : []), make("bdi", "", next)),
    ...places.map(placeLine),
  ]);
}

/** @param {Place} at */
function placeLine(at) {
  const file = at.symbol.startsWith(at.path) ? "line " : `${at.path}:`;
  return make("div", "line", place(at.symbol), make("bdi", "faint", file + at.line), tag(at));
}

/** @param {Place} place */
function tag({ code, severity }) {
  const tone = code === "will-conflict" || code === "fails-together" ? "bad" : "warm";
  return make("span", `tag ${severity === "warning" || severity === "error" ? tone : "mild"}`, code);
}

/**
 * The first items, and then all others as one.
 * @template Item
 * @param {Item[]} items
 * @param {number} most
 */
const folded = (items, most) => (items.length > most + 1 ? [...items.slice(0, most), items.slice(most)] : items);

/**
 * @param {string} name
 * @param {string} noun
 * @param {Element[]} rows
 */
const rest = (name, noun, rows) =>
  disclosure(name, [count(rows.length, `more ${noun}`)], () => [make("ul", "", ...rows)]);

/** @param {string} name */
const branch = (name) => make("bdi", "branch", name);

/** @param {string} text */
const note = (text) => make("li", "faint", text);
