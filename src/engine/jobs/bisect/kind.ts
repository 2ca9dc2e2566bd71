import { existsSync, realpathSync } from "node:fs";
import { canonical, sha256, stringsIn } from "../../base/json.js";
import { count, named, quote, visible } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { PLAN_VERSION } from "../../plan/schema.js";
import { Variables } from "../../plan/variables.js";
import { insideProject } from "../../project/files.js";
import type { Kind } from "../../run/planned.js";
import { findCase, isCommand, planCase, roundsOf, withRounds } from "../case.js";
import { readField } from "../command/kind.js";
import { mentionOf, readCommand, writtenIn } from "../command/spec.js";
import { bisectSchema } from "../fields.js";
import { resolvePlan } from "../plan/kind.js";
import { planOf } from "../regression/format.js";
import { historyOf } from "./history.js";

/** How often a whole search may take a bad revision for a good one. */
const MISS = 0.01;
/** A failure may have been rarer when it began than the baseline says, so the last good revision gets more rounds. */
const LEAST_CONFIRMING = 30;
const MOST_CONFIRMING = 200;
const BUILD_MS = 30 * 60_000;
/** A build that installs packages gets none of the user's: an installer could write through the links. */
const INSTALLS = /\b(npm|pnpm|yarn|bun)\b[^;&|]*\s(ci|i|install|add|update|rebuild)\b|\byarn\s*($|[;&|-])/;

const HOME = /(?:(?<![^\s=:"'])~|\$HOME|\$\{(?:HOME|userHome)\})(?=[/\\])/g;

/** A path into the work tree that was not redirected would test today's code as every revision. Packages are shared. */
function refuseWorkTree(started: unknown, repository: string, home: string): void {
  const leadsIn = (text: string): boolean =>
    text
      .replace(HOME, () => home)
      .split(mentionOf(repository))
      .slice(1)
      .some((rest) => !/^\S*[/\\]node_modules[/\\]/.test(rest));
  const found = stringsIn(started).find(leadsIn);
  if (found === undefined) return;
  throw new UserError(
    `${quote(found, 200)} names the real work tree, so no revision would be tested. Write the path from the project root, and run it again.`,
  );
}

export const bisectKind: Kind = {
  recognises: (document) => document.bisect !== undefined,
  async load(document, workspace, file) {
    const bisect = readField(document, "bisect", bisectSchema, file);
    const { id, good, bad = "HEAD", copy = [] } = bisect;
    const found = findCase(id, workspace);
    const target = isCommand(found.case) ? undefined : resolvePlan(planOf(found.case), workspace, id).plan.target;
    if (target && !target.command)
      throw new UserError(
        `The target of ${id} is a url, which no revision changes. Give it a command too, and run it.`,
      );
    const absent = copy.find((path) => !existsSync(insideProject(workspace, path)));
    if (absent) throw new UserError(`bisect.copy: ${quote(absent)} does not exist. Paths start at the project root.`);
    const history = await historyOf(workspace.root, good, bad);
    const { commits } = history;
    const build = bisect.build ? readCommand({ shell: bisect.build, timeoutMs: BUILD_MS }, workspace.root) : undefined;
    const started = isCommand(found.case)
      ? writtenIn(found.case.command)
      : [target?.command, target?.args, target?.cwd, target?.prepare, target?.cleanup];
    const { home } = new Variables(workspace.root, workspace.environment);
    refuseWorkTree([started, build?.shell], history.repository, existsSync(home) ? realpathSync(home) : home);
    const lend = !INSTALLS.test(bisect.build ?? "");
    const steps = Math.ceil(Math.log2(commits.length - 1)) + 2;
    const rounds = bisect.repeats ?? roundsOf(found.case, MISS / steps);
    const least = isCommand(found.case) && bisect.repeats === undefined ? LEAST_CONFIRMING : 0;
    const confirming = Math.max(rounds, Math.min(Math.max(2 * rounds, least), MOST_CONFIRMING));
    const { digest, title, isolated, review, inputs } = await planCase(withRounds(found.case, rounds), workspace);
    const lines = [
      `Bisects ${named(id)}: all of the above runs on old code, in about ${steps} and at most ${count(commits.length, "revision")} from ${commits[0]} (good) to ${commits.at(-1)} (bad), along first parents.`,
      `A revision that seems the last good one runs ${count(confirming, "more round")}.`,
      "Each is checked out in a temporary folder, which takes the place of the project root. Your work tree is not touched, and its uncommitted changes are not tested.",
      copy.length > 0 && `Copied from your work tree into each: ${copy.join(", ")}.`,
      lend && "Each borrows the packages in your node_modules.",
      build && `Each is first built, through the shell: ${build.shell}`,
    ];
    return {
      kind: "bisect",
      digest: sha256(canonical({ bisect: digest, id, commits, build, copy, confirming, version: PLAN_VERSION })),
      title,
      isolated,
      inputs: () => ({ ...inputs(), values: [inputs().values, build && workspace.environment] }),
      record: { bisect: { ...bisect, good: commits[0], bad: commits.at(-1), build: build?.shell } },
      review: () => [review(), "", ...lines.flatMap((line) => (line ? visible(line) : []))].join("\n"),
      async prepare() {
        const { bisectJob } = await import("./job.js");
        return bisectJob(found, { id, history, build, copy, lend, rounds, confirming }, workspace);
      },
    };
  },
};
