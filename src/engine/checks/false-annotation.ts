import { normalize } from "../base/mask.js";
import { named } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { callsOf, eventsOf, framesOf, type History, succeeded } from "../model/history.js";
import { hint, textsOf } from "../model/mcp.js";
import {
  agreed,
  describeFeature,
  difference,
  type Features,
  featuresOf,
  filter,
  isBookkeeping,
} from "../oracle/features.js";
import { afterOneCall } from "../oracle/reading.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";

type Seen = Pick<Violation, "level" | "cause" | "observed">;

/** Numbers that go up by themselves. */
const MEASURED =
  /[^a-z]ms$|Ms$|[Tt]ime|[Tt]ook|[Ee]lapsed|[Dd]uration|[Ll]atency|[Ss]econd|[Mm]inute|[Hh]eap|[Mm]emory|rss/;

export const falseAnnotation = defineCheck({
  name: "false-annotation",
  summary:
    "A read-only tool changed the state. A warning where only its reply, or a count of its uses, shows that it remembers earlier calls.",
  find(evidence) {
    const { history, baseline, controls } = evidence;
    // It takes two controls to tell a change from chance, so it is judged when the second has run.
    if (history !== controls.twice || !hint(baseline.tool, "readOnlyHint")) return [];
    const seen = inState(evidence) ?? inReplies(history, controls.once);
    if (!seen) return [];
    return [
      {
        ...seen,
        summary: `${named(baseline.tool?.name)} says that it is read-only, and is not.`,
        expected: "A read-only tool leaves the state as it was.",
        basis: "The tool's promise: readOnlyHint. Hosts run such tools unasked and in parallel.",
        fix: "Remove readOnlyHint, or move the write into another tool.",
        events: [...framesOf(callsOf(history)), ...eventsOf(history, "state").map(({ seq }) => seq)],
      },
    ];
  },
});

function inState({ history, baseline }: Evidence): Seen | undefined {
  const { by, change, repeats } = baseline;
  if (by === "token") return { level: "error", cause: "state", observed: "After the call, its token is in the state." };
  const [feature] = change.keys();
  // Making an empty store on first use changes the files once, and takes nothing away.
  const onlyPrepared =
    afterOneCall(history)?.by === "files" && !repeats && [...change.values()].every((value) => value > 0);
  if (feature === undefined || onlyPrepared) return undefined;
  return {
    level: isBookkeeping(feature) ? "warning" : "error",
    cause: "state",
    observed: `The call changes ${describeFeature(feature)}.`,
  };
}

function inReplies(twice: History, once: History | undefined): Seen | undefined {
  const repliesIn = (history: History | undefined): Features[] =>
    (history ? (callsOf(history)[0]?.attempts ?? []) : [])
      .filter(succeeded)
      .map(({ reply }) => featuresOf(textsOf(reply?.result), (text) => normalize(text, history?.dir ?? "")));
  const [[alone], [first, second]] = [repliesIn(once), repliesIn(twice)];
  if (!alone || !first || !second) return undefined;
  // A first reply that is the same in two fresh processes, and a second that counts on from it.
  const steady = (feature: string): boolean =>
    agreed([first, alone]).has(feature) || !(first.has(feature) || alone.has(feature));
  const counted = (feature: string, value: number): boolean =>
    (feature.startsWith("#") || feature === "§call§") && Number.isInteger(value) && value > 0;
  const [feature] = filter(
    difference(first, second),
    (name, value) => counted(name, value) && steady(name) && !MEASURED.test(name),
  ).keys();
  if (feature === undefined) return undefined;
  return {
    level: "warning",
    cause: "reply",
    observed: `The same call, made again, is answered differently: ${describeFeature(feature)} has gone up.`,
  };
}
