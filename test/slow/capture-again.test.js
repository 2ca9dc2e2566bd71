// A captured call is made again.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { claude, hook, NOTES, review, view } from "../capture/support.js";
import { fixture } from "../support/plans.js";
import { test } from "../support/project.js";
import { connect, shakedown } from "../traffic/support.js";

const SCRATCH = ["--env", "NOTES={{dir}}/notes.json"];
const failure = () => [
  claude.mcp("add_note", { title: "" }),
  claude.mcp("notes_initials", {}, { error: "Cannot read properties" }),
];

describe.concurrent("a captured MCP call", () => {
  test("becomes a regression that calls the server, by the true name of its tool", async ({ project, expect }) => {
    project.write("server.mjs", `await import(${JSON.stringify(NOTES.args[0])});`);
    project.write(".mcp.json", { mcpServers: { "my-notes": { command: process.execPath, args: ["server.mjs"] } } });
    await hook(
      project,
      "claude-code",
      { ...claude.mcp("x", {}), tool_name: "mcp__other__wipe", mcp_server: { name: "other" } },
      failure(),
    );
    const [{ id }] = await view(project, "claude-code", "failed");
    const { json } = await project.cli("regress", id, "--yes", "--json", ...SCRATCH);
    expect(json.verdict).toBe("reproduced");
    expect(project.read(json.file)).not.toContain("wipe");
    await project.cli("forget", "--here");
    project.write(
      "server.mjs",
      `Object.defineProperty(String.prototype, 0, { value: "?" }); ${project.read("server.mjs")}`,
    );
    expect((await project.cli("verify", json.file, "--yes", "--json")).json.verdict).toBe("not-reproduced");
    expect(project.read("notes.json")).toBe("");
  });

  async function regressed(project, ...calls) {
    project.write(
      "server.mjs",
      `process.env.MODE = "broken"; await import(${JSON.stringify(fixture("captured-tasks.mjs"))});`,
    );
    project.write(".mcp.json", { mcpServers: { "my-notes": { command: process.execPath, args: ["server.mjs"] } } });
    await hook(project, "claude-code", calls);
    const [{ id }] = await view(project, "claude-code", "failed");
    return project.cli("regress", id, "--yes", "--json", "--env", "TASKS={{dir}}/tasks.json");
  }
  const closing = () => claude.mcp("close", { ids: [41] }, { error: "MCP error: TypeError: tags is undefined" });

  test("is no regression where it fails for want of earlier data", async ({ project, expect }) => {
    expect(await regressed(project, closing())).toMatchObject({
      code: 3,
      json: { verdict: "inconclusive", reason: expect.stringContaining("tags is undefined") },
    });
    expect(existsSync(project.path("test"))).toBe(false);
  });

  test("takes the ids in a list from its setup, and is not verified by a swallowed error", async ({
    project,
    expect,
  }) => {
    const { json } = await regressed(project, claude.mcp("add", {}, { text: '{"id":41}' }), closing());
    expect(json.verdict).toBe("reproduced");
    const verify = async (mode) => {
      project.write("server.mjs", project.read("server.mjs").replace(/MODE = "\w+"/, `MODE = "${mode}"`));
      const { verdict, reason } = (await project.cli("verify", json.file, "--yes", "--json")).json;
      return [verdict, reason.includes("changed no file")];
    };
    expect(await verify("swallows")).toEqual(["inconclusive", false]);
    expect(await verify("drops")).toEqual(["not-reproduced", true]);
    expect(await verify("fixed")).toEqual(["not-reproduced", false]);
  });

  test("finds its server in the config of the host that made it", async ({ project, expect }) => {
    project.write(".mcp.json", { mcpServers: { "my-notes": { command: "the-other-hosts" } } });
    project.write(join("../home", ".codex/config.toml"), '[mcp_servers.my-notes]\ncommand = "codex-own"\n');
    const call = {
      hook_event_name: "PreToolUse",
      tool_name: "mcp__my_notes__add_note",
      tool_input: {},
      tool_use_id: "1",
    };
    await hook(project, "codex", call, { ...call, tool_name: "mcp__unheard__x", tool_use_id: "2" });
    expect((await project.cli("plan", "--from", "codex#1")).stdout).toContain("codex-own");
    expect((await project.cli("plan", "--from", "codex#2")).stderr).toMatch(
      /"unheard", which is in no config.*--config FILE/,
    );
  });

  test.for(["by the host's id", "by its arguments"])(
    "is joined to what the proxy saw, %s",
    async (how, { project, expect }) => {
      const { client, close } = await connect(project, shakedown("proxy", "--", NOTES.command, ...NOTES.args));
      for (const payload of failure()) {
        const _meta = how.includes("id") ? { "claudecode/toolUseId": payload.tool_use_id } : undefined;
        await hook(project, "claude-code", claude.before(payload));
        await client.callTool({
          name: payload.error ? "notes.initials" : "add_note",
          arguments: payload.tool_input,
          _meta,
        });
        await hook(project, "claude-code", payload);
      }
      await close();
      await hook(project, "claude-code", claude.mcp("add_note", { title: "never proxied" }));
      const calls = await view(project, "claude-code", "calls");
      expect(calls.map(({ tool, proxied }) => [tool, Boolean(proxied)])).toEqual([
        ["add_note", true],
        ["notes.initials", true],
        ["add_note", false],
      ]);
      expect((await review(project)).failed).toHaveLength(1);
      expect((await project.cli("run", "--from", calls[1].id, "--yes", ...SCRATCH)).code).toBe(1);
    },
  );

  test("is exported and replayed as any recording's", async ({ project, expect }) => {
    await hook(project, "claude-code", claude.shell("ls"), failure());
    await project.cli("export", "claude-code", "work.vcr");
    const { call, raw } = await connect(project, shakedown("replay", "work.vcr"));
    expect(await call("add_note", { title: "" })).toBe("Saved.");
    expect((await raw("notes_initials")).isError).toBe(true);
  });
});

test("a captured command is repeated in its own folder, as it was written", async ({ project, expect }) => {
  project.write("sub/marker", "");
  const command = 'X=3; [[ -f marker ]] && echo "{{n}}" && exit ${X}';
  await hook(
    project,
    "claude-code",
    claude.shell(command, { cwd: project.path("sub"), error: "Exit code 3" }),
    claude.mcp("x", {}),
  );
  const { code, json } = await project.cli("repeat", "--from", "claude-code", "--times", "2", "--yes", "--json");
  expect([code, json.rate]).toMatchObject([1, { failed: 2, of: 2 }]);
  expect(json.findings[0].summary).toContain("exits with 3");
  expect((await project.cli("repeat", "--from", "claude-code#2", "--yes")).stderr).toContain("run --from");
});
