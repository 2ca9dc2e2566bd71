// What is counted, and which runs of counts are leaks.
import { expect, onTestFinished, test, vi } from "vitest";
import { resourceLeak } from "../dist/src/engine/checks/resource-leak.js";
import { isStillGrowing, MIB, mayBeGarbage, memoryGrowthIn } from "../dist/src/engine/oracle/leaks.js";
import { ProcessTree } from "../dist/src/engine/process/process-tree.js";
import { usageOf } from "../dist/src/engine/process/usage.js";

/** The causes found in a thousand calls, where `held` gives the counts after so many. Calls past `works` fail. */
function leaksIn(held, { rested, works = 1000 } = {}) {
  const samples = Array.from({ length: 40 }, (_, index) => ({ calls: 25 * (index + 1), ...held(25 * (index + 1)) }));
  const events = [...samples, ...(rested ? [{ calls: 1000, after: "rest", ...rested }] : [])].map((one, index) => ({
    kind: "memory",
    seq: index + 1,
    bytes: 1,
    children: 0,
    ...one,
  }));
  const calls = Array.from({ length: 1000 }, (_, index) => ({
    role: "call",
    n: index + 1,
    attempts: [{ reply: { result: { isError: index >= works } } }],
  }));
  return resourceLeak.find({ history: { events, calls } }).map(({ cause }) => cause);
}

const descriptors = (count) => (calls) => ({ descriptors: 20 + Math.floor(count(calls)) });

test.for([
  ["one for each call", descriptors((calls) => calls)],
  ["one in a hundred calls", descriptors((calls) => calls / 100)],
  ["one in ten, beside some that come and go", descriptors((calls) => calls / 10 + (calls % 100) / 5)],
  ["all that the system allows, after which calls fail", descriptors((calls) => Math.min(calls, 236)), { works: 236 }],
  ["as many after a rest", descriptors((calls) => calls), { rested: { descriptors: 1019 } }],
])("a leak: %s", ([, held, options]) => expect(leaksIn(held, options)).toEqual(["descriptors"]));

test("leaked children are one finding, with their pipes", () => {
  expect(leaksIn((calls) => ({ children: calls / 25, descriptors: calls }))).toEqual(["children"]);
});

test.for([
  ["a pool", descriptors((calls) => Math.min(calls, 256))],
  ["a pool that is full only near the end", descriptors((calls) => Math.min(calls, 870))],
  ["a cache that fills ever more slowly", descriptors((calls) => 200 * (1 - Math.exp(-calls / 250)))],
  ["those that a collection closes now and then", descriptors((calls) => calls % 300)],
  ["one jump", descriptors((calls) => (calls > 600 ? 50 : 0))],
  ["a few", descriptors((calls) => calls / 250)],
  ["those that a timeout gives back", descriptors((calls) => calls), { rested: { descriptors: 600 } }],
])("no leak: %s", ([, held, options]) => expect(leaksIn(held, options)).toEqual([]));

/** A history of a thousand calls, where `held` gives the MiB after so many. */
const memory = (held) => ({
  events: Array.from({ length: 40 }, (_, index) => {
    const calls = 25 * (index + 1);
    return { kind: "memory", seq: index + 1, calls, bytes: held(calls) * MIB };
  }),
});

test.for([
  ["a leak", (calls) => 50 + calls / 4, { grows: true, garbage: false }],
  ["a leak beside garbage", (calls) => 50 + calls / 4 + (calls % 150) / 4, { grows: true, garbage: false }],
  ["a rise that is small beside the heap", (calls) => 500 + calls / 6, { grows: true, garbage: true }],
  [
    "garbage that each quarter happens to catch higher",
    (calls) => 200 + (calls % 225),
    { grows: false, garbage: false },
  ],
])("memory: %s", ([, held, expected]) => {
  expect({ grows: memoryGrowthIn(memory(held)) !== undefined, garbage: mayBeGarbage(memory(held)) }).toEqual(expected);
});

test("a soak does not stop early on what would be a finding", () => {
  const slowing = memory((calls) => 50 + Math.min(calls, 500) / 5 + Math.max(0, calls - 500) / 20);
  expect(memoryGrowthIn(slowing)).toBeDefined();
  expect(isStillGrowing(slowing)).toBe(true);
});

test("children that have ended and were never waited for are counted", async () => {
  const args = ["-c", "sleep 600 & sleep 600 & exec sleep 600"];
  const tree = new ProcessTree({ command: "sh", args, cwd: ".", env: process.env });
  onTestFinished(() => tree.destroy());
  const untilSleeping = (count) =>
    vi.waitUntil(
      () =>
        tree
          .members()
          .map(({ name }) => name)
          .join() === Array(count).fill("sleep").join(),
      { timeout: 120_000 },
    );
  await untilSleeping(3);
  for (const { pid } of tree.members()) if (pid !== tree.child.pid) process.kill(pid, "SIGKILL");
  await untilSleeping(1);
  expect(await usageOf(tree)).toMatchObject({ children: 2 });
});
