import { dirname } from "node:path";
import { describe, expect } from "vitest";
import { narrow } from "../../dist/src/engine/jobs/bisect/search.js";
import { test } from "../support/project.js";
import { approved, baseline, commit, FLAKY, git, stateOf } from "./support.js";

describe.concurrent("bisect", () => {
  test("follows first parents, builds each revision, and leaves the work tree alone", async ({ project }) => {
    const good = commit(project, "Start", { ".gitignore": "out.sh\n", "source.sh": "true" });
    git(project, "checkout", "-qb", "side");
    commit(project, "Plant the bug", { "source.sh": FLAKY });
    git(project, "checkout", "-q", "main");
    commit(project, "Unrelated", { a: "1" });
    git(project, "merge", "-q", "--no-ff", "-m", "Merge side", "side");
    const merge = git(project, "rev-parse", "HEAD");
    commit(project, "Later", { a: "2", "out.sh": FLAKY });
    project.write("a", "uncommitted");
    project.write("build.sh", "cp source.sh out.sh");
    const [id, before] = [await baseline(project, "out.sh"), stateOf(project)];

    const unbuilt = await approved(project, "bisect", id, "--good", good);
    expect(unbuilt).toMatchObject({ code: 3, reason: expect.stringContaining("cannot be tested") });
    const result = await approved(
      project,
      "bisect",
      id,
      "--good",
      good,
      "--build",
      "sh build.sh",
      "--copy",
      "build.sh",
    );
    expect(result).toMatchObject({ code: 0, firstBad: merge, subject: "Merge side" });
    expect(stateOf(project)).toEqual(before);
  });

  test("refuses a path that leads into the work tree from the home folder", async ({ project }) => {
    const good = commit(project, "Start");
    commit(project, "Later");
    project.env.HOME = dirname(project.root);
    const planned = (path) => {
      const regression = { format: "shakedown-regression", version: 1, check: "crash", fault: "garbage" };
      const id = project.write("one.json", { ...regression, target: { command: "node", args: [path] } });
      return project.cli("plan", project.write("plan.json", { bisect: { id, good } }));
    };
    for (const home of ["~", "$HOME", "${HOME}", "${userHome}"])
      expect((await planned(`${home}/project/server.js`)).stderr, home).toContain("names the real work tree");
    expect((await planned("~/project-tools/server.js")).code).toBe(0);
  });
});

test("the search is right for every culprit and every set of skips in a short history", async () => {
  const last = 7;
  for (let culprit = 1; culprit <= last; culprit++) {
    for (let skips = 0; skips < 2 ** last; skips += 2) {
      const standing = (at) => ((skips >> at) & 1 ? "skipped" : at < culprit ? "good" : "bad");
      const all = Array.from({ length: last + 1 }, (_, at) => standing(at));
      const ends = await narrow(
        last,
        async (at) => standing(at),
        () => false,
      );
      expect(ends).toEqual({ good: all.lastIndexOf("good"), bad: all.indexOf("bad") });
    }
  }
});
