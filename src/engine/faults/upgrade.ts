import { isObject, type JsonObject, objectOf } from "../base/json.js";
import { named, quote } from "../base/quote.js";
import { SchemaNode } from "../base/schema-walk.js";
import { Inconclusive, Skipped } from "../model/event.js";
import { callsOf, observation, replyText, succeeded } from "../model/history.js";
import type { Scenario } from "../model/plan.js";
import type { Baseline } from "../oracle/baseline.js";
import { shownIn } from "../oracle/stores/shown.js";
import { shortfallIn, upgradeOf } from "../oracle/stores/upgrade.js";
import { usesSlot } from "../plan/placeholders.js";
import { NoHandshake } from "../protocol/handshake.js";
import { readUntil, whyNothingIsStored } from "../trial/own-readings.js";
import { snapshot } from "../trial/snapshot.js";
import { untilStored } from "../trial/steps.js";
import type { Trial } from "../trial/trial.js";
import { defineFault } from "./fault.js";

const OLD_WRITES = 3;
const MOST_INCOMPLETE = 6;
const INCOMPLETE = "incomplete calls";

type Path = ReadonlyArray<string | number>;

export const upgrade = defineFault({
  name: "upgrade",
  summary:
    "`target.previous` writes, restarts and is read. Then the target reads the same data, writes and restarts. In a " +
    "second trial the previous version is also sent calls that each lack one argument.",
  needs: ["scratch", "previous", "process"],
  cases: [{ tool: "needed" }, { variant: INCOMPLETE, tool: "needed", extra: true }],
  byDefault: "if-isolated",
  requires: ["old-data-shown", "old-data-used"],
  several: true,
  startsPrevious: true,
  sends: () => Math.max(OLD_WRITES, 1 + MOST_INCOMPLETE) + 1,
  skip(scenario, baseline, variant) {
    const reason = baseline.works ? whyNothingIsStored(baseline) : undefined;
    if (reason !== undefined || variant !== INCOMPLETE) return reason;
    if (baseline.tokens.length === 0) return "No {{token}} shows whether an incomplete call was stored.";
    return omissionsOf(scenario, baseline).length === 0 ? "The call has no argument to leave out." : undefined;
  },
  async run(trial, variant) {
    const { baseline } = trial;
    const writes = Math.max(1, Math.min(OLD_WRITES, baseline.repeatable - 1));
    await writeFirst(trial);
    if (variant === INCOMPLETE) await offerIncomplete(trial);
    else for (let made = 1; made < writes; made++) await trial.call();
    await awaitShown(trial, "previous");
    // What it shows only until it stops was never stored.
    await restartPrevious(trial);
    await awaitShown(trial, "previous restarted");
    await trial.leave();

    trial.runsPrevious = false;
    trial.skipsInvariant = variant === INCOMPLETE;
    trial.fired("The target was started on the data of its previous version.");
    await trial.restart();
    if (!(await readsWell(trial, "upgraded"))) return;
    await trial.call();
    if (!(await readsWell(trial, "written"))) return;
    await untilStored(trial);
    await trial.restart();
    await readsWell(trial, "restarted");
  },
});

/** The controls have tested the isolation of the target alone, so one call must show that of the previous version. */
async function writeFirst(trial: Trial): Promise<void> {
  const { baseline, reader } = trial;
  reader.changedFiles();
  const { attempt } = await trial.call();
  if (!succeeded(attempt)) throw new Inconclusive(`The plain call failed: ${quote(replyText(attempt), 300)}`);
  await awaitShown(trial, "previous");
  if ((baseline.works && !baseline.touchesDir) || reader.changedFiles().length > 0) return;
  await restartPrevious(trial);
  if (reader.changedFiles().length > 0) return;
  throw new Inconclusive(
    "The call changed nothing in {{dir}}, so it may have gone to real data, and no other was made. Check that this version reads the variable or argument that holds {{dir}}.",
  );
}

