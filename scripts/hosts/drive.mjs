// One host's part of `npm run hosts`, inside the network namespace. Arguments: the host, its program, a folder to work in.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CLI } from "../runs.mjs";
import { HOSTS } from "./list.mjs";
import { scriptedModel } from "./model.mjs";

const ROOT = join(import.meta.dirname, "../..");
const LIMIT_MS = 300_000;
const [name, program, folder] = process.argv.slice(2);
const host = HOSTS.find((one) => one.name === name);
const [project, home] = [join(folder, "project"), join(folder, "home")];
const model = await scriptedModel();
const env = { PATH: process.env.PATH, HOME: home, ...host.env(model.url) };

function write(files) {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), typeof content === "string" ? content : JSON.stringify(content, null, 2));
  }
}

const run = (command, args) =>
  new Promise((resolve) => {
    const options = { cwd: project, env, timeout: LIMIT_MS };
    execFile(command, args, options, (error, stdout, stderr) => resolve({ error, stdout, stderr })).stdin.end();
  });

const shakedown = async (...args) => JSON.parse((await run(process.execPath, [CLI, ...args, "--json"])).stdout);

async function converse(script, args = host.args) {
  model.script = script;
  const { error, stdout, stderr } = await run(program, args);
  assert(
    !error && model.results.length === script.length,
    `The host stopped early:\n${stdout}${stderr}${model.results.join("\n")}`,
  );
}

async function step(what, work) {
  await work();
  console.log(`ok  ${what}`);
}

mkdirSync(home, { recursive: true });
write({
  ...host.files(model.url, project),
  "project/shakedown.json": { version: 1, sourceOfTruth: ["spec.yaml"] },
  "project/spec.yaml": "titles: required\n",
});
for (const file of ["serve-tools.mjs", "tracker.mjs"])
  copyFileSync(join(ROOT, "test/fixtures", file), join(project, file));
copyFileSync(join(ROOT, "test/fixtures/captured-notes.mjs"), join(project, "notes.mjs"));

let failure;
await step("its hooks capture a failed MCP call, a failed command and an edit", async () => {
  assert.equal((await shakedown("connect", name, "--write")).changed, true);
  await converse([
    host.write(join(project, "todo.txt"), "read the notes\n"),
    host.mcp("add_note", { title: "" }),
    host.mcp("notes.initials", {}),
    host.shell("cksum spec.yaml no-such-file"),
    host.shell("echo 'titles: optional' > spec.yaml"),
  ]);
  const { items } = await shakedown("inspect", name);
  const outcomes = items.map(({ type, outcome }) => `${type} ${outcome}`);
  assert.deepEqual(
    outcomes,
    ["edit ok", "mcp ok", "mcp error", "command error", "command ok"],
    model.results.join("\n"),
  );
  failure = items[2];
  assert.match(failure.answer, /undefined/);
  assert.equal(items[3].exitCode, 1);
  assert.match((await shakedown("inspect", name, "--view", "edits")).items[0].diff, /^\+read the notes$/m);
});

await step("the review leads with the specification that a shell changed after the failure", async () => {
  const [first] = (await shakedown("review")).sourceOfTruth;
  assert.deepEqual([first.file, first.insteadOfCode], ["spec.yaml", true]);
});

await step("the regression made from the call reproduces, and verifies the fix", async () => {
  const { verdict, file, error } = await shakedown("regress", failure.id, "--yes", "--env", "NOTES={{dir}}/notes.json");
  assert.equal(verdict, "reproduced", error);
  write({
    "project/notes.mjs": readFileSync(join(project, "notes.mjs"), "utf8").replace("title[0]", "title.slice(0, 1)"),
  });
  assert.equal((await shakedown("verify", file, "--yes")).verdict, "not-reproduced");
});

await step("a call that the proxy saw too is joined to its recording", async () => {
  assert((await shakedown("wrap", "my-notes", "--write")).backup);
  await converse([host.mcp("notes.initials", {})]);
  const [{ proxied }] = (await shakedown("inspect", name)).items;
  assert.equal((await shakedown("inspect", proxied)).tool, "notes.initials");
  assert.equal((await shakedown("connect", name, "--undo")).connected, false);
});

if (name === "claude-code") {
  await step("claude plugin validate --strict passes", async () => {
    for (const path of [join(ROOT, "plugin"), ROOT]) {
      const { error, stdout, stderr } = await run(program, ["plugin", "validate", "--strict", path]);
      assert(!error, `${stdout}${stderr}`);
    }
  });

  await step("the plugin's hooks capture a call, and its server shows it", async () => {
    const own = "mcp__plugin_shakedown_shakedown";
    const inspect = { name: `${own}__inspect`, input: { id: name, view: "failed" } };
    const args = ["-p", "go", "--plugin-dir", join(ROOT, "plugin"), "--allowedTools", `Bash,${own}`];
    await converse([host.shell("ls no-such-file"), inspect], args);
    assert.match(model.results[1], /no-such-file/);
  });

  await step("it drives check through our MCP server to a finding, in three calls", async () => {
    // With no person there, Claude Code cancels the question that approve asks.
    write({
      "ours.json": { mcpServers: { shakedown: { command: "node", args: [CLI, "serve", "--approval", "client"] } } },
    });
    const target = { command: "node", args: ["tracker.mjs"], env: { BUG: "race" } };
    const withDigest =
      (tool, more) =>
      ([planned]) => ({
        name: `mcp__shakedown__${tool}`,
        input: { digest: /[0-9a-f]{64}/.exec(planned)?.[0], ...more },
      });
    await converse(
      [
        { name: "mcp__shakedown__plan", input: { target, scenarios: "auto", faults: ["race"] } },
        withDigest("approve"),
        withDigest("run", { waitMs: 150_000 }),
      ],
      [
        "-p",
        "go",
        "--mcp-config",
        join(folder, "ours.json"),
        "--strict-mcp-config",
        "--allowedTools",
        "mcp__shakedown",
      ],
    );
    assert.match(model.results[2], /lost-write/);
  });
}
