// `lost-write` and `damaged-state`, on the data of `target.previous`.
import { count, quote } from "../../base/quote.js";
import { UNCLEAR, type Violation } from "../../model/finding.js";
import { type Call, eventsOf, framesOf, isTheTargetsDoing, lastReply } from "../../model/history.js";
import { shownIn } from "../../oracle/stores/shown.js";
import { isReadable, type Shortfall, shortfallIn, type Upgrade, upgradeOf } from "../../oracle/stores/upgrade.js";
import type { Evidence } from "../evidence.js";
import { stateCause } from "../mismatches.js";

const FIX = "Read the previous format as well, or convert it at the start. Give what it lacks a default.";

function shared(evidence: Evidence, { old }: Upgrade): Omit<Violation, "summary" | "expected" | "observed"> {
  return {
    level: "error",
    cause: stateCause(evidence),
    extent: "stored-data",
    basis: "Practice: a host starts the newest version on whatever the last one stored.",
    fix: FIX,
    events: [old.seq],
  };
}

function firstShortfall({ whole, baseline }: Evidence, upgrade: Upgrade): Shortfall | undefined {
  const all = upgrade.readings.flatMap((state) => shortfallIn(whole, upgrade, state, baseline) ?? []);
  return all.find(({ kind }) => kind !== "left-behind") ?? all[0];
}

function incomplete(calls: readonly Call[]): string {
  const details = calls.flatMap(({ mutation }) => mutation?.detail ?? []);
  return details.length > 0 ? ` The previous version stored and showed calls in which ${details.join(", or ")}.` : "";
}

export function lossesInUpgrade(evidence: Evidence): Violation[] {
  const upgrade = upgradeOf(evidence.whole);
  const found = upgrade && firstShortfall(evidence, upgrade);
  if (!upgrade || !found || found.kind === "unreadable") return [];
  const wrote = framesOf(upgrade.write ? [upgrade.write] : []).filter((seq) => seq < found.state.seq);
  const when = wrote.length > 0 ? "After its own first write, the target" : "The target";
  const base = {
    ...shared(evidence, upgrade),
    summary: "What the previous version stored is gone after an upgrade.",
    expected: "All that the previous version stored and showed is still shown.",
    events: [upgrade.old.seq, ...wrote, found.state.seq],
  };
  if (found.kind === "value") {
    const value = quote(found.value.replace(/§setup(\d+)§/, "{{setup.$1.token}}"));
    const observed = `${when} shows ${value} ${count(found.shown, "time")}. After the same calls of its own it shows it at least ${count(found.due, "time")}.`;
    return [{ ...base, observed }];
  }
  const old = found.calls.filter((call) => call !== upgrade.write);
  const shown = shownIn(evidence.whole, upgrade.old.parts).length;
  if (found.kind === "left-behind")
    return [
      {
        ...base,
        level: "warning",
        cause: `${base.cause}${UNCLEAR}`,
        blocksPass: true,
        summary: "What the previous version stored is left behind, unless the target still reads the old files.",
        observed: `${count(found.calls.length, "call")} of ${shown} can be found only in files that the target does not write to.`,
        fix: `Give an "observe" with a tool that reads the data back, which settles it. ${FIX}`,
      },
    ];
  if (old.length === 0)
    return [
      {
        ...base,
        extent: "recent-writes",
        summary: "A write to the previous version's data is acknowledged, and gone.",
        expected: "The acknowledged call is in the state, as in the control.",
        observed: `It is not in the reading ${quote(found.state.label)}.`,
      },
    ];
  return [
    {
      ...base,
      // A version may mean to pass over records that were never valid.
      level: old.every(({ mutation }) => mutation) ? "warning" : "error",
      observed: `The previous version showed ${count(shown, "call")}. ${when} lacks ${old.length} of them.${incomplete(old)}`,
    },
  ];
}

export function damageInUpgrade(evidence: Evidence): Violation[] {
  const { whole, baseline } = evidence;
  const upgrade = upgradeOf(whole);
  if (!upgrade) return [];
  const { old, write } = upgrade;
  const stored = shownIn(whole, old.parts);
  const told = (observed: string, events: number[]): Violation[] => [
    {
      ...shared(evidence, upgrade),
      summary: "The target cannot use what its previous version stored.",
      expected: "It starts, reads and writes, as it does on its own data.",
      observed: `${observed}${incomplete(stored)}`,
      events: [...framesOf(stored), old.seq, ...events],
    },
  ];
  const [failure] = eventsOf(whole, "no-start");
  if (failure && isTheTargetsDoing(failure.reason)) return told(`It does not start: ${failure.reason}`, [failure.seq]);
  const found = firstShortfall(evidence, upgrade);
  if (found?.kind === "unreadable")
    return isReadable(whole, old, baseline) ? told(`Reading it fails: ${quote(found.error)}`, [found.state.seq]) : [];
  const isDue = write && baseline.works && write.n <= baseline.repeatable;
  if (!isDue || baseline.replies.outcomeOf(write, whole.dir) !== "refused") return [];
  return told(`A write that succeeds in series is refused: ${quote(lastReply(write))}`, framesOf([write]));
}
