// Runs each crash and race bug among the fixtures, and its repaired twin, 20 times. It fails where a bug is missed once,
// or a twin does not pass once.
// Usage: npm run repeatable -- [--busy] [--runs N] [--width N] [NAME...]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { inParallel } from "../dist/src/engine/base/wait.js";
import { BROKEN_BOOKS } from "../test/support/broken-books.js";
import { BROKEN } from "../test/support/broken-servers.js";
import { found } from "../test/support/plans.js";
import { SHOPS } from "../test/support/shop.js";
import { loadAllCores, runPlan } from "./runs.mjs";

const { values, positionals } = parseArgs({
  options: {
    busy: { type: "boolean" },
    runs: { type: "string", default: "20" },
    width: { type: "string", default: "1" },
  },
  allowPositionals: true,
});
const runs = Number(values.runs);
const unload = values.busy ? loadAllCores() : () => {};

async function timesRight(name, plan, isRight) {
  let right = 0;
  await inParallel(Array(runs).keys(), Number(values.width), async () => {
    const cwd = mkdtempSync(join(tmpdir(), "repeatable-"));
    const result = await runPlan(plan, cwd);
    if (isRight(result)) {
      right++;
      rmSync(cwd, { recursive: true });
    } else
      console.log(
        `${name}, in ${cwd}: ${result.verdict} ${result.reason ?? ""}`,
        found(result),
        result.findings.map(({ observed }) => observed),
      );
  });
  if (right < runs) process.exitCode = 1;
  return `${right} of ${runs}`;
}

const CRASH_OR_RACE = / (kill|signal|cancel|stdin-close|pipes-close|race|two-processes|two-sessions)$/;
const bugs = [...SHOPS, ...BROKEN, ...BROKEN_BOOKS].filter(({ finding }) => CRASH_OR_RACE.test(finding));

const twins = new Map();
for (const { name, finding, words = "", broken, twin } of bugs) {
  if (positionals.length > 0 && !positionals.some((part) => name.includes(part))) continue;
  const shows = (result) =>
    found(result).includes(finding) && JSON.stringify(result.findings).includes(JSON.stringify(words).slice(1, -1));
  const caught = await timesRight(name, broken, shows);
  const key = JSON.stringify(twin);
  if (!twins.has(key))
    twins.set(
      key,
      await timesRight(`${name}, repaired`, twin, (result) => result.verdict === "pass" && found(result).length === 0),
    );
  console.log(`${name}: found ${caught}; its twin passed ${twins.get(key)}`);
}
unload();
