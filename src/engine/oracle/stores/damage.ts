// What a target did with a store that we had damaged, from the history alone.
import { type Call, callsOf, type EventOf, eventsOf, type History } from "../../model/history.js";
import type { Baseline } from "../baseline.js";
import { observerError } from "../comparison/integrity.js";
import { accumulates } from "../inference/growth.js";
import { amountIn } from "../measure.js";
import { dataSources, shownIn, stillHeld } from "./shown.js";

/** All from one damage to the look at what is left of the file. */
export interface Episode {
  damage: EventOf<"damage">;
  /** Absent where the trial ended first. */
  remains?: EventOf<"remains">;
  /** The calls before the first damage, which every episode starts from. */
  earlier: Call[];
  write?: Call;
  /** The reading before the write, and the last one after it. */
  first?: EventOf<"state">;
  last?: EventOf<"state">;
  /** The target's latest start ended before it was asked for any data. */
  refused: boolean;
}

const READS = ["tools/call", "resources/read"];
const sentAt = ({ attempts }: Call): number => attempts[0]?.seq ?? Number.POSITIVE_INFINITY;

/** Whether this session began on a damaged store and ended, or turned the handshake down, before it was asked for any data. */
export function refusesDamage(history: History, session: number): boolean {
  const own = (event: { session: number }): boolean => event.session === session;
  const [damage] = eventsOf(history, "damage");
  const start = eventsOf(history, "start").find(own);
  if (!damage || !start || start.seq < damage.seq) return false;
  if (eventsOf(history, "sent").some((sent) => own(sent) && READS.includes(String(sent.message.method)))) return false;
  const exit = eventsOf(history, "exit").find(own);
  const ours = eventsOf(history, "action").find(own);
  const byItself = exit !== undefined && exit.seq < (ours?.seq ?? Number.POSITIVE_INFINITY);
  return byItself || !eventsOf(history, "ready").some(own);
}

export function episodesOf(history: History): Episode[] {
  const damages = eventsOf(history, "damage");
  const earlier = callsOf(history).filter((call) => sentAt(call) < (damages[0]?.seq ?? 0));
  return damages.map((damage, index) => {
    const end = damages[index + 1]?.seq ?? Number.POSITIVE_INFINITY;
    const within = ({ seq }: { seq: number }): boolean => seq > damage.seq && seq < end;
    const write = callsOf(history).find((call) => within({ seq: sentAt(call) }));
    const states = eventsOf(history, "state").filter(within);
    const start = eventsOf(history, "start").findLast(within);
    return {
      damage,
      remains: eventsOf(history, "remains").find(within),
      earlier,
      write,
      first: states[0],
      last: write && states.findLast(({ seq }) => seq > sentAt(write)),
      refused: start !== undefined && refusesDamage(history, start.session),
    };
  });
}

/** The target refused the store, or was read and written on it; and then the remains were looked for. */
export function wasMet({ remains, refused, write, last }: Episode): boolean {
  return remains !== undefined && (refused || (write?.attempts[0]?.reply !== undefined && last !== undefined));
}

/** What was left is still in the file, or in a copy. A log that has the same calls is no copy, and a new binary file may be one. */
function isKept({ damage, remains }: Episode): boolean {
  return (remains?.files ?? []).some(({ name, isNew, appended, binary, hasRemains, calls }) => {
    const holdsAll = damage.left.length > 0 && damage.left.every((n) => calls.includes(n));
    return hasRemains || (holdsAll && (name === damage.name || !appended)) || (isNew && binary);
  });
}

/** Whether the state goes on as if the calls in the damaged file had never been made. */
function startsEmpty(history: History, baseline: Baseline, episode: Episode): boolean {
  const { damage, remains, earlier, write, last } = episode;
  const { samples } = baseline;
  if (!last || !write) return remains?.files.every(({ name }) => name !== damage.name) ?? false;
  if (!samples || observerError(history, last, baseline) !== undefined) return false;
  if (baseline.tokens.length === 0) {
    const now = samples.reader.measure(history, last);
    const sums = baseline.amounts.filter(({ role, growth }) => role !== "unclear" && accumulates(growth));
    return (
      sums.length > 0 &&
      sums.every(({ feature }) => Math.abs(amountIn(now, feature)) <= Math.abs(amountIn(samples.once, feature)))
    );
  }
  const due = stillHeld([...earlier, write], baseline).filter(
    (call) => call !== write && (damage.held.length === 0 || damage.held.includes(call.n)),
  );
  // The records' own files do not make up for an index that has lost them.
  const data = dataSources(history, last, baseline);
  const index = damage.held.length > 1 ? data.filter(({ name }) => name === damage.name) : [];
  const shown = shownIn(history, index.length > 0 ? index : data);
  return due.length > 0 && !due.some((call) => shown.includes(call));
}

export function wasOverwritten(history: History, baseline: Baseline, episode: Episode): boolean {
  const { damage, remains } = episode;
  return damage.sizes[1] > 0 && remains !== undefined && !isKept(episode) && startsEmpty(history, baseline, episode);
}

/** Why a write that was acknowledged on a store which seemed in order cannot be had back, if it cannot. */
export function lossOfWrite(
  history: History,
  baseline: Baseline,
  { write, first, last, refused }: Episode,
): "no-start" | "unreadable" | "absent" | undefined {
  if (!write || !first || baseline.replies.outcomeOf(write, history.dir) !== "acknowledged") return undefined;
  // A target that said from the first that its store is damaged has told the user.
  if (observerError(history, first, baseline) !== undefined) return undefined;
  if (refused) return "no-start";
  if (!last) return undefined;
  if (observerError(history, last, baseline) !== undefined) return "unreadable";
  const isDue = baseline.tokens.some(({ retention }) => retention === "all" || retention === "newest");
  return isDue && !shownIn(history, last.parts).includes(write) ? "absent" : undefined;
}