async function restartPrevious(trial: Trial): Promise<void> {
  await untilStored(trial);
  await trial.leave();
  await trial.start().catch((error) => {
    const isSpoilt = error instanceof NoHandshake && callsOf(trial.history).some(({ mutation }) => mutation);
    throw isSpoilt ? new Skipped("target.previous cannot start on the incomplete calls that it stored.") : error;
  });
}

/** Reads until the newest whole call shows, where a token can show it. */
function awaitShown(trial: Trial, label: string): Promise<void> {
  const { history, baseline } = trial;
  const newest = callsOf(history).findLast(({ mutation, attempts }) => !mutation && attempts.some(succeeded));
  const isKept = baseline.tokens.some(({ retention }) => retention === "all") || !baseline.works;
  const shows = (): boolean => shownIn(history, observation(history, label)?.parts ?? []).some((one) => one === newest);
  return readUntil(trial, label, () => !isKept || shows());
}

async function readsWell(trial: Trial, label: string): Promise<boolean> {
  const { history, baseline } = trial;
  const looksRight = (): boolean => {
    const [seen, state] = [upgradeOf(history), observation(history, label)];
    return !seen || !state || shortfallIn(history, seen, state, baseline) === undefined;
  };
  await readUntil(trial, label, looksRight);
  return looksRight();
}

/** The arguments that can be left out while a token stays, at any depth; those that the target requires come first. */
function omissionsOf({ call }: Scenario, { tool }: Baseline): Path[] {
  const walk = (value: unknown, schema: SchemaNode, path: Path): Array<{ path: Path; required: boolean }> => {
    if (Array.isArray(value)) return walk(value[0], schema.item(0), [...path, 0]);
    return Object.entries(objectOf(value)).flatMap(([key, item]) => [
      { path: [...path, key], required: schema.required.includes(key) },
      ...walk(item, schema.property(key), [...path, key]),
    ]);
  };
  // Without a path in {{dir}}, a tool may fall back on one outside it.
  const staysInDir = (path: Path): boolean =>
    !usesSlot(
      path.reduce<unknown>((value, step) => Object(value)[step], call.arguments),
      "dir",
    );
  return walk(call.arguments, SchemaNode.of(tool?.inputSchema), [])
    .filter(({ path }) => staysInDir(path) && usesSlot(without(call.arguments, path), "token"))
    .sort((a, b) => Number(b.required) - Number(a.required))
    .slice(0, MOST_INCOMPLETE)
    .map(({ path }) => path);
}

function without(value: unknown, [step, ...rest]: Path): unknown {
  if (Array.isArray(value)) return value.map((item, index) => (index === step ? without(item, rest) : item));
  if (!isObject(value)) return value;
  const { [String(step)]: inner, ...others } = value;
  return rest.length === 0 ? others : { ...value, [String(step)]: without(inner, rest) };
}

/** Older versions check less. A call that breaks the previous version itself is undone: that is no matter of upgrading. */
async function offerIncomplete(trial: Trial): Promise<void> {
  const { history, baseline } = trial;
  const [whole] = callsOf(history);
  const isReadable = (): boolean => {
    const parts = observation(history, "previous")?.parts ?? [];
    return parts.every(({ failed, n }) => !failed || (n !== undefined && n !== whole?.n));
  };
  for (const path of history.scenario ? omissionsOf(history.scenario, baseline) : []) {
    await untilStored(trial);
    const undo = snapshot(trial.dir);
    const call = trial.nextCall();
    const detail = `${named(path.filter((step) => typeof step === "string").join("."))} is missing`;
    trial.caller.mutateArguments(call, { kind: "invalid", detail }, (given) => without(given, path) as JsonObject);
    try {
      await trial.call(call);
      await trial.observe("previous");
      if (isReadable()) continue;
    } catch (error) {
      if (!(error instanceof Inconclusive) || trial.signal.aborted) throw error;
    }
    await trial.leave();
    undo();
    await trial.start();
    await trial.observe("previous");
    if (!isReadable())
      throw new Skipped("target.previous cannot read the incomplete calls that it stored outside {{dir}}.");
  }
}
