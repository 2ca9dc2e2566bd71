// Runs every default fault on each sound fixture with 20 seeds, and fails on any error. It fails on an inconclusive run
// too, unless the kind gives that run's reason as expected.
// With --check, each distinct server is checked instead: no scenario is given, and one seed is the default.
// Usage: npm run sound -- [--busy] [--check] [--seeds N] [NAME...]
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { SOUND } from "../test/support/plans.js";
import { loadAllCores, runPlan } from "./runs.mjs";

const { values, positionals } = parseArgs({
  options: { busy: { type: "boolean" }, check: { type: "boolean" }, seeds: { type: "string" } },
  allowPositionals: true,
});
const cwd = mkdtempSync(join(tmpdir(), "sound-"));
const unload = values.busy ? loadAllCores() : () => {};

const seeds = Number(values.seeds ?? (values.check ? 1 : 20));
const kinds = Object.entries(SOUND).filter(
  ([name]) => positionals.length === 0 || positionals.some((part) => name.includes(part)),
);
const checked = new Set();

let failed = 0;
for (const [name, { plan: written, inconclusive }] of kinds) {
  const { target } = written;
  if (values.check && checked.size === checked.add(JSON.stringify(target)).size) continue;
  const plan = values.check ? { target, scenarios: "auto" } : written;
  let [trials, passed] = [0, 0];
  for (let seed = 1; seed <= seeds; seed++) {
    const result = await runPlan({ ...plan, seed }, cwd);
    trials += result.trials?.pass ?? 0;
    const isExpected = result.verdict === "inconclusive" && inconclusive?.test(result.reason);
    if (result.verdict === "pass" || isExpected) passed++;
    else console.log(`${name}, seed ${seed}: ${JSON.stringify(result, null, 2)}`);
  }
  failed += seeds - passed;
  console.log(
    `${name}: ${passed} of ${seeds} runs ${inconclusive ? "ended as expected" : "passed"}, with ${trials} passing trials`,
  );
}
unload();
if (failed === 0) rmSync(cwd, { recursive: true });
else console.log(`The evidence is in ${cwd}.`);
process.exitCode = failed === 0 ? 0 : 1;
