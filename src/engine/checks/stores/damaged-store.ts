// `lost-write`, on a store that was damaged before the start. We did the damage, so each is a warning.
import { quote } from "../../base/quote.js";
import type { Violation } from "../../model/finding.js";
import { framesOf, lastReply } from "../../model/history.js";
import { type Episode, episodesOf, lossOfWrite, wasOverwritten } from "../../oracle/stores/damage.js";
import type { Evidence } from "../evidence.js";
import { stateCause } from "../mismatches.js";

const basis = "Practice: a power cut, a sync tool or an edit by hand can damage any file, and most of it can be saved.";

const AFTERWARDS = {
  "no-start": "Then it did not start again.",
  unreadable: "Since then the state cannot be read.",
  absent: "After a restart it is not in the state.",
};

function told({ damage, write, first, last, remains }: Episode): Pick<Violation, "level" | "basis" | "events"> {
  const seen = [damage, first, last, remains].flatMap((event) => event?.seq ?? []);
  return { level: "warning", basis, events: [...seen, ...framesOf(write ? [write] : [])] };
}

function damageOf({ damage: { name, sizes } }: Episode): string {
  const [whole, now] = sizes;
  const how = now > whole ? "ended in rubbish" : now === 0 ? "was empty" : `was cut to ${now} of its ${whole} bytes`;
  return `${quote(name)} ${how}`;
}

export function lossesAfterDamage(evidence: Evidence): Violation[] {
  const { history, baseline } = evidence;
  return episodesOf(history).flatMap((episode): Violation[] => {
    if (wasOverwritten(history, baseline, episode))
      return [
        {
          ...told(episode),
          cause: stateCause(evidence),
          extent: "stored-data",
          summary: "A damaged store is taken for an empty one, and overwritten.",
          expected:
            "The target refuses to start, answers with an error, saves what it can, or keeps a copy of the file.",
          observed: `${damageOf(episode)}. The target went on without what it held, and now no file has what was left of it.`,
          fix: "Start empty only where the file does not exist. If it cannot be read, stop with an error, or rename it and say so.",
        },
      ];
    const loss = lossOfWrite(history, baseline, episode);
    if (!loss || !episode.write) return [];
    return [
      {
        ...told(episode),
        cause: "write-after-damage",
        extent: "recent-writes",
        summary: "A write to a damaged store is acknowledged, and cannot be read back.",
        expected: "The write is stored, or it is refused.",
        observed: `${damageOf(episode)}. The target read it with no error, and answered a write with ${quote(lastReply(episode.write))}. ${AFTERWARDS[loss]}`,
        fix: "Before adding to a file, end or cut off a torn last line. Refuse writes to a store that cannot be read.",
      },
    ];
  });
}
