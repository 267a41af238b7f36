// The board with 25 lanes and 40 locks, on a desktop and on a phone. BOARD_SHOTS names a folder for pictures.

import assert from "node:assert/strict";
import path from "node:path";
import { after, before, test } from "node:test";
import { Sandbox } from "../editors/support/sandbox.js";
import { openBoard, serve } from "./support.js";

const range = (count) => [...Array(count).keys()];
const functions = (count) =>
  range(count)
    .map((number) => `def calculate_step_${number}(order):\n    return ${number} + 0\n\n\n`)
    .join("");
const names = range(25).map((number) => `agent-${String(number).padStart(2, "0")}-improve-checkout-flow`);
const [shared, locked] = ["services/billing/invoices/calculation.py", "services/billing/limits.py"];

const sandbox = new Sandbox();
let board;

before(async () => {
  const lanes = sandbox.repository("shop", { [shared]: functions(60), [locked]: functions(40) }, names);
  const change = (lane, step) => lanes[lane].edit(shared, `return ${step} + 0`, `return ${step} * ${lane}`);
  // Seven pairs collide in one file. The first does so in 45 functions.
  for (const lane of [0, 1]) range(45).forEach((step) => change(lane, step));
  for (const lane of range(14).slice(2)) change(lane, 46 + Math.floor(lane / 2));
  lanes.forEach((lane, number) => lane.write(`notes/${number}.md`, "Notes\n"));
  for (const holder of range(8)) {
    const symbols = range(5).map((offset) => `${locked}:calculate_step_${holder * 5 + offset}`);
    lanes[14 + holder].elbow("lock", ...symbols, "--reason", "Moving the limits into the configuration");
  }
  lanes[24].elbow("observe");
  lanes[3].elbow("ask", "Should half a cent round up, or to the even cent?");
  board = await openBoard(sandbox, (await serve(sandbox, lanes[24], "board")).url);
  await board.shows("Collisions", "will-conflict");
});
after(() => sandbox.close());

for (const width of [1280, 390]) {
  test(`at ${width} pixels, the question comes first and every pair can be read with its place`, async () => {
    const { page, section } = board;
    await page.setViewportSize({ width, height: 800 });
    const top = async (name) => (await section(name).boundingBox()).y + (await page.evaluate(() => scrollY));
    const [question, plan, collisions] = await Promise.all(["Open questions", "Landing plan", "Collisions"].map(top));
    assert(question < 200 && question < plan && plan < collisions, `${question}, ${plan}, ${collisions}`);
    assert.equal(await section("Locks and queues").getByRole("button").count(), 40);

    const pairs = section("Collisions").locator("summary");
    const texts = await pairs.allTextContents();
    assert.equal(texts.length, 7);
    texts.forEach((text, pair) => {
      for (const part of [names[2 * pair], names[2 * pair + 1], `${shared}:calculate_step_`]) {
        assert(text.includes(part), `no ${part} in ${text}`);
      }
    });
    if (process.env.BOARD_SHOTS) {
      const clip = { x: 0, y: 0, width, height: 2200 };
      await page.screenshot({ path: path.join(process.env.BOARD_SHOTS, `${width}.png`), fullPage: true, clip });
    }

    await pairs.first().click();
    await section("Collisions").getByText("calculate_step_44").waitFor();
    const broken = await page.evaluate(() => {
      const boxes = [...document.querySelectorAll("main :is(.tag, .branch, .place, button)")];
      const isBroken = (it) => {
        const { right, height } = it.getBoundingClientRect();
        return right > innerWidth || height > (it.matches(".tag") ? 26 : 66);
      };
      return boxes.filter(isBroken).map((it) => it.textContent);
    });
    assert.deepEqual(broken, []);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    await pairs.first().click();
    assert.deepEqual(board.faults, []);
  });
}
