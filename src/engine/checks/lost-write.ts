import { named, quote } from "../base/quote.js";
import { UNCLEAR, type Violation } from "../model/finding.js";
import { type Call, callsOf, eventsOf, filesAt, framesOf, lastReply, observation, setupOf } from "../model/history.js";
import { sendsToken } from "../oracle/baseline.js";
import { howHiddenAtRestart } from "../oracle/inference/resuming.js";
import { countIn } from "../oracle/inference/token-parts.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";
import { ignoreAdvice, stateCause, stateFix, violationsOfKind } from "./mismatches.js";
import { adviceFor } from "./store-advice.js";
import { lossesAfterDamage } from "./stores/damaged-store.js";
import { droppedArgument } from "./stores/dropped-argument.js";
import { lossesInGrowth } from "./stores/grown-store.js";
import { overwrittenSetup } from "./stores/overwritten-setup.js";
import { lossesInUpgrade } from "./stores/upgraded-store.js";

const basis = "Practice: a client that is told a write succeeded does not make it again.";
const summary = "An acknowledged write is gone.";

export const lostWrite = defineCheck({
  name: "lost-write",
  summary:
    "An acknowledged write is gone: under a fault, in series, at a restart or in an upgrade. A warning where the server stores nothing, " +
    "where nothing shows a write, where only the first of a series is kept, where one argument is dropped, where a call replaces a record that its like added in setup, where a damaged store is overwritten, and where a long list stops short in silence.",
  find(evidence) {
    const { history, controls } = evidence;
    const wording = { level: "error", cause: stateCause(evidence), summary, basis, fix: stateFix(evidence) } as const;
    const inControl =
      history === controls.once ? [atRestart, neverShown] : history === controls.series ? [neverStored] : [];
    const events = [
      ...framesOf(callsOf(history).slice(0, 8)),
      ...eventsOf(history, "state")
        .slice(-2)
        .map(({ seq }) => seq),
    ];
    return [
      ...violationsOfKind(evidence, "lost", wording),
      ...[droppedArgument, overwrittenSetup, lossesAfterDamage, lossesInUpgrade, lossesInGrowth].flatMap((find) =>
        find(evidence),
      ),
      ...inControl.flatMap((find) => find(evidence) ?? []).map((found) => ({ basis, events, ...found })),
    ];
  },
});

type Found = Omit<Violation, "basis" | "events"> & { basis?: string };

function atRestart({ history, baseline }: Evidence): Found | undefined {
  const promised = history.scenario?.expect.durable;
  const { durable, loss, forgotten = [] } = baseline.durability ?? {};
  if (durable === undefined || promised === false || (durable && forgotten.length === 0)) return undefined;
  const shared = { cause: "restart", expected: "The write is still there after a clean restart." };
  const byPlan = promised ? { basis: "The plan: expect.durable." } : {};
  if (durable) {
    const observed = `It is gone from ${forgotten.map((part) => quote(part)).join(", ")}, and is still in the rest of the state.`;
    const fix = `If that part is meant to last only as long as the process, add ${ignoreAdvice(forgotten)} to observe. If not, store it and load it at the start.`;
    // All that is left may be a log of the requests.
    const blocksPass = [...baseline.tokens, ...baseline.amounts].every((part) => !part.durable || part.appendOnly);
    const told = {
      ...shared,
      ...byPlan,
      summary: "A restart forgets part of an acknowledged write.",
      observed,
      fix,
      parts: forgotten,
    };
    return promised
      ? { ...told, level: "error" }
      : { ...told, level: "warning", cause: `restart${UNCLEAR}`, blocksPass };
  }
  if (!baseline.isolated && setupOf(history).length > 0 && howHiddenAtRestart(history) === "fails") {
    return {
      ...shared,
      level: "warning",
      cause: `restart${UNCLEAR}`,
      blocksPass: Boolean(promised),
      summary: "A restart forgets a write, unless the observer only needs the setup again.",
      observed:
        "The observer fails in a new process. On real data the setup calls, such as a login, are not made again.",
      fix: "Give the target {{dir}} or {{trial}}, or observe with a command. If the state is in memory on purpose, set expect.durable to false.",
    };
  }
  if (loss?.how === "unread" && !promised) {
    return {
      ...shared,
      level: "warning",
      cause: `restart${UNCLEAR}`,
      blocksPass: true,
      parts: [loss.file],
      summary: "A restart forgets a write that reached a file, unless that file is only a log.",
      observed: `The call wrote to ${quote(loss.file)}, which is still there, and the target no longer shows the write.`,
      fix: "If the state is in memory on purpose, set expect.durable to false. If not, load the store at the start.",
    };
  }
  if (loss) {
    const wiped = loss.how === "wiped";
    return {
      ...shared,
      ...byPlan,
      level: "error",
      extent: "stored-data",
      summary,
      observed: `It was in ${quote(loss.file)}${wiped ? ", and starting the target took it out" : " and still is, but the target no longer shows it"}.`,
      fix: `${wiped ? "Make the store only where there is none" : "Load the store at the start"}. If it is meant to last only as long as the process, set expect.durable to false.`,
    };
  }
  return {
    ...shared,
    ...byPlan,
    level: promised ? "error" : "warning",
    summary: "The server stores nothing: a restart forgets its writes.",
    observed: baseline.external ? "It is gone." : "It is gone, and no file but a log had it.",
    fix: `${adviceFor(baseline).durability} If the state is in memory on purpose, set expect.durable to false; true makes this an error.`,
  };
}

