// Runs every default fault on each sound fixture with 20 seeds, and fails on any error. It fails on an inconclusive run
// too, unless the kind gives that run's reason as expected.
// Usage: npm run sound -- [--busy] [--seeds N] [NAME...]
import { execFile, spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { SOUND } from "../test/support/plans.js";

const { values, positionals } = parseArgs({
  options: { busy: { type: "boolean" }, seeds: { type: "string", default: "20" } },
  allowPositionals: true,
});
const cli = join(import.meta.dirname, "../dist/src/cli/main.js");
const cwd = mkdtempSync(join(tmpdir(), "sound-"));
// Each spins until this script's end of its stdin closes.
const SPIN =
  "process.stdin.on('end', process.exit).resume(); (function spin() { for (let i = 0; i < 1e7; i++); setImmediate(spin); })()";
const hogs = Array.from({ length: values.busy ? availableParallelism() : 0 }, () =>
  spawn(process.execPath, ["-e", SPIN]),
);

let failed = 0;
for (const [name, { plan, inconclusive }] of Object.entries(SOUND).filter(
  ([name]) => positionals.length === 0 || positionals.some((part) => name.includes(part)),
)) {
  let [trials, passed] = [0, 0];
  for (let seed = 1; seed <= Number(values.seeds); seed++) {
    writeFileSync(join(cwd, "plan.json"), JSON.stringify({ ...plan, seed }));
    const result = await new Promise((resolve) =>
      execFile(process.execPath, [cli, "run", "plan.json", "--yes", "--json"], { cwd }, (_, stdout) =>
        resolve(JSON.parse(stdout)),
      ),
    );
    trials += result.trials?.pass ?? 0;
    const isExpected = result.verdict === "inconclusive" && inconclusive?.test(result.reason);
    if (result.verdict === "pass" || isExpected) passed++;
    else console.log(`${name}, seed ${seed}: ${JSON.stringify(result, null, 2)}`);
  }
  failed += Number(values.seeds) - passed;
  console.log(
    `${name}: ${passed} of ${values.seeds} runs ${inconclusive ? "ended as expected" : "passed"}, with ${trials} passing trials`,
  );
}
for (const hog of hogs) hog.kill();
if (failed === 0) rmSync(cwd, { recursive: true });
else console.log(`The evidence is in ${cwd}.`);
process.exitCode = failed === 0 ? 0 : 1;
