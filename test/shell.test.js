import fc from "fast-check";
import { expect } from "vitest";
import { runCommand } from "../dist/src/engine/process/run-command.js";
import { shellWord, throughShell } from "../dist/src/engine/process/shell.js";
import { callText } from "../dist/src/tools/reply.js";
import { notes } from "./support/plans.js";
import { CLI, launch, test } from "./support/project.js";

test.skipIf(process.platform === "win32")(
  "a shell takes a quoted word for itself, whichever quote is open",
  async () => {
    const text = fc.string({ unit: fc.constantFrom(..."ab $`\\'\"*;#~{}\n") });
    const values = fc.sample(text, { seed: 1, numRuns: 100 });
    const words = values.flatMap((value) => ["", "'", '"'].map((open) => `${open}${shellWord(value, open)}${open}`));
    const command = { ...throughShell(`printf '%s|' ${words.join(" ")}`), cwd: ".", env: {} };
    const { stdout } = await runCommand(command, { timeoutMs: 60_000, maxOutputBytes: 1024 * 1024 });
    expect(stdout).toBe(values.map((value) => `${value}|`.repeat(3)).join(""));
    expect(callText({ surface: "cli" }, "verify", { file: "my $dir/a.json" })).toBe(
      "shakedown verify 'my $dir/a.json'",
    );
  },
);

test.skipIf(process.platform === "win32").for(["my $HOME `id` it's.json", "-dashed.json"])(
  "a command that a reply suggests works as it is in a shell: %s",
  async (file, { project }) => {
    const { run } = await project.run({ target: notes(), faults: [] });
    const { next } = (await project.cli("inspect", run, "--view", "scenarios", `--out=${file}`, "--json")).json;
    const script = `shakedown() { "$0" "${CLI}" "$@"; }; ${next.split("then: ")[1]}`;
    const { stderr } = await launch("sh", ["-c", script, process.execPath], { cwd: project.root, env: project.env })
      .ended;
    expect(stderr).toContain("This plan is not approved");
  },
);

test.skipIf(process.platform === "win32")("wrap lists its choices as a shell needs them", async ({ project }) => {
  project.write(".mcp.json", { mcpServers: { "$(id) notes": notes(), other: notes() } });
  expect((await project.cli("wrap")).stderr).toContain("- shakedown wrap '$(id) notes' --config ");
});
