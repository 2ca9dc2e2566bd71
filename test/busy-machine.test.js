import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { describe } from "vitest";
import { sleep } from "../dist/src/engine/base/wait.js";
import { slowStart } from "../dist/src/engine/checks/slow-start.js";
import { lostByLoad, lostByThreads } from "../dist/src/engine/process/contention.js";
import { onceIdle } from "../dist/src/engine/process/idle.js";
import { endsInOwnTime, pausesInOwnTime } from "../dist/src/engine/process/own-time.js";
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

const hasThreadTimes = existsSync("/proc/self/schedstat");

function started(project, code) {
  const tree = new ProcessTree({ command: process.execPath, args: ["-e", code], cwd: project.root, env: {} });
  project.defer(() => tree.destroy());
  return tree;
}

test.runIf(hasThreadTimes)(
  "the pauses for a late write go on while others have the cores",
  async ({ project, expect }) => {
    const [tree] = Array.from({ length: 3 * availableParallelism() }, () => started(project, "for (;;);"));
    const taken = [];
    for (const [index, ms] of pausesInOwnTime([10, 500], tree)) {
      if (taken.push([index, ms]) > 2) break;
      await sleep(ms);
    }
    expect(taken).toEqual([
      [0, 10],
      [1, 500],
      [2, 500],
    ]);
  },
);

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
    expect(await endsInOwnTime(started(project, "for (;;);"), 300)).toBe(false);
  });

  test.runIf(hasThreadTimes)("a start that computes is not idle until it has finished", async ({ project, expect }) => {
    const work = 'for (const end = Date.now() + 1600; Date.now() < end; ); fs.writeFileSync("done", "yes");';
    const tree = started(project, `${work} setInterval(() => {}, 1e6);`);
    await new Promise((resolve) => project.defer(onceIdle(() => tree, resolve)));
    expect(project.read("done")).toBe("yes");
  });
});
