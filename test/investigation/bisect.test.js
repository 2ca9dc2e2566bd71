import { describe, expect, vi } from "vitest";
import { narrow } from "../../dist/src/engine/jobs/bisect/search.js";
import { alive, test } from "../support/project.js";
import { approved, commit, git, stateOf } from "./support.js";

const FLAKY = '[ $(($1 % 2)) = 1 ] || { echo "bug" >&2; exit 1; }';

async function baseline(project, script = "check.sh") {
  return (await approved(project, "repeat", "--times", "4", "--stderr-contains", "bug", "--", "sh", script, "{{n}}"))
    .run;
}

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

  test("gives a range when skips hide the commit, and checks both ends", async ({ project }) => {
    const good = commit(project, "Start", { "check.sh": "true" });
    const hidden = commit(project, "Break the script", { "check.sh": "exit 7" });
    const bad = commit(project, "Mend it, with a bug", { "check.sh": FLAKY });
    commit(project, "Later");
    const id = await baseline(project);
    const result = await approved(project, "bisect", id, "--good", good);
    expect(result).toMatchObject({ code: 3, range: { good, bad, commits: [hidden, bad] } });
    expect(result.firstBad).toBeUndefined();
    expect((await approved(project, "bisect", id, "--good", bad)).reason).toContain("fails too");
    expect(await approved(project, "bisect", id, "--good", "nope")).toMatchObject({ code: 2 });
    expect(await approved(project, "bisect", id, "--good", bad, "--bad", good)).toMatchObject({ code: 2 });
  });

  test("looks harder at the last good revision, and moves on when it is bad", async ({ project }) => {
    const count = `"${project.tmp}/count"`;
    const good = commit(project, "Start", { "check.sh": "true" });
    const rare = `echo >> ${count}; [ $(($(wc -l < ${count}) % 25)) != 0 ] || { echo bug >&2; exit 1; }`;
    const firstBad = commit(project, "A rare bug", { "check.sh": rare });
    commit(project, "Make it common", { "check.sh": "echo bug >&2; exit 1" });
    const result = await approved(project, "bisect", await baseline(project), "--good", good);
    expect(result).toMatchObject({ firstBad, lastGood: good });
    expect(result.details.join(" ")).toContain("assuming a constant failure rate");
  });

  test("redirects the project's path in a script, and refuses one that it cannot", async ({ project }) => {
    const good = commit(project, "Start", { "check.sh": "true", "sub/a": "" });
    const firstBad = commit(project, "Bug", { "check.sh": "exit 1" });
    const script = ["--times", "1", "--shell", `cd "${project.root}" && sh check.sh`];
    const flags = ["--good", good, "--repeats", "1"];
    const { run } = await approved(project, "repeat", ...script);
    const built = await approved(project, "bisect", run, ...flags, "--build", "true");
    expect(built).toMatchObject({ firstBad, trials: { pass: 3, fail: 1 } });
    const unbuilt = await approved(project, "bisect", run, ...flags, "--build", "false");
    expect(unbuilt).toMatchObject({ reason: expect.stringContaining("correct the build"), trials: { skipped: 1 } });
    const below = await approved(project, "repeat", "--cwd", "sub", ...script);
    const refused = await project.cli("bisect", below.run, "--cwd", "sub", "--yes", ...flags);
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("names the real work tree") });
  });

  test.for(["SIGINT", "SIGKILL"])("leaves nothing behind after %s", async (signal, { project }) => {
    const good = commit(project, "Start", { "check.sh": `echo $$ > "${project.tmp}/pid"; exec sleep 600` });
    commit(project, "Bug", { "check.sh": FLAKY });
    const [id, before] = [await baseline(project), stateOf(project)];
    const { child, ended } = project.start(["bisect", id, "--good", good, "--yes"]);
    const patiently = { timeout: 60_000 };
    await vi.waitUntil(() => project.read("../tmp/pid"), patiently);
    child.kill(signal);
    expect((await ended).code).toBe(signal === "SIGINT" ? 130 : null);
    await vi.waitUntil(() => project.leftovers().length === 0, patiently);
    expect(alive([Number(project.read("../tmp/pid"))])).toEqual([]);
    expect(stateOf(project)).toEqual(before);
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
