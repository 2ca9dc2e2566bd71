// Which setup calls a new process needs before it shows the state, and takes a call, as the first did.
import {
  type Call,
  callsOf,
  type FileChange,
  filesAt,
  type History,
  type Observation,
  observation,
  setupOf,
  succeeded,
} from "../../model/history.js";
import { afterOneCall } from "../reader.js";

/** How the one-call control's latest reading after its restart falls short of that after its call, if it plainly does. */
export function howHiddenAtRestart(once: History): "fails" | "lacks" | undefined {
  const [before, after, now] = [observation(once, "before"), afterOneCall(once), observation(once, "restarted")];
  const token = callsOf(once)[0]?.token;
  if (!after || now?.by !== "query" || !token) return undefined;
  const fails = ({ parts }: Observation): boolean => parts.some(({ failed }) => failed);
  // An observer that is asked about the token may repeat it whether or not it finds it.
  const count = (state?: Observation): number =>
    (state?.parts ?? []).reduce((sum, { text }) => sum + text.split(token).length - 1, 0);
  if (fails(now) && !fails(after)) return "fails";
  return count(after) > count(before) && count(now) <= count(before) ? "lacks" : undefined;
}

/** Of the note of the files that a setup call changed. */
export const setupLabel = ({ n }: Call): string => `setup-${n}`;

/**
 * Whether a setup call of the one-call control stored something. Added lines may be a log's, unless they went to every
 * file that the scenario's call changed. With an `external` store, those may all be logs.
 */
export function hasWritten(once: History, call: Call, external: boolean): boolean {
  const filesIn = (label: string): FileChange[] => (filesAt(once, label) ?? []).filter(({ form }) => form !== "folder");
  const [own, store] = [filesIn(setupLabel(call)), external ? [] : filesIn("after")];
  if (own.some(({ appended }) => !appended)) return true;
  return store.length > 0 && store.every(({ name }) => own.some((file) => file.name === name));
}

/** The numbers of the setup calls that a later process of this control was given, and took. */
export function repeatedSetupIn(control: History | undefined): number[] {
  return (control ? setupOf(control) : []).flatMap(({ n, attempts }) => (attempts.slice(1).some(succeeded) ? n : []));
}
