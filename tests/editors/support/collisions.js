// The collisions that each editor is walked out of.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { binary } from "./sandbox.js";

const cart = "def total(items):\n    return sum(items)\n\n\ndef ship():\n    return 0\n";
const bill = "import tax\n\n\ndef bill(price):\n    return price\n";
const tax = "def rate(price):\n    return price * 0.2\n";

/** @typedef {import("./sandbox.js").Worktree} Worktree */

/**
 * Mara and I have each added a function to the end of cart.py, and she was first.
 * @param {import("./sandbox.js").Sandbox} sandbox
 * @returns {Worktree[]} My worktree, hers and a third.
 */
export function bothAdd(sandbox) {
  const lanes = sandbox.repository("shop", { "cart.py": cart, "bill.py": bill, "tax.py": tax }, ["me", "mara", "jo"]);
  lanes[1].write("cart.py", `${cart}\n\ndef refund():\n    return -1\n`);
  lanes[1].commit("Refund");
  lanes[0].write("cart.py", `${cart}\n\ndef discount():\n    return 2\n`);
  return lanes;
}

/**
 * The trunk renames `rate` to `levy`, after I have committed a call of `rate`.
 * @param {Worktree} me
 * @param {Worktree} jo
 */
export function renameOnTrunk(me, jo) {
  me.edit("bill.py", "return price", "return price + tax.rate(price)");
  me.commit("Add the tax");
  jo.edit("tax.py", "def rate", "def levy");
  jo.commit("Call it a levy");
  jo.git("-C", path.join(jo.root, "../shop"), "merge", "-q", "--ff-only", "jo");
}

/**
 * Jo adds a rule that my new file breaks. Only the saved command can tell, and a first trial has told.
 * @param {Worktree} me
 * @param {Worktree} jo
 */
export function failTogether(me, jo) {
  jo.write("rule", "TODO\n");
  me.write("notes.txt", "Prices\nTODO\n");
  const check = "test ! -e rule || test ! -e notes.txt || ! grep -Hnf rule notes.txt";
  const trial = ["try", "jo", "--save", "--", `python3 -B -c 'import cart, bill' && { ${check}; }`];
  assert.equal(spawnSync(binary, trial, me.options).status, 1);
}

/**
 * @param {Worktree} worktree
 * @param {string} file
 * @returns {string}
 */
export function saved(worktree, file) {
  return fs.readFileSync(path.join(worktree.root, file), "utf8");
}

/**
 * Throws unless git merges my saved work with mara's. It changes no branch but mine.
 * @param {Worktree} me
 */
export function assertMergesCleanly(me) {
  me.commit("Discount");
  me.git("merge-tree", "--write-tree", "me", "mara");
}
