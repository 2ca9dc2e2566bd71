import { chmodSync, readFileSync, rmSync, statSync } from "node:fs";
import { describe, expect } from "vitest";
import { findServer } from "../../dist/src/engine/project/config/find.js";
import { Workspace } from "../../dist/src/engine/project/workspace.js";
import { wrap } from "../../dist/src/engine/proxy/wrap/wrap.js";
import { replay } from "../../dist/src/index.js";
import { test } from "../support/project.js";
import { connect, NOTES, SHOP } from "./support.js";

const URL = "http://127.0.0.1:9/mcp";
const CONFIGS = {
  "commented.jsonc": `{ // one
  "servers": {
    "local": { "command": "node", /* two */ "args": [ // three
      "s.js", ], },
    "web": {
      "type": "http", // four
      "url": "${URL}", // five
      "headers": { /* six */ "X-Team": "blue" }
    },
  },
}`,
  "joined.json": `\uFEFF{\r\n  "mcpServers": {\r\n    "local": { "command": "node s.js" },\r\n    "web": { "serverUrl": "${URL}" }\r\n  }\r\n}\r\n`,
  "wide.json": Buffer.from(`\uFEFF{"local": {"command": "serve"}, "web": {"httpUrl": "${URL}"}}`, "utf16le"),
  "nested.json": JSON.stringify({
    context_servers: { local: { command: { path: "node", args: ["s.js"] } }, web: { url: URL } },
  }),
  "listed.json": JSON.stringify({
    mcp: { local: { type: "local", command: ["node", "s.js"] }, web: { type: "remote", url: URL } },
  }),
  "config.toml": `# one\n[mcp_servers.local]\ncommand = "node" # two\nargs = [\n  "s.js", # three\n]\n\n[mcp_servers.local.env]\nA = "#"\n
[mcp_servers."web"]\nurl = "${URL}" # four\nbearer_token_env_var = "T"\n\n[mcp_servers.web.http_headers]\nX-Team = "blue" # five\n`,
};

const commentsIn = (text) => (text.match(/(?<=\/\/ |\/\* |# )\w+/g) ?? []).sort();
const entryOf = (project, config, server) => findServer(project.root, config, server).entry;

describe("wrap", () => {
  const cases = Object.keys(CONFIGS).flatMap((config) => ["local", "web"].map((server) => [config, server]));

  test.for(cases)("%s, %s: comments stay, and undo restores it", ([config, server], { project }) => {
    const workspace = new Workspace({ cwd: project.root, environment: {} });
    const change = (flags) => wrap(workspace, { config, server, ...flags });
    const bytes = () => readFileSync(project.path(config));
    project.write(config, CONFIGS[config]);
    const [original, entry, comments] = [bytes(), entryOf(project, config, server), commentsIn(project.read(config))];

    const { backup } = change({ write: true });
    expect(readFileSync(backup)).toEqual(original);
    expect(JSON.stringify(entryOf(project, config, server))).toContain('"proxy"');
    expect(commentsIn(project.read(config))).toEqual(comments);
    expect(() => change({ write: true })).toThrow("wrapped already");
    change({ undo: true });
    expect(bytes()).toEqual(original);

    // With another change in between, only the entry goes back.
    change({ write: true });
    const other = server === "web" ? "local" : "web";
    change({ write: true, server: other });
    change({ undo: true });
    expect(entryOf(project, config, server)).toEqual(entry);
    expect(JSON.stringify(entryOf(project, config, other))).toContain('"proxy"');
    expect(commentsIn(project.read(config))).toEqual(comments);
  });

  test("wrapped entries work, print no secret, and give a plan the entry's variables", async ({ project }) => {
    const served = await replay(project.write("shop.vcr", SHOP), { cwd: project.root });
    project.defer(() => served.close());
    const notes = {
      command: NOTES[0],
      args: NOTES.slice(1),
      env: { NOTES: "mine.jsonl", SERVICE_TOKEN: "s3cr3t-value-1" },
    };
    const shop = { type: "http", url: served.url, headers: { Authorization: "Bearer s3cr3t-value-2" } };
    chmodSync(project.path(project.write(".mcp.json", { mcpServers: { notes, shop } })), 0o600);
    const before = project.read(".mcp.json");
    expect((await project.cli("wrap", "shop")).stdout).toMatch(/"proxy"[\s\S]*redacted/);
    expect(project.read(".mcp.json")).toBe(before);

    for (const [server, tool, answer] of [
      ["notes", "list", "[]"],
      ["shop", "ticket", "first"],
    ]) {
      expect((await project.cli("wrap", server, "--write")).stdout).not.toContain("s3cr3t");
      const { command, args, env } = entryOf(project, ".mcp.json", server);
      const { call, close } = await connect(project, [command, ...args], { env });
      expect(await call(tool)).toBe(answer);
      await close();
    }
    expect(statSync(project.path(".mcp.json")).mode & 0o777).toBe(0o600);
    const { stdout } = await project.cli("plan", project.write("plan.json", { from: "notes#1" }));
    expect(stdout).toContain("mine.jsonl");
    expect(stdout).not.toMatch(/s3cr3t|proxy/);

    for (const number of [1, 2]) rmSync(project.path(`.mcp.json.shakedown-${number}.bak`));
    for (const server of ["notes", "shop"]) await project.cli("wrap", server, "--undo");
    expect(JSON.parse(project.read(".mcp.json"))).toEqual({ mcpServers: { notes, shop } });
  });

  test("a config that cannot be edited safely is left as it is", async ({ project }) => {
    const inline = '[mcp_servers]\nlocal = { command = "node", args = ["s.js"] }\n';
    expect(await project.cli("wrap", "--config", project.write("c.toml", inline), "--write")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("by hand"),
    });
    expect(project.read("c.toml")).toBe(inline);
  });
});
