import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { found, notes, planOf } from "./support/plans.js";
import { environmentAs, runAs } from "./support/platforms.js";
import { ROOT, test } from "./support/project.js";

test("only the seam asks which system this is", ({ expect }) => {
  const sources = readdirSync(join(ROOT, "src"), { recursive: true }).filter((name) => /\.c?ts$/.test(name));
  const asking = sources.filter((name) => readFileSync(join(ROOT, "src", name), "utf8").includes("process.platform"));
  expect(asking).toEqual([join("engine", "process", "platform.ts")]);
});

describe.concurrent("disk-full without prlimit", () => {
  test("finds a swallowed error", async ({ project, expect }) => {
    const plan = planOf(notes({ STORE: "swallowing" }), ["disk-full"]);
    expect(found(await runAs(project, environmentAs(project, "linux"), plan))).toEqual(["error lost-write disk-full"]);
  });
});
