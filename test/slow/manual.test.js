import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { follow } from "../support/manual.js";
import { ROOT, test } from "../support/project.js";

const step = (start, code) => ({ command: expect.stringContaining(start), code, lacks: [] });

test("the README's commands print what it shows", async ({ project }) => {
  project.installShakedown();
  for (const name of ["demo", "examples"]) cpSync(join(ROOT, name), project.path(name), { recursive: true });
  for (const name of ["memory-2026.8.31", "slack-2025.4.25"])
    symlinkSync(join(ROOT, "node_modules", name), project.path(`node_modules/${name}`));
  expect(await follow(project, "README.md")).toEqual([
    step("check", 1),
    step("inspect", 0),
    step("regress", 0),
    step("verify", 1),
    step("memory.json", 1),
    step("slack.json", 0),
  ]);
});

test("the tutorial leads from a bug to a passing CI", async ({ project }) => {
  project.installShakedown();
  expect(await follow(project, "docs/tutorial.md")).toEqual([
    step("cp", 0),
    step("check", 1),
    ...["inspect", "regress", "cp", "verify", "node --test", "accept", "node --test", "run"].map((one) => step(one, 0)),
  ]);
  expect(project.read("reports/junit.xml")).toContain("<testsuite");
});
