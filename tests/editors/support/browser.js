// A page in the machine's own Chromium.

import { chromium } from "playwright-core";
import { run } from "./sandbox.js";

export async function openPage(sandbox, options) {
  const browser = await chromium.launch({
    executablePath: process.env.ELBOW_CHROMIUM ?? run("which", ["chromium"]).trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
  });
  sandbox.onClose(() => browser.close());
  const page = await browser.newPage(options);
  page.setDefaultTimeout(60_000);
  return page;
}