function neverShown({ history, baseline }: Evidence): Found | undefined {
  const [call] = callsOf(history);
  if (
    !call ||
    !baseline.isolated ||
    !baseline.works ||
    baseline.readsOnly ||
    baseline.visible ||
    baseline.touchesDir ||
    // With no folder to look into and no observer, nothing was asked.
    !observation(history, "before") ||
    !sendsToken(history)
  )
    return undefined;
  const slot = baseline.external ? "{{trial}}" : "{{dir}}";
  return {
    level: "warning",
    cause: "never-shown",
    summary: `${named(call.tool)} is acknowledged, and no reader and no file shows it.`,
    expected: `A write shows in the state${baseline.external ? "" : ", or in {{dir}}"}.`,
    observed: `The reply was ${quote(lastReply(call))}, and nothing changed.`,
    fix: `Check that the target reads the variable or argument that holds ${slot}: if not, this call went to its real data. If the tool does not write, give it readOnlyHint.`,
  };
}

/** The series keeps a fixed number of its calls, and not the newest, as a bounded list would. */
function neverStored({ history, baseline }: Evidence): Found | undefined {
  const part = baseline.tokens.find(({ retention }) => ["oldest", "last-slot", "some"].includes(retention));
  const { calls = [], measure } = baseline.samples?.series[0]?.at(-1) ?? {};
  const isShown = ({ n }: Call): boolean => countIn(measure, part?.places ?? [], n) > 0;
  const [kept, dropped] = [calls.find(isShown), calls.find((call) => !isShown(call))];
  if (!part || !kept || !dropped || baseline.tokens.some(({ keeps, appendOnly }) => keeps > part.keeps && !appendOnly))
    return undefined;
  const holders = (filesAt(history, "after") ?? []).filter(
    (file) => !file.appended || file.calls.length < calls.length,
  );
  const inFiles = ({ n }: Call): boolean => holders.some((file) => file.calls.includes(n));
  // One that is kept may be a "first wins"; a reader may show one page of what the files hold; a cache may evict any.
  const isLoss = part.keeps > 1 && part.retention !== "some" && inFiles(kept) && !inFiles(dropped);
  return {
    level: isLoss ? "error" : "warning",
    cause: "never-stored",
    blocksPass: part.keeps > 1 && !inFiles(dropped),
    parts: [part.name],
    summary:
      part.retention === "oldest"
        ? `After the first ${part.keeps === 1 ? "write" : `${part.keeps} writes`}, further ones are acknowledged and change nothing.`
        : `Of ${calls.length} writes in series ${part.keeps} stay, and they are not the newest.`,
    expected: "A write is stored, or its reply says that it was not.",
    observed: `Call ${dropped.n} was answered like the others, with ${quote(lastReply(dropped))}, and it does not show.`,
    fix: 'Look for a key that repeats, or a limit that is not reported. If the observer shows only some entries, choose another, or set expect.model to "bounded".',
  };
}
