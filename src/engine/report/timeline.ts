// The `timeline` of a finding in a JSON report.
import type { Store } from "../../../store/store.js";
import type { Finding } from "../model/finding.js";
import { type Moment, momentOf, parseEvent } from "../query/moments.js";
import type { Timeline } from "./report.js";

const MOST_MOMENTS = 80;

/** The trial that proves a finding. Of a long one: the fault, the proof, and what lies nearest to them. */
export function timelineOf(store: Store, { proof, fault }: Finding): Timeline | undefined {
  const all = [...store.events.each(proof.trial)]
    .filter(({ kind }) => kind !== "end")
    .map((event) => momentOf(parseEvent(event), proof.events.includes(event.seq), fault !== undefined));
  if (all.length === 0) return undefined;
  const where = (test: (moment: Moment) => boolean): number[] =>
    all.flatMap((moment, index) => (test(moment) ? index : []));
  const marked = [...where((one) => one.fault).slice(0, MOST_MOMENTS / 4), ...where((one) => one.proof)];
  const kept = new Set(marked.length > 0 ? marked : [all.length - 1]);
  for (const index of kept)
    for (const next of [index - 1, index + 1]) if (all[next] && kept.size < MOST_MOMENTS) kept.add(next);
  const moments: Timeline["moments"] = [];
  for (const [index, moment] of all.entries()) {
    const last = moments.at(-1);
    if (kept.has(index)) moments.push(moment);
    else if (typeof last === "number") moments[moments.length - 1] = last + 1;
    else moments.push(1);
  }
  return { trial: proof.trial, moments };
}
