import { describe, expect, vi } from "vitest";
import { approved, baseline, commit, FLAKY, stateOf } from "../investigation/support.js";
import { alive, test } from "../support/project.js";

describe.concurrent("bisect", () => {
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
