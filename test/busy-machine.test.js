import { describe } from "vitest";
import { slowStart } from "../dist/src/engine/checks/slow-start.js";
import { lostByLoad, lostByThreads } from "../dist/src/engine/process/contention.js";
import { endsInOwnTime } from "../dist/src/engine/process/own-time.js";
import { ProcessTree } from "../dist/src/engine/process/process-tree.js";
import { found, notes, planOf } from "./support/plans.js";
import { environmentAs, macosTools, runAs } from "./support/platforms.js";
import { test } from "./support/project.js";

test.for([
  ["a sleeper", 0, 0, 0],
  ["one thread that gets a quarter of a core", 250, 750, 750],
  ["four such threads side by side", 1000, 3000, 500],
  ["eight threads that have both cores to themselves", 2000, 6000, 0],
  ["a thread that waits, works and then sleeps", 100, 300, 300],
])("of a second on two cores, what is lost by %s", ([, ranMs, waitedMs, lost], { expect }) => {
  expect(lostByThreads(1000, { ranMs, waitedMs }, 2)).toBe(lost);
});

test("without threads' times, only cores that were all in use excuse anything, and never all of it", ({ expect }) => {
  const machines = [
    [0.5, 9],
    [Number.NaN, 9],
    [0, 0],
    [0, 2.5],
    [0, 100],
  ];
  expect(machines.map((machine) => lostByLoad(1000, ...machine))).toEqual([0, 0, 500, 600, 750]);
});

test("a start is slow by its own time, against the plan's limit or 3 s", ({ expect }) => {
  const observed = (times) => {
    const history = { events: [{ kind: "ready", seq: 1, ...times }] };
    return slowStart.find({ history, controls: { once: history } })[0]?.observed;
  };
  expect(observed({ ms: 3500 })).toBe("It took 3.5 s.");
  expect(observed({ ms: 9000, busyMs: 7000 })).toBeUndefined();
  expect(observed({ ms: 9000, busyMs: 5000 })).toBe("It took 4 s, and 5 s more because the machine was busy.");
  expect(observed({ ms: 3500, limitMs: 4000 })).toBeUndefined();
});

describe.concurrent("with real processes", () => {
  test("limits.slowStartMs excuses a slow start", async ({ project, expect }) => {
    const result = await project.run({
      target: notes({ BUG: "slow-start" }),
      faults: [],
      limits: { slowStartMs: 600_000 },
    });
    expect(found(result, true)).toEqual([]);
  });

  test("a server that is slow and stays is reported where threads have no times", async ({ project, expect }) => {
    const plan = planOf(notes({ BUG: "stays" }), [], undefined, { limits: { slowStartMs: 1, exitMs: 200 } });
    const result = await runAs(project, environmentAs(project, "darwin", { ...macosTools(), lsof: "" }), plan);
    expect(found(result, true).sort()).toEqual(["error outlives-client", "warning slow-start"]);
  });

  test("the wait ends for a process that computes for ever", async ({ project, expect }) => {
    const tree = new ProcessTree({ command: process.execPath, args: ["-e", "for (;;);"], cwd: project.root, env: {} });
    project.defer(() => tree.destroy());
    expect(await endsInOwnTime(tree, 300)).toBe(false);
  });
});
