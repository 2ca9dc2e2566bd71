// Whether the one-call control's write outlived a restart, and if not, what the files say became of it.
import { type FileChange, filesAt, type History, observation } from "../../model/history.js";
import { amountIn } from "../measure.js";
import { FAILED } from "../reading.js";
import type { Parts } from "./models.js";
import type { Samples } from "./samples.js";

export interface Durability {
  durable: boolean;
  /**
   * `wiped`: it was in `file`, and the start took it out. `not-loaded`: it is still there, and the target does not show
   * it. `unread`: the same, where the file may be a log or a count of requests.
   */
  loss?: { how: "wiped" | "not-loaded" | "unread"; file: string };
  /** The parts that a restart forgot while others lasted. */
  forgotten: string[];
}

/** Whether a control's second reading before its call, after a restart or a neighbour, still has all that its first had. */
export function keepsSetup(history: History, samples: Pick<Samples, "reader" | "idle"> | undefined): boolean {
  const again = observation(history, "before-again");
  if (!again || !samples) return false;
  const moved = [...samples.reader.measure(history, again).amounts];
  return moved.every(([feature, amount]) => amount > 0 || samples.idle?.amounts.has(feature));
}

function lasted({ tokens, amounts }: Parts, samples: Samples, once: History, isolation?: History): boolean {
  if (tokens.length > 0) return tokens.some(({ durable }) => durable);
  const moved = amounts.filter(({ feature, role }) => role !== "unclear" && samples.once.amounts.has(feature));
  const kept = moved.filter(({ durable }) => durable);
  if (kept.some(({ feature }) => feature.label !== FAILED && amountIn(samples.once, feature) > 0)) return true;
  // A delete looks the same after a restart that forgot everything, so there must be some other sign of a store.
  const lostSetup = [...(samples.restarted?.amounts ?? [])].some(
    ([feature, value]) => feature.label.startsWith("§setup") && value < amountIn(samples.once, feature),
  );
  const setupShows = once.calls.some(
    ({ role, token }) =>
      role === "setup" && observation(once, "restarted")?.parts.some(({ text }) => text.includes(token)),
  );
  const fell = kept.some(({ feature }) => feature.kind === "decrease");
  const setupLasts = isolation !== undefined && keepsSetup(isolation, samples);
  const hasStore = setupShows || setupLasts || fell || (filesAt(once, "exit") ?? []).length > 0;
  return kept.length > 0 && kept.length === moved.length && !lostSetup && hasStore;
}

function lossIn(once: History, byToken: boolean): Durability["loss"] {
  const [stored = [], later = []] = [filesAt(once, "exit"), filesAt(once, "restarted")];
  const now = ({ name }: FileChange): FileChange | undefined => later.find((file) => file.name === name);
  const holds = (file: FileChange | undefined): boolean => file?.calls.includes(1) ?? false;
  const written = stored.filter((file) => file.hash && (!byToken || holds(file) || file.form === "opaque"));
  const wiped = written.find((file) => (holds(file) ? !holds(now(file)) : (now(file)?.size ?? 0) < file.size));
  if (wiped) return { how: "wiped", file: wiped.name };
  const document = written.find((file) => file.form === "document" && holds(file));
  if (document) return { how: "not-loaded", file: document.name };
  // A file that the next start adds to is a log.
  const unread = written.find((file) => file.form !== "folder" && now(file)?.hash === file.hash);
  return unread && { how: "unread", file: unread.name };
}

/** Absent where no restart was tried, or nothing shows the write. */
export function durabilityOf(
  parts: Parts,
  samples: Samples,
  once: History,
  isolation?: History,
): Durability | undefined {
  if (!samples.restarted || parts.tokens.length + parts.amounts.length === 0) return undefined;
  if (!lasted(parts, samples, once, isolation))
    return { durable: false, loss: lossIn(once, parts.tokens.length > 0), forgotten: [] };
  const forgotten = [...parts.tokens, ...parts.amounts].filter(({ durable, appendOnly }) => !durable && !appendOnly);
  const names = forgotten.map((part) => ("name" in part ? part.name : part.feature.place.name));
  return { durable: true, forgotten: [...new Set(names)] };
}
