// From a collision to its end, without leaving VS Code.

import assert from "node:assert/strict";
import { after, before, describe, it } from "node:test";
import { assertMergesCleanly, bothAdd, failTogether, renameOnTrunk, saved } from "./support/collisions.js";
import { eventually, Sandbox } from "./support/sandbox.js";
import { VsCode } from "./support/vscode.js";

describe("the ways out in VS Code", () => {
  const sandbox = new Sandbox();
  const [me, mara, jo] = bothAdd(sandbox);
  let vscode, page;
  const scene = (name, body) => it(name, () => vscode.withPictureOnFailure(name, body));

  before(async () => {
    vscode = await VsCode.start(sandbox, { folder: me.root });
    page = vscode.page;
    await vscode.file("cart.py").dblclick();
    await vscode.status.filter({ hasText: "1 conflict" }).waitFor();
  });
  after(() => sandbox.close());

  scene("opens their copy read-only from a finding's link", async () => {
    await vscode.goTo("def discount");
    await (await vscode.hover("will conflict")).locator("a", { hasText: "cart.py(" }).click();
    await vscode.goTo("def refund");
    await page.keyboard.type("x");
    await page
      .getByText(/read-only/)
      .first()
      .waitFor();
    await vscode.command("View: Close Editor");
  });

  scene("goes from a conflict to its preview, a message and its reply, a step aside and a clean merge", async () => {
    await vscode.goTo("def discount");
    await vscode.act("Preview the merge with mara");
    for (const label of ["mine (me)", "||||||| base", "theirs (mara)"]) {
      await page.locator(".monaco-diff-editor .view-line", { hasText: label }).first().waitFor();
    }
    await page.locator(".monaco-diff-editor .modified .view-line", { hasText: "def refund" }).first().waitFor();
    await vscode.command("View: Close Editor");

    await vscode.goTo("def discount");
    await vscode.act("Message mara about discount");
    await vscode.answer("Shall I move mine?");
    await eventually(() => assert.match(mara.inbox(), /About cart\.py:discount: Shall I move mine\?/));
    mara.elbow("say", "--to", "me", "Yes, please");
    await vscode.toast("Yes, please").getByRole("button", { name: "Write back" }).click();
    await vscode.answer("Will do");
    await eventually(() => assert.equal(me.elbow("who").unread, 0));

    await vscode.goTo("def discount");
    await vscode.act("Step aside");
    await vscode.toast("Moved discount").waitFor();
    await vscode.command("File: Save All");
    await eventually(() => assert.match(saved(me, "cart.py"), /def discount[^]*def ship\(\):\n {4}return 0\n$/));
    assertMergesCleanly(me);
  });

  scene("goes from a rename on the trunk, through the rebase, to the quick fix", async () => {
    renameOnTrunk(me, jo);
    await vscode.file("bill.py").dblclick();
    await vscode.goTo("tax.rate");
    await vscode.act("Rebase onto main");
    await eventually(() => assert.match(saved(me, "tax.py"), /def levy/));
    await vscode.goTo("tax.rate");
    await vscode.act("Replace rate with levy");
    await vscode.line("tax.levy(price)").waitFor();
  });

  scene("shows a failed trial at its line, and tries again from there", async () => {
    await vscode.command("File: Save All");
    await eventually(() => assert.match(saved(me, "bill.py"), /levy/));
    failTogether(me, jo);
    await vscode.file("notes.txt").dblclick();
    await vscode.goTo("TODO");
    await vscode.hover("together, and pass alone");
    jo.write("rule", "FIXME\n");
    await vscode.act("Try with jo");
    await vscode.toast("on main with me and jo").filter({ hasText: "Passed" }).waitFor();
  });
});
