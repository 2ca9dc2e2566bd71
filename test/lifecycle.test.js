import { setTimeout as sleep } from "node:timers/promises";
import { describe, vi } from "vitest";
import { sendSignal } from "../dist/src/engine/process/process-table.js";
import { withAlteredNode } from "./support/altered-node.js";
import { ADD, entries, notes, planOf } from "./support/plans.js";
import { alive, test } from "./support/project.js";

/** A run that stays in its first call, with a child that has left its process group. */
const stuck = (project) =>
  planOf(notes({ BUG: "slow-call,stays,leaves-child", LOG: project.path("log") }), [], ADD, {
    limits: { timeoutMs: 120_000 },
  });
const eventually = (holds) => vi.waitUntil(holds, { timeout: 120_000, interval: 50 });
const inCall = (project) => eventually(() => project.read("log").includes("add_note"));
const pidsOf = (project) => entries(project.read("log")).flatMap(({ pid, child }) => [pid, child ?? pid]);
const isClean = (project) => alive(pidsOf(project)).length === 0 && project.leftovers().length === 0;

describe.concurrent("a run's life", () => {
  test("it outlasts a call, is joined, and is stopped from another process with its evidence", async ({
    project,
    expect,
  }) => {
    const { call, run } = await project.connect({ spawned: true });
    const first = await run(stuck(project), 0);
    expect(first).toMatchObject({ status: "running", next: expect.stringContaining("raise waitMs") });
    expect(first.verdict).toBeUndefined();
    expect((await call("run", { digest: first.digest, waitMs: 0 })).run).toBe(first.run);
    await inCall(project);
    expect((await project.cli("stop", first.run, "--json")).json).toMatchObject({
      status: "stopped",
      verdict: "inconclusive",
    });
    expect(isClean(project)).toBe(true);
    const [trial] = await project.items(first.run, "trials");
    expect(JSON.stringify(await project.items(trial.id, "frames"))).toContain("add_note");
  });

  test("a folder that cannot be removed is named, and costs neither the verdict nor the exit", async ({
    project,
    expect,
  }) => {
    const refusing = `const remove = fs.rmSync;
      fs.rmSync = (path, how) => { if (how?.recursive) throw new Error("EBUSY"); remove(path, how); }`;
    const args = ["run", project.write("plan.json", planOf(notes(), [])), "--yes", "--json"];
    const { code, json } = await project.start(args, withAlteredNode(project, refusing)).ended;
    expect([code, json.status, json.verdict]).toEqual([0, "finished", "pass"]);
    expect(json.details).toEqual([expect.stringContaining(`${project.leftovers()[0]} could not be removed`)]);
  });

  test("cancelling the call stops it", async ({ project, expect }) => {
    const { call } = await project.connect();
    const { digest } = await call("plan", stuck(project));
    await call("approve", { digest });
    const cancel = new AbortController();
    const running = call("run", { digest, waitMs: 160_000 }, { signal: cancel.signal });
    await inCall(project);
    cancel.abort();
    await expect(running).rejects.toThrow();
    const [{ id }] = (await call("inspect", {})).items;
    expect((await call("inspect", { id, waitMs: 120_000 })).status).toBe("stopped");
    expect(isClean(project)).toBe(true);
  });

  test("it ends with the server's client", async ({ project, expect }) => {
    const { client, run } = await project.connect({ spawned: true });
    const started = await run(stuck(project), 0);
    await inCall(project);
    await client.close();
    await eventually(() => isClean(project));
    expect((await project.cli("inspect", started.run, "--json")).json.status).toBe("interrupted");
  });

  test("Claude Code's shutdown leaves nothing either", async ({ project, expect }) => {
    const { pid, run } = await project.connect({ spawned: true });
    const started = await run(stuck(project), 0);
    await inCall(project);
    for (const [signal, ms] of [
      ["SIGINT", 100],
      ["SIGTERM", 400],
      ["SIGKILL", 0],
    ]) {
      if (alive([pid]).length > 0) sendSignal(pid, signal);
      await sleep(ms);
    }
    await eventually(() => isClean(project));
    expect((await project.cli("inspect", started.run, "--json")).json.status).toBe("interrupted");
  });

  test.for([
    ["SIGINT", 130],
    ["SIGTERM", 143],
    ["SIGKILL", null],
  ])("after %s nothing is left, and the run reads as interrupted", async ([signal, code], { project, expect }) => {
    const { child, ended } = project.start(["run", project.write("plan.json", stuck(project)), "--yes"]);
    await inCall(project);
    const [{ id }] = (await project.cli("inspect", "--json")).json.items;
    await eventually(async () => (await project.items(id, "trials")).length > 0);
    child.kill(signal);
    expect((await ended).code).toBe(code);
    await eventually(() => isClean(project));
    const { json } = await project.cli("inspect", id, "--json");
    expect(json).toMatchObject({
      status: "interrupted",
      verdict: "inconclusive",
      items: [{ verdict: "inconclusive" }],
    });
  });
});
