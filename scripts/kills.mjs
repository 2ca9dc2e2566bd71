// Kills Shakedown with SIGKILL at seeded points of check, run, proxy, hook and ui. It fails if a process, a mount or a
// file is left, if the store does not open whole, or if it lacks what had been reported as stored. It needs Linux.
// Usage: npm run kills -- [--points N] [--seed N]
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { COMMANDS, KilledProject } from "../test/support/kills.js";

const { values } = parseArgs({
  options: { points: { type: "string", default: "1000" }, seed: { type: "string", default: "1" } },
});
const landed = Object.fromEntries(COMMANDS.map((command) => [command, 0]));
let [next, wrong] = [0, 0];

function tell(problems) {
  wrong += problems.length;
  for (const problem of problems) console.log(problem);
}

async function work() {
  const killed = new KilledProject();
  while (next < Number(values.points)) {
    const point = next++;
    const { command, wasKilled, problems } = await killed.killAt(Number(values.seed), point);
    landed[command] += Number(wasKilled);
    tell(problems);
    if (point % 100 === 99) console.log(`${point + 1} points.`);
  }
  tell(await killed.finish());
}

await Promise.all(Array.from({ length: Math.min(availableParallelism(), 4) }, work));
const counts = COMMANDS.map((command) => `${landed[command]} in ${command}`).join(", ");
console.log(`Of ${values.points} kills, these came before the command's end: ${counts}. Problems: ${wrong}.`);
process.exitCode = wrong === 0 ? 0 : 1;
