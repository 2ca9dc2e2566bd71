import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe } from "vitest";
import { HOOK_HOSTS } from "../../dist/src/engine/capture/hosts/list.js";
import { storable } from "../../dist/src/engine/capture/storable.js";
import { Redactor } from "../../dist/src/engine/secrets/redactor.js";
import { sqliteDriver } from "../../dist/store/driver.js";
import { Store } from "../../dist/store/store.js";
import { test } from "../support/project.js";
import { blocks, claude, conversations, hook, NOTES, review, spawnHook, view } from "./support.js";

const brief = (calls) => calls.map(({ server, tool, outcome }) => [server, tool, outcome].filter(Boolean).join(" "));
const STORE = ".shakedown/evidence.db";

/** Every byte that is kept in the project. */
const allKept = (project) =>
  readdirSync(project.path(".shakedown"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"))
    .join();

describe.concurrent("each host", () => {
  test("Claude Code: a refused call is no failure, and two hooks tell of one call", async ({ project, expect }) => {
    const [saved, refused] = [claude.mcp("add_note", { title: "a" }, { duration_ms: 1500 }), claude.mcp("wipe", {})];
    await hook(project, "claude-code", claude.prompt(), claude.before(saved), saved, saved, claude.before(refused), [
      claude.mcp("add_note", {}, { error: "title is missing" }),
      claude.mcp("quit", {}, { error: "Connection closed" }),
      claude.failing("npm test", "1 test failed"),
      claude.edit(project.path("src/a.js"), "one", "two"),
      claude.stop(),
    ]);
    expect(brief(await view(project, "claude-code", "calls"))).toEqual([
      ...["my-notes add_note ok", "my-notes wipe not-run", "my-notes add_note error", "my-notes quit lost"],
      ...["Bash error", "Edit ok"],
    ]);
    expect((await view(project, "claude-code", "failed")).at(-1)).toMatchObject({
      exitCode: 1,
      answer: "1 test failed",
    });
    expect(await view(project, "claude-code", "slow")).toMatchObject([{ n: 1, ms: 1500 }]);
    expect(await view(project, "claude-code", "edits")).toMatchObject([{ file: "src/a.js", diff: "@@\n-one\n+two" }]);
    expect(await conversations(project)).toMatchObject([{ agent: "claude-code", turns: 1, calls: 6, failed: 3 }]);
  });

  test("Codex: a failure is read from the transcript, and without one is unknown", async ({ project, expect }) => {
    const common = { turn_id: "t1", transcript_path: project.path("rollout.jsonl") };
    const announced = (id, tool_name, tool_input) => ({
      ...common,
      hook_event_name: "PreToolUse",
      tool_use_id: id,
      tool_name,
      tool_input,
    });
    const line = (item) =>
      JSON.stringify({ type: "event_msg", payload: { type: "item_completed", turn_id: "t1", item } });
    const mcp = { type: "McpToolCall", server: "my-notes", tool: "notes.initials", arguments: {}, status: "failed" };
    const shell = announced("c3", "Bash", { command: "npm test" });
    await hook(project, "codex", claude.prompt("go", common), [
      announced("c1", "mcp__my_notes__notes_initials", {}),
      announced("c2", "mcp__my_notes__quit", {}),
      shell,
      { ...shell, hook_event_name: "PostToolUse", tool_response: "1 test failed" },
    ]);
    expect(brief(await view(project, "codex", "calls"))).toEqual([
      "my_notes notes_initials unknown",
      "my_notes quit unknown",
      "Bash unknown",
    ]);
    const items = [
      { ...mcp, id: "c1", result: { content: blocks("No initials."), isError: true } },
      {
        ...mcp,
        id: "c2",
        tool: "quit",
        error: { message: "tool call error: failed\n\nCaused by:\n    Transport closed" },
      },
      { type: "CommandExecution", id: "c3", exit_code: 2, status: "failed", cwd: `file://${project.root}/sub` },
    ];
    project.write("rollout.jsonl", ["not JSON", ...items.map(line)].join("\n"));
    await hook(project, "codex", claude.stop(common), claude.stop(common));
    expect(await view(project, "codex", "calls")).toMatchObject([
      { server: "my-notes", tool: "notes.initials", outcome: "error", answer: "No initials." },
      { outcome: "lost", answer: "Transport closed" },
      { outcome: "error", exitCode: 2, input: "npm test", answer: "1 test failed" },
    ]);
    project.write("sub/package.json", {});
    expect((await project.cli("repeat", "--from", "codex")).stderr).toMatch(/\bsub\b/);
  });

  test("Gemini CLI: calls are paired with no id, and an exit code is read from the end", async ({
    project,
    expect,
  }) => {
    const pair = (call, tool_response) => [
      { hook_event_name: "BeforeTool", ...call },
      { hook_event_name: "AfterTool", ...call, tool_response },
    ];
    const add = {
      tool_name: "mcp_my-notes_add_note",
      tool_input: {},
      mcp_context: { server_name: "my-notes", tool_name: "add_note" },
    };
    const answer = [{ functionResponse: { response: { content: blocks("It is full."), isError: true } } }];
    const shell = (output) =>
      pair(
        { tool_name: "run_shell_command", tool_input: { command: "make" } },
        { llmContent: `<untrusted_context>\nOutput: ${output}\nProcess Group PGID: 7\n</untrusted_context>` },
      );
    await hook(
      project,
      "gemini",
      pair(add, { llmContent: [{ text: "Saved." }] }),
      pair(add, { error: { message: `MCP tool failed with response: ${JSON.stringify(answer)}` } }),
    );
    await hook(project, "gemini", shell("no rule\nExit Code: 2"), shell("Exit Code: 3\nwas expected"));
    expect((await view(project, "gemini", "calls")).map(({ outcome, answer }) => `${outcome}: ${answer}`)).toEqual([
      ...["ok: Saved.", "error: It is full.", "error: no rule", "ok: Exit Code: 3\nwas expected"],
    ]);
  });

  test("Cursor: JSON in text is read, two hooks are one call, and no address is kept", async ({ project, expect }) => {
    const common = {
      conversation_id: "c",
      cursor_version: "3",
      user_email: "someone@example.test",
      workspace_roots: [project.root],
    };
    const call = { ...common, generation_id: "g1", tool_input: '{"title":"a"}' };
    const result = JSON.stringify({ content: blocks("It is full."), isError: true });
    await hook(project, "cursor", [
      {
        ...call,
        hook_event_name: "afterMCPExecution",
        tool_name: "add_note",
        mcp_server_name: "my-notes",
        result_json: result,
      },
      {
        ...call,
        hook_event_name: "postToolUse",
        tool_name: "MCP:add_note",
        tool_use_id: "1",
        tool_output: "It is full.",
      },
      {
        ...call,
        hook_event_name: "postToolUseFailure",
        tool_name: "Shell",
        tool_use_id: "2",
        failure_type: "permission_denied",
      },
      { ...common, generation_id: "g1", hook_event_name: "stop" },
    ]);
    // Cursor runs Claude Code's hooks too.
    await hook(project, "claude-code", {
      ...common,
      generation_id: "g2",
      hook_event_name: "afterFileEdit",
      file_path: project.path("a.js"),
      edits: [],
    });
    expect(brief(await view(project, "cursor", "calls"))).toEqual([
      "my-notes add_note error",
      "Shell not-run",
      "Write ok",
    ]);
    expect(await conversations(project)).toMatchObject([{ agent: "cursor", turns: 2 }]);
    expect(allKept(project)).not.toContain("someone@");
  });

  test("any value in any field of a payload is read", ({ expect }) => {
    const events = [
      "PreToolUse",
      "PostToolUse",
      "PostToolUseFailure",
      "AfterTool",
      "postToolUse",
      "afterFileEdit",
      "Stop",
    ];
    const tools = ["Bash", "Edit", "mcp__a__b", "apply_patch", "run_shell_command", "replace", "Shell", "MCP:x"];
    const inner = fc.dictionary(
      fc.constantFrom(
        "command",
        "file_path",
        "edits",
        "content",
        "structuredPatch",
        "error",
        "llmContent",
        "server_name",
        "toString",
      ),
      fc.jsonValue(),
    );
    const any = fc.oneof(fc.jsonValue(), inner);
    const fields = {
      tool_input: any,
      tool_response: any,
      tool_output: any,
      error: any,
      mcp_context: any,
      tool_use_id: any,
    };
    const payload = fc.record({
      hook_event_name: fc.constantFrom(...events),
      tool_name: fc.constantFrom(...tools),
      ...fields,
    });
    const isStorable = (given) => {
      for (const report of HOOK_HOSTS.flatMap((host) => host.read(given)))
        expect(storable(report, new Redactor()).kind).toBe(report.kind);
    };
    fc.assert(fc.property(payload, isStorable), { seed: 15, numRuns: 300 });
  });
});

describe.concurrent("hook", () => {
  test.for([
    ["no input", ["claude-code"], ""],
    ["bytes that are no JSON", ["claude-code"], Buffer.from([0xff, 0, 0x7b])],
    ["an unknown host and flag", ["nobody", "--later"], claude.failing("x")],
    ["a project that is gone", ["claude-code", "--cwd", "/no/such/folder"], claude.failing("x")],
    ["a store below a file", ["claude-code", "--store=/dev/null/evidence.db"], claude.failing("x")],
  ])("prints nothing and exits 0 with %s", async ([, words, input], { project, expect }) => {
    expect(await spawnHook(project, words, input)).toMatchObject({ code: 0, stdout: "" });
  });

  test("keeps what it captures while the store is locked or damaged", async ({ project, expect }) => {
    const store = new Store(project.path(STORE));
    const sqlite = new (sqliteDriver())(store.path).exec("BEGIN IMMEDIATE");
    for (const payload of [claude.failing("one"), claude.stop()])
      expect(await spawnHook(project, ["claude-code"], { session_id: "s1", ...payload })).toMatchObject({
        code: 0,
        stdout: "",
        stderr: "",
      });
    sqlite.close();
    store.close();
    const whole = readFileSync(store.path);
    writeFileSync(store.path, "no database at all, but a text of some length");
    await hook(project, "claude-code", claude.failing("two"), claude.stop());
    expect((await project.cli("status", "--json")).json).toMatchObject({
      store: { waiting: 4 },
      problems: [expect.stringContaining("damaged")],
    });
    writeFileSync(store.path, whole);
    expect((await view(project, "claude-code", "failed")).map(({ input }) => input)).toEqual(["one", "two"]);
  });

  test("loses nothing and doubles nothing in parallel", async ({ project, expect }) => {
    const payloads = Array.from({ length: 12 }, (_, at) =>
      at % 4 === 3 ? claude.stop() : claude.failing(`try ${at}`),
    );
    await Promise.all(payloads.map((payload) => spawnHook(project, ["claude-code"], payload)));
    const { json } = await project.cli("inspect", "claude-code", "--view", "events", "--json");
    expect(json).toMatchObject({ chain: "intact", calls: 9 });
    expect(json.items).toHaveLength(13);
  });

  test("stores an entry once, though its file outlived the process that stored it", async ({ project, expect }) => {
    await hook(project, "gemini", { hook_event_name: "AfterTool", tool_name: "glob" });
    const [name] = readdirSync(project.path(`${STORE}-inbox`));
    const entry = project.read(`${STORE}-inbox/${name}`);
    expect(statSync(project.path(`${STORE}-inbox/${name}`)).mode & 0o077).toBe(0);
    await conversations(project);
    project.write(`${STORE}-inbox/${name}`, entry);
    expect(await conversations(project)).toMatchObject([{ calls: 1 }]);
    expect(readdirSync(project.path(`${STORE}-inbox`))).toEqual([]);
  });

  test("cuts a large output and a huge payload, and will not send a cut input again", async ({ project, expect }) => {
    const huge = { session_id: "s1", ...claude.failing("cat big", `first\n${"x ".repeat(9 << 20)}`), duration_ms: 7 };
    expect((await spawnHook(project, ["claude-code"], huge)).stderr).toBe("");
    await hook(
      project,
      "claude-code",
      claude.failing("make", `${"y ".repeat(50_000)}\nlast`),
      claude.mcp("add_note", { title: "z".repeat(300_000) }),
    );
    const calls = await view(project, "claude-code", "calls");
    expect(calls).toMatchObject([
      { input: "cat big", outcome: "error", ms: 7 },
      { answer: expect.stringMatching(/last$/) },
      {},
    ]);
    expect(allKept(project).length).toBeLessThan(600_000);
    expect((await project.cli("plan", "--from", calls[2].id)).stderr).toContain("was cut");
  });

  test("writes no secret and no prompt anywhere", async ({ project, expect }) => {
    const [inherited, inConfig, inFile, typed, edited, halved] = ["Qm7", "Zx4", "Kp2", "Vb9", "Hn5", "Td3"].map(
      (start) => `${start}w8Lr2Yc6Fj0Ns4Ge1Ua`,
    );
    project.env.DEPLOY_TOKEN = inherited;
    project.env.OTHER_TOKEN = halved;
    project.write(".mcp.json", { mcpServers: { "my-notes": { ...NOTES, env: { SERVICE_KEY: inConfig } } } });
    project.write(".env", `DB_PASSWORD=${inFile}\n`);
    await hook(project, "claude-code", claude.prompt("my private plans"), [
      claude.mcp("log_in", { note: inherited }, { error: `The service did not take ${inConfig}.` }),
      claude.failing(`curl -H 'Authorization: Bearer ${typed}' localhost`, `${inFile} is wrong`),
      claude.edit(project.path(".env.local"), "", `PLAIN=${edited}`),
      ...[16_376, 24_566].map((before) => claude.failing("env", `${" ".repeat(before)}${halved}${" ".repeat(60_000)}`)),
    ]);
    const waiting = allKept(project);
    await hook(project, "claude-code", claude.stop());
    await project.cli("review");
    const hidden = [inherited, inConfig, inFile, typed, edited, halved.slice(0, 8), "private plans", "dear user"];
    expect(hidden.filter((text) => `${waiting}${allKept(project)}`.includes(text))).toEqual([]);
    expect((await view(project, "claude-code", "failed"))[0].answer).toContain("[redacted:SERVICE_KEY]");

    await hook(project, "claude-code --prompts", claude.prompt(`use ${inherited}`));
    expect((await review(project)).conversations[0].turns[1].prompt).toBe("use [redacted:DEPLOY_TOKEN]");
  });

  test("finds the project from a folder inside it", async ({ project, expect }) => {
    project.write(".codex/hooks.json", {});
    mkdirSync(project.path("src/deep"), { recursive: true });
    await spawnHook(
      project,
      ["codex"],
      { ...claude.shell("ls"), cwd: project.path("src/deep") },
      { cwd: project.path("src/deep") },
    );
    expect(await conversations(project)).toHaveLength(1);
    expect(existsSync(project.path("src/deep/.shakedown"))).toBe(false);
  });

  test("an altered conversation is shown as that, and not used", async ({ project, expect }) => {
    await hook(project, "claude-code", claude.failing("make"), claude.stop());
    chmodSync(project.path(STORE), 0o600);
    new (sqliteDriver())(project.path(STORE)).exec("UPDATE events SET body = replace(body, 'make', 'rm x')").close();
    expect((await project.cli("inspect", "claude-code", "--json")).json).toMatchObject({
      chain: "altered",
      alteredAt: 2,
    });
    expect((await project.cli("repeat", "--from", "claude-code", "--yes")).stderr).toContain("was altered");
  });

  test("forget --here deletes this project's conversations, those still waiting too, and no other's", async ({
    project,
    expect,
  }) => {
    project.env.SHAKEDOWN_STORE = join(project.home, "shared.db");
    await hook(project, "claude-code", claude.failing("here"));
    await hook(project, `claude-code --cwd ${project.tmp}`, claude.failing("there"));
    expect((await project.cli("forget", "--here", "--json")).json.removed).toHaveLength(1);
    expect(await conversations(project)).toMatchObject([{ project: project.tmp }]);
    expect(readFileSync(project.env.SHAKEDOWN_STORE, "latin1")).not.toContain('"here"');
  });
});
