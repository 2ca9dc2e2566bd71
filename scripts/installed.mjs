// Installs the package in empty folders, from `npm pack` and from this repository's HEAD as a git URL,
// and tries the demo and the server in each. It takes minutes where SQLite has to be compiled.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const root = join(import.meta.dirname, "..");
const scratch = mkdtempSync(join(tmpdir(), "installed-"));
const run = (cwd, command, ...args) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

try {
  const tarball = join(scratch, run(root, "npm", "pack", "--silent", "--pack-destination", scratch).trim());
  for (const [name, source] of Object.entries({ pack: tarball, git: `git+${pathToFileURL(root)}` })) {
    const cwd = join(scratch, name);
    mkdirSync(cwd);
    writeFileSync(join(cwd, "package.json"), "{}");
    run(cwd, "npm", "install", source);
    const command = join(cwd, "node_modules/.bin/shakedown");
    assert.equal(JSON.parse(run(cwd, command, "demo", "--json")).fix, "not-reproduced");
    const client = new Client({ name: "installed", version: "1" });
    await client.connect(new StdioClientTransport({ command, args: ["serve"], cwd }));
    assert.ok((await client.listTools()).tools.some((tool) => tool.name === "plan"));
    await client.close();
    console.log(`From ${name}: demo and serve work.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
