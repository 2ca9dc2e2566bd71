import { type JsonObject, objectOf } from "../base/json.js";
import { maskTrialName } from "../base/mask.js";
import { named, quote } from "../base/quote.js";
import { TOKEN } from "../base/tokens.js";
import type { Violation } from "../model/finding.js";
import { callsOf, eventsOf, type FileChange, filesAt, framesOf, type History, succeeded } from "../model/history.js";
import { hint, textsOf } from "../model/mcp.js";
import { decodeText } from "../oracle/decoders/text.js";
import { diffRecords } from "../oracle/diff.js";
import { agreedFeatures } from "../oracle/inference/samples.js";
import { amountIn, describeFeature, Measurer } from "../oracle/measure.js";
import { Places } from "../oracle/places.js";
import { requestsOf } from "../oracle/upstream/requests.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";
import { ignoreAdvice } from "./mismatches.js";
import { shownRequest } from "./upstream/words.js";

type Seen = Pick<Violation, "level" | "cause" | "observed"> & Partial<Pick<Violation, "fix" | "events">>;

export const falseAnnotation = defineCheck({
  name: "false-annotation",
  summary:
    "A read-only tool changed the state or a file, or sent its API a PUT, a PATCH, a DELETE or a mutation. A warning where that may be a log, a cache or a count of its uses, " +
    "and where only its reply shows that it remembers earlier calls.",
  find(evidence) {
    const { history, baseline, controls } = evidence;
    if (!history.label.control || !hint(baseline.tool, "readOnlyHint")) return [];
    // It takes two controls to tell a change from chance, so that is judged when the second has run.
    const changed = (): Seen | undefined =>
      inState(evidence) ?? inFiles(history, controls.once) ?? inReplies(history, controls.once);
    const seen = inRequests(history) ?? (history === controls.twice ? changed() : undefined);
    if (!seen) return [];
    return [
      {
        summary: `${named(baseline.tool?.name)} says that it is read-only, and is not.`,
        expected: "A read-only tool leaves the state as it was.",
        basis: "The tool's promise: readOnlyHint. Hosts run such tools unasked and in parallel.",
        fix: "Remove readOnlyHint, or move the write into another tool.",
        events: [
          ...framesOf(callsOf(history)),
          ...[...eventsOf(history, "state"), ...eventsOf(history, "files")].map(({ seq }) => seq),
        ],
        ...seen,
      },
    ];
  },
});

const orIgnore = (part: string, what: string): string =>
  `If that is ${what}, add ${ignoreAdvice([part])} to observe. If not, remove readOnlyHint, or move the write into another tool.`;

function inRequests(history: History): Seen | undefined {
  const [call] = callsOf(history);
  const write = call && requestsOf(history, call).find(({ effect }) => effect !== "read");
  if (!call || !write) return undefined;
  return {
    level: "error",
    cause: "state",
    observed: `The call sends ${shownRequest(write)}${write.method === "POST" ? ", which writes" : ""}.`,
    fix: 'Remove readOnlyHint, or move the write into another tool. If that request changes nothing, give it a route with "effect": "read".',
    events: [...framesOf([call]), write.seq],
  };
}

function inState({ baseline: { tokens, amounts, samples } }: Evidence): Seen | undefined {
  if (tokens.length > 0)
    return { level: "error", cause: "state", observed: "After the call, its token is in the state." };
  if (!samples) return undefined;
  const taken = agreedFeatures(samples).find(
    (one) => one.label.startsWith("§setup") && amountIn(samples.once, one) < 0,
  );
  if (taken)
    return {
      level: "error",
      cause: "state",
      observed: `The call takes away what setup wrote: ${describeFeature(taken)} falls.`,
    };
  if (samples.reader.byFiles) return undefined;
  const feature = amounts[0]?.feature ?? agreedFeatures(samples).find(({ kind }) => kind === "number");
  if (!feature) return undefined;
  const observed = `The call changes ${describeFeature(feature)}.`;
  if (amounts.length > 0) return { level: "error", cause: "state", observed };
  return { level: "warning", cause: "state", observed, fix: orIgnore(feature.place.name, "a count of its uses") };
}

function inFiles(history: History, once: History | undefined): Seen | undefined {
  const [first = [], second = []] = [filesAt(history, "step-1"), filesAt(history, "step-2")];
  const hashIn = (files: readonly FileChange[] | undefined, { name }: FileChange): string | undefined =>
    files?.find((file) => file.name === name)?.hash;
  // Making an empty store on first use changes the files once, takes nothing away, and is the same for any call.
  const isOnlyPrepared = (file: FileChange): boolean =>
    !file.existed &&
    file.calls.length === 0 &&
    hashIn(first, file) === file.hash &&
    (file.form !== "opaque" || hashIn(filesAt(once, "after"), file) === file.hash);
  const changed = second.filter((file) => !isOnlyPrepared(file));
  const seeded = changed.find(
    ({ name, appended, calls }) => name in (history.scenario?.files ?? {}) && !(appended && calls.length === 0),
  );
  const file = seeded ?? changed[0];
  if (!file) return undefined;
  const observed = `The call ${file.hash ? "writes to" : "removes"} ${quote(file.name)}.`;
  if (seeded) return { level: "error", cause: "state", observed };
  const glob = maskTrialName(file.name).replace(TOKEN, "*");
  return { level: "warning", cause: "state", observed, fix: orIgnore(glob, "a log or a cache") };
}

/** Text and structured content often say the same. Each keeps a place of its own, so that no number is summed twice. */
function recordsOf({ structuredContent, ...rest }: JsonObject): unknown[] {
  return [
    { text: textsOf(rest).flatMap((text) => decodeText(text).records), structuredContent: structuredContent ?? null },
  ];
}

/** A first reply that is the same in two fresh processes, and a second that has counted on from it by one. */
function inReplies(twice: History, once: History | undefined): Seen | undefined {
  const [[alone] = [], [first, second] = []] = [once, twice].map((history) =>
    (history ? (callsOf(history)[0]?.attempts ?? []) : [])
      .filter(succeeded)
      .map(({ reply }) => recordsOf(objectOf(reply?.result))),
  );
  if (!alone || !first || !second) return undefined;
  const measurer = new Measurer(new Places([], false), new Set());
  const [chance, again] = [alone, second].map(
    (other) => measurer.measure([{ changes: diffRecords(["/reply"], first, other) }], new Map(), twice).amounts,
  );
  const counted = [...(again ?? [])].find(
    ([feature, value]) => feature.kind !== "word" && value === 1 && !chance?.has(feature),
  );
  if (!counted) return undefined;
  return {
    level: "warning",
    cause: "reply",
    observed: `The same call, made again, is answered differently: ${describeFeature(counted[0])} has gone up by one.`,
  };
}
