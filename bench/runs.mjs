// What whole runs cost, in starts of their target, and how that grows.
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { inParallel } from "../dist/src/engine/base/wait.js";
import { Workspace } from "../dist/src/engine/project/workspace.js";
import { ADD, fixture, notes, planOf } from "../test/support/plans.js";
import { CLI, connect, cwd, medians, node, peakMemory, published, ROOT, row, timed, writePlan } from "./measure.mjs";

const FILESYSTEM = published("filesystem-2026.8.31");
const EXAMPLE = JSON.parse(readFileSync(join(ROOT, "examples/filesystem.json"), "utf8"));

const cli = async (...args) => JSON.parse(await node(CLI, ...args, "--yes", "--json"));
const bare = async (...args) => (await connect(...args)).close();
const bareStart =
  (...args) =>
  async () =>
    (await medians(3, () => timed(() => bare(...args))))[0];
const copies = (scenario, length) => Array.from({ length }, (_, at) => ({ ...scenario, name: `copy ${at}` }));

const filesystemPlan = (scenarios) =>
  writePlan(`filesystem-${scenarios}.json`, {
    target: { command: process.execPath, args: [FILESYSTEM, "{{dir}}"] },
    scenarios: copies(EXAMPLE.scenarios[0], scenarios),
  });

/** For each thing that grows: its usual amount, and a plan with that many. */
const SIZES = {
  scenarios: [3, (amount) => ({ ...planOf(notes(), ["lost-reply"]), scenarios: copies(ADD, amount) })],
  tools: [
    100,
    (amount) =>
      planOf(
        { ...notes(), args: [join(ROOT, "bench/large-state.mjs"), "{{dir}}", "0", String(amount)] },
        ["lost-reply"],
        { call: { tool: "add", arguments: { text: "{{token}}" } } },
      ),
  ],
  files: [
    100,
    (amount) => {
      const files = Object.fromEntries(Array.from({ length: amount }, (_, at) => [`pages/${at}.md`, `Page ${at}.\n`]));
      return planOf(notes(), ["lost-reply"], { ...ADD, files, observe: undefined });
    },
  ],
};

export const RUNS = {
  async faults() {
    const [one, three] = [1, 3].map(filesystemPlan);
    const { run } = await cli("run", one);
    const { store } = new Workspace({ cwd });
    const starts = [...store.trials.each(run)]
      .flatMap(({ id }) => [...store.events.each(id, ["start"])])
      .filter(({ body }) => !JSON.parse(body).reused);
    const [whole, longer, start, many] = await medians(
      3,
      ...[one, three].map((file) => () => timed(() => cli("run", file))),
      bareStart(FILESYSTEM, cwd),
      () => timed(() => inParallel(starts, availableParallelism(), () => bare(FILESYSTEM, cwd))),
    );
    row("All 16 default faults on filesystem `edit_file`, against one bare start", whole, start, "≤ 15×");
    row(`The same, against its ${starts.length} starts made bare on all cores`, whole, many, "≤ 1.25×");
    row("Each further scenario on that server, against one bare start", (longer - whole) / 2, start, "≤ 10×");
  },
  async verify() {
    const server = join(cwd, "server.mjs");
    const become = (STORE) =>
      writeFileSync(
        server,
        `process.env.STORE = "${STORE}"; process.env.DATA ??= "."; await import(${JSON.stringify(fixture("peer.mjs"))});`,
      );
    const target = { ...notes(), args: [server, "1", "stdio"] };
    for (const [fault, store, what] of [
      ["kill", "in-place", "`kill` regression"],
      ["race", "racy", "`race` regression"],
    ]) {
      become(store);
      const { findings } = await cli("run", writePlan("broken.json", planOf(target, [fault])));
      const { file } = await cli("regress", findings[0].id);
      become("atomic");
      const verify = async () => {
        const { verdict } = await cli("verify", file);
        if (verdict !== "not-reproduced") throw new Error(`${file} is ${verdict}`);
      };
      const measured = await medians(3, () => timed(verify), bareStart(...target.args));
      row(`\`verify\` of a ${what} on the fixed server, against one bare start`, ...measured, "≤ 8×");
      rmSync(join(cwd, "test"), { recursive: true });
    }
  },
  async scale() {
    for (const [what, [usual, planWith]] of Object.entries(SIZES)) {
      const runs = [10 * usual, usual].map((amount) => async (flags = []) => {
        const output = await node(...flags, CLI, "run", writePlan("scale.json", planWith(amount)), "--yes", "--json");
        if (JSON.parse(output).verdict !== "pass") throw new Error(output);
      });
      row(
        `\`lost-reply\` with ${(10 * usual).toLocaleString("en")} ${what}, against ${usual}`,
        ...(await medians(3, ...runs.map((run) => () => timed(run)))),
        "≤ 11×",
      );
      row("Its peak memory", await peakMemory(runs[0]), await peakMemory(runs[1]), "≤ 1.5×", "MiB");
    }
  },
};
