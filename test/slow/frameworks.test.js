// The real frameworks, which `npm ci --prefix test/frameworks` installs. `.ci/run` does that.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { NOTES, review } from "../capture/support.js";
import { launch, ROOT, test } from "../support/project.js";

const FOLDER = join(ROOT, "test/frameworks");
const node = (project, args, env) =>
  launch(process.execPath, args, { cwd: project.root, env: { ...project.env, ...env } }).ended;

describe.concurrent.runIf(existsSync(join(FOLDER, "node_modules")))("frameworks", () => {
  test.for(["langgraph", "openai-agents"])(
    "%s: one line captures its calls, and a failure becomes a regression",
    async (name, { project, expect }) => {
      const { code, stderr } = await node(project, [
        join(FOLDER, `${name}.mjs`),
        join(ROOT, `dist/src/${name}.js`),
        NOTES.args[0],
      ]);
      expect(code, stderr).toBe(0);
      const { conversations, failed } = await review(project);
      expect(conversations).toMatchObject([{ agent: name, turns: [{ prompt: "Take a note." }] }]);
      expect(conversations[0].turns[0].calls).toMatchObject([
        { server: "my_notes", tool: "add_note", outcome: "ok", answer: "Saved." },
        { server: "my_notes", tool: "notes.initials", outcome: "error", answer: expect.stringContaining("undefined") },
        { type: "tool", tool: "divide", outcome: "error", answer: expect.stringMatching(/Not by zero|error occurred/) },
      ]);
      const { json } = await project.cli(
        "regress",
        failed.at(-1).id,
        "--yes",
        "--json",
        "--env",
        "NOTES={{dir}}/notes.json",
      );
      expect(json.verdict).toBe("reproduced");
    },
  );

  test.for(["langgraph", "openai-agents"])(
    "%s: a store that cannot be written does not disturb the agent",
    async (name, { project, expect }) => {
      const args = [join(FOLDER, `${name}.mjs`), join(ROOT, `dist/src/${name}.js`), NOTES.args[0]];
      const { code, stderr } = await node(project, args, { SHAKEDOWN_STORE: "/dev/null/evidence.db" });
      expect([code, stderr.match(/Shakedown captures nothing/g)?.length]).toEqual([0, 1]);
    },
  );

  test("jest records a cassette once, replays it, and records none under CI", async ({ project, expect }) => {
    project.installShakedown();
    project.write("package.json", {});
    project.write(
      "notes.test.js",
      `const { cassette } = require("mcp-shakedown/replay");
      test("adds a note", () => cassette("notes.vcr", ${JSON.stringify(NOTES)}, async ({ url }) => {
        const params = { name: "add_note", arguments: { title: "a" } };
        const reply = await fetch(url, { method: "POST", body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }) });
        expect(await reply.text()).toContain("Saved.");
      }), 170000);`,
    );
    const jest = (CI) => node(project, [join(FOLDER, "node_modules/jest/bin/jest.js"), "--transform={}"], { CI });
    expect(await jest("true")).toMatchObject({ code: 1, stderr: expect.stringContaining("CI records nothing") });
    for (const CI of ["", "true"]) {
      const { code, stderr } = await jest(CI);
      expect(code, stderr).toBe(0);
    }
    expect(project.read("notes.json")).toBe('["a"]');
  });
});
