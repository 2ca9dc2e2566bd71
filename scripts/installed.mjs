// Installs the package in empty folders, from `npm pack` and from this repository's HEAD as a git URL,
// and tries the demo, a check, the server and the UI in each. It takes minutes where SQLite has to be compiled.
import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { follow, launchBrowser, press, seen } from "../test/support/ui.js";

const root = join(import.meta.dirname, "..");
const scratch = mkdtempSync(join(tmpdir(), "installed-"));
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

/** The demo's plan, run in the project, has a finding whose timeline shows. */
async function tryUi(command, cwd) {
  cpSync(join(cwd, "node_modules/mcp-shakedown/demo"), cwd, { recursive: true });
  const ui = spawn(command, ["ui", "--no-open"], { cwd, stdio: ["ignore", "pipe", "ignore"] });
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    await page.goto(`${String((await once(ui.stdout, "data"))[0]).trim()}#/plan?file=plan.json`);
    for (const name of ["Approve", "Run"]) await press(page, name);
    await follow(page, "duplicate-effect");
    await seen(page, "stored twice");
  } finally {
    await browser.close();
    ui.kill();
    await once(ui, "exit");
  }
}

try {
  const tarball = join(scratch, run(root, "npm", "pack", "--silent", "--pack-destination", scratch).trim());
  for (const [name, source] of Object.entries({ pack: tarball, git: `git+${pathToFileURL(root)}` })) {
    const cwd = join(scratch, name);
    mkdirSync(cwd);
    writeFileSync(join(cwd, "package.json"), "{}");
    run(cwd, "npm", "install", source);
    const command = join(cwd, "node_modules/.bin/shakedown");
    assert.equal(JSON.parse(run(cwd, command, "demo", "--json")).fix, "not-reproduced");
    const server = [process.execPath, "node_modules/mcp-shakedown/demo/server.mjs"];
    const checked = spawnSync(command, ["check", "--yes", "--json", "--fault", "lost-reply", "--", ...server], { cwd });
    assert.equal(JSON.parse(checked.stdout).findings[0].check, "duplicate-effect");
    const client = new Client({ name: "installed", version: "1" });
    await client.connect(new StdioClientTransport({ command, args: ["serve"], cwd }));
    assert.ok((await client.listTools()).tools.some((tool) => tool.name === "plan"));
    await client.close();
    await tryUi(command, cwd);
    console.log(`From ${name}, on Node ${process.version}: demo, check, serve and ui work.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
