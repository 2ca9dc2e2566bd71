// `check` with no flag but --yes, on the official servers and on sound ones.
import { dirname } from "node:path";
import { describe } from "vitest";
import { CONTAINMENTS, causesIn, check, filesIn } from "../support/check.js";
import { fixture } from "../support/plans.js";
import { published, test } from "../support/project.js";

const start = (alias, ...args) => ["--", process.execPath, published(alias), ...args];
const checksIn = ({ findings }) => findings.map(({ check, scenario }) => `${check} ${scenario}`);

describe.for(CONTAINMENTS)("check, held by %s", (how) => {
  test("finds the memory server's lost writes and its torn file", async ({ project, expect }) => {
    const real = [project.root, project.home, dirname(published("memory-2026.7.4"))];
    project.write("memory.jsonl", "");
    const before = filesIn(...real);
    const named = how === "hooks" ? ["--env", `MEMORY_FILE_PATH=${project.path("memory.jsonl")}`] : [];
    const result = await check(project, [...named, ...start("memory-2026.7.4")], how);
    expect(causesIn(result).join()).toMatch(/race|two-processes/);
    expect(causesIn(result).join()).toMatch(/kill|disk-full|signal/);
    expect(result).toMatchObject({ code: 1, errors: 2 });
    expect(filesIn(...real)).toEqual(before);
  });

  test("finds the filesystem server's lost edits", async ({ project, expect }) => {
    project.write("docs/sample.txt", "mine");
    const before = filesIn(project.root, project.home);
    const result = await check(project, start("filesystem-2026.8.31", "docs"), how);
    expect(result.findings[0]).toMatchObject({ level: "error", check: "lost-write", scenario: "edit_file" });
    expect(filesIn(project.root, project.home)).toEqual(before);
  });

  test("finds the Slack server's unflagged errors", async ({ project, expect }) => {
    const result = await check(project, start("slack-2025.4.25"), how);
    expect(checksIn(result)).toContain("unflagged-error slack_post_message");
    expect(result).toMatchObject({ code: 0, errors: 0 });
  });
});

test.for([
  ["notes.mjs", "STORE=sqlite"],
  ["ledger.mjs", "BOOK=balance"],
])("check passes the sound %s with %s", async ([name, setting], { project, expect }) => {
  const words = ["--env", setting, "--env", "DATA=./data", "--", process.execPath, fixture(name)];
  expect(await check(project, words)).toMatchObject({ code: 0, verdict: "pass", errors: 0 });
});
