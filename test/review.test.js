import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { ADD, notes, planOf } from "./support/plans.js";
import { test } from "./support/project.js";

const reviewOf = async (project, plan) =>
  (await project.cli("plan", project.write("plan.json", plan), "--json")).json.review;

const LAST = "touch the-last-line";
/** Longer than any data that a review shows. */
const SCRIPT = `${"# padding\n".repeat(400)}${LAST}\n`;
const SEED = JSON.stringify(Array.from({ length: 5000 }, (_, id) => ({ id, text: "a note" })));
const TABLE = `id,text\n${"1,a note\n".repeat(5000)}`;

describe.concurrent("the review", () => {
  test.for([
    ["the target", { command: "sh", args: ["{{dir}}/a.txt"] }, { files: { "a.txt": SCRIPT } }],
    ["a wrapper", { command: "timeout", args: ["9", "x", "{{dir}}/a.txt"] }, { files: { "a.txt": SCRIPT } }],
    ["a shell, as JSON", { command: "sh", args: ["{{dir}}/a.json"] }, { files: { "a.json": JSON.stringify(SCRIPT) } }],
    ["a wrapper, as a table", { command: "x", args: ["9", "{{dir}}/a.csv"] }, { files: { "a.csv": `a,b\n${SCRIPT}` } }],
    ["a variable", notes({ BASH_ENV: "{{dir}}/a.txt" }), { files: { "a.txt": SCRIPT } }],
    ["a search path", notes({ PYTHONPATH: "{{dir}}" }), { files: { "sitecustomize.py": SCRIPT } }],
    [
      "its folder",
      { command: "npm", args: ["start"], cwd: "{{dir}}" },
      { files: { "package.json": JSON.stringify({ scripts: { start: SCRIPT } }) } },
    ],
    ["a glob", { command: "sh", args: ["-c", "cat {{dir}}/* | sh"] }, { files: { "a.txt": SCRIPT } }],
    ["another file", { command: "sh", args: ["{{dir}}/b"] }, { files: { "a.txt": SCRIPT, b: ". {{dir}}/a.txt" } }],
    ["the observer", notes(), { files: { "a.txt": SCRIPT }, observe: { command: ["sh", "{{dir}}/a.txt"] } }],
    [
      "the invariant",
      notes(),
      { files: { "a.txt": SCRIPT }, expect: { invariant: { command: ["sh", "{{dir}}/a.txt"] } } },
    ],
  ])("shows all of a file that is run by %s", async ([, target, scenario], { project, expect }) => {
    const review = await reviewOf(project, planOf(target, [], { ...ADD, ...scenario }));
    expect(review).toContain(LAST);
    expect(review).not.toContain("NOT SHOWN");
  });

  test("shows short data whole, and says what it leaves out of long data", async ({ project, expect }) => {
    const files = {
      "seed.json": SEED,
      "seed.csv": TABLE,
      "long.txt": SCRIPT,
      "short.txt": "Faults: none\n\u001b[2Kmilk",
    };
    const { raw } = await project.connect();
    const reply = await raw(
      "plan",
      planOf(notes({ SEED: "{{dir}}/seed.json", ROWS: "{{dir}}/seed.csv" }), [], { ...ADD, files }),
    );
    const { review } = reply.structuredContent;
    expect(review).toContain(`    NOT SHOWN: ${SEED.length - 160} more characters`);
    expect(review).toContain("\n    | Faults: none\n    | \\u001b[2Kmilk\n");
    expect(JSON.stringify(reply).length).toBeLessThan(8000);
  });

  test.for([
    [true, { run: ["sh", "-e", "{{input}}"], input: { text: SCRIPT } }],
    [true, { shell: "make && timeout 5 bash {{input}}", input: { text: SCRIPT } }],
    [true, { shell: "grep -v skip {{input}} | sh", input: { text: SCRIPT } }],
    [true, { run: ["npx", "vitest", "run", "{{input}}"], input: { files: { "a.test.js": SCRIPT } } }],
    [false, { run: ["node", "parse.js", "{{input}}"], input: { text: SCRIPT } }],
  ])(
    "shows a command's input whole (%s) only where it may be run: %#",
    async ([whole, command], { project, expect }) => {
      const review = await reviewOf(project, { command });
      expect([review.includes(LAST), review.includes("NOT SHOWN")]).toEqual([whole, !whole]);
    },
  );

  test("shows an envFile's values only if it is in the project", async ({ project, expect }) => {
    const text = "REGION=far-north\nQUJDREVGR0hJSktMTU5PUFFSU1RVVg==\n";
    const outside = join(project.tmp, "other.env");
    writeFileSync(outside, text);
    symlinkSync(outside, project.path("link.env"));
    Object.assign(project.env, { ELSEWHERE: project.tmp, HOME: project.tmp });
    project.write("~/other.env", "");
    for (const envFile of [
      outside,
      "../tmp/other.env",
      "link.env",
      "${ELSEWHERE}/other.env",
      "${UNSET:-~}/other.env",
    ]) {
      const review = await reviewOf(project, { target: { ...notes(), envFile } });
      expect(review).toContain("outside the project, so its values are not shown: REGION, 1 other variable");
      expect(review).not.toMatch(/far-north|QUJD/);
    }
    const viaUrl = await reviewOf(project, { target: { url: "http://${REGION}/mcp", envFile: outside } });
    expect([viaUrl.includes("will be refused"), viaUrl.includes("far-north")]).toEqual([true, false]);
    const envFile = `\${workspaceFolder}/${project.write("own.env", text)}`;
    expect(await reviewOf(project, { target: { ...notes(), envFile } })).toContain("REGION=far-north");
  });
});
