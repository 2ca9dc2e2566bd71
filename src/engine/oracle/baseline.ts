import { objectOf } from "../base/json.js";
import { callsOf, eventsOf, type FileChange, filesAt, type History, observation, toolOf } from "../model/history.js";
import { hint, type ToolInfo } from "../model/mcp.js";
import type { ModelName, PartModel } from "../model/plan.js";
import { learnRecordRules, type RecordRule } from "./comparison/records.js";
import { type Durability, durabilityOf } from "./inference/durability.js";
import { applyModel, keepModels, modelsOf } from "./inference/models.js";
import { givenIn, type InferredParts, inferParts, numbersIn } from "./inference/parts.js";
import { repeatedSetupIn } from "./inference/resuming.js";
import { type Controls, type Samples, samplesOf } from "./inference/samples.js";
import { learnWholeRecords, type WholeRecord } from "./inference/whole-records.js";
import type { Place } from "./places.js";
import { type Points, pointsOf } from "./points.js";
import { learnQuota, type Quota } from "./quota.js";
import { LATE } from "./reader.js";
import { marksOf, marksOfText, Replies, ReplyPattern } from "./replies.js";
import { learnOrders, type SerialOrders } from "./serial-orders.js";
import { type ApiUse, apiUseOf } from "./upstream/needs.js";
import { valuesIn } from "./words.js";

/** What is known of a scenario beside its controls. */
export interface Premises {
  isolated: boolean;
  /** Isolated, and its data may be outside `{{dir}}`, under `{{trial}}`. */
  external?: boolean;
  /** Whatever the target writes is the trial's own, so there is no claim to test. */
  contained?: boolean;
  /** From a regression: what the parts did when the failure was found. */
  models?: readonly PartModel[];
}

/** What is normal for one scenario, as its controls show it. */
export interface Baseline extends InferredParts {
  isolated: boolean;
  external: boolean;
  contained: boolean;
  tool?: ToolInfo;
  /** Whether the plain call was answered as the plan expects. Nothing below means much if it was not. */
  works: boolean;
  /** The call is not meant to write: the tool is read-only, the plan expects an error, or it only reads its API. */
  readsOnly: boolean;
  /** Some part of the state shows the call. */
  visible: boolean;
  /** There is a write to lose: it shows, a file changed, or the plan speaks of one. */
  writes: boolean;
  /** In the call's arguments. */
  numbers: number[];
  callMs: number;
  /** How long after its reply a write became visible. */
  lagMs: number;
  /** How long after its reply a write reached the files. Absent where it had not by the exit. */
  storeLagMs?: number;
  /** The files in `{{dir}}` that the call changed. */
  changedFiles: FileChange[];
  /** It changed any, at once or as the target left. */
  touchesDir: boolean;
  controls: Controls;
  samples?: Samples;
  replies: Replies;
  /** What the series was told where it was refused. */
  refusals: ReplyPattern;
  /** The observer's errors that are a normal state, such as "not found" before the first write. */
  normalErrors: ReplyPattern[];
  /** How many distinct calls in a row succeed. */
  repeatable: number;
  /** Alike calls are refused from some number on, and still are after a pause and a restart. */
  runsOut: boolean;
  /** Calls are all accepted, and from some number on are stored as something less. */
  quota?: Quota;
  /** A call may be refused for the sake of which calls came before it. */
  dependsOnOrder: boolean;
  /** The numbers of the setup calls that each new process needs, as one that logs in or chooses a project. */
  setupAgain: number[];
  /** With those, the call works in a new process. */
  resumes: boolean;
  /** How many calls in a row are known to leave a state that the models explain. */
  longSeries: number;
  /** How many progress notifications a call sends. */
  progress: number;
  /** Absent where its steps could not be followed. */
  points?: Points;
  /** For each call alongside. Absent where its controls failed. */
  orders: Array<SerialOrders | undefined>;
  /** Whether the same call, made again, applies again. Absent where that is not known. */
  repeats?: boolean;
  durability?: Durability;
  recordRules: ReadonlyMap<Place, RecordRule>;
  wholeRecords: ReadonlyMap<string, WholeRecord>;
  models: PartModel[];
  /** Absent where the call sent no request to a stand-in. */
  api?: ApiUse;
  /** The model that the plan or the regression asks for, and that no part could be held to. */
  unmetModel?: ModelName;
}

export function learn(controls: Controls, premises: Premises): Baseline {
  const { once, series } = controls;
  const tool = once && toolOf(once);
  const expect = once?.scenario?.expect ?? {};
  const samples = samplesOf(controls);
  const parts: InferredParts = samples
    ? inferParts(samples, controls, premises.isolated, hint(tool, "readOnlyHint"))
    : { tokens: [], amounts: [], ignored: [] };
  const visible = parts.tokens.length + parts.amounts.length > 0;
  // One call cannot show what a part keeps.
  const modelled = samples && visible && series ? samples : undefined;
  const unmetInPlan = modelled && expect.model && !applyModel(parts, expect.model, modelled) ? expect.model : undefined;
  const unmetModel = unmetInPlan ?? (modelled && keepModels(parts, premises.models ?? [], modelled, sendsToken(once)));

  const replies = samples?.replies ?? new Replies();
  const refused = [series, controls.reversed].map((history) =>
    history ? callsOf(history).filter((call) => replies.outcomeOf(call, history.dir) !== "acknowledged") : [],
  );
  const refusals = refused.flatMap((calls, index) =>
    calls.flatMap(({ attempts }) =>
      attempts.map((one) => marksOf(one, (index ? controls.reversed : series)?.dir ?? "")),
    ),
  );
  const changedFiles = (filesAt(once, "after") ?? []).filter(({ form }) => form !== "folder" || !visible);
  const touchesDir = changedFiles.length + (filesAt(once, "exit")?.length ?? 0) > 0;
  const api = apiUseOf(once);
  const onlyAsksApi = api !== undefined && !api.needs.some(({ writes }) => writes);
  // Where nothing can be written unseen, a call that must succeed and changes nothing is a read.
  const isMeantToRead = onlyAsksApi || Boolean(premises.contained && expect.succeeds);
  const readsOnly =
    hint(tool, "readOnlyHint") ||
    Boolean(expect.fails) ||
    (isMeantToRead && !visible && !touchesDir && !hasOwnObserver(once));
  const repeatable = series ? (refused[0]?.[0]?.n ?? Number.POSITIVE_INFINITY) - 1 : 1;
  const { callsDiffer } = givenIn(controls, premises.isolated);
  const durability = samples && once && durabilityOf(parts, samples, once, controls.isolation);
  const noisy = new Set([...(samples?.idle?.amounts.keys() ?? [])].map(({ place }) => place.name));
  return {
    ...parts,
    ...timesOf(once, visible),
    isolated: premises.isolated,
    external: premises.external ?? false,
    contained: premises.contained ?? false,
    tool,
    works: once !== undefined && !once.ended,
    readsOnly,
    numbers: numbersIn(once),
    visible,
    writes: !readsOnly && (visible || touchesDir || sendsToken(once) || hasOwnObserver(once)),
    changedFiles,
    touchesDir,
    controls,
    samples,
    replies,
    refusals: new ReplyPattern(refusals),
    normalErrors: normalErrorsIn(controls),
    repeatable,
    runsOut: !callsDiffer && staysRefused(controls.traced, repeatable, replies),
    quota: modelled && premises.isolated && !callsDiffer ? learnQuota(modelled, controls.traced) : undefined,
    dependsOnOrder: callsDiffer && refused.some(({ length }) => length > 0),
    setupAgain: durability?.durable ? repeatedSetupIn(controls.resumed ?? once) : [],
    resumes: once?.scenario?.setup.length === 0 || controls.resumed !== undefined,
    longSeries: 0,
    progress: progressIn(once),
    points: pointsOf(controls.traced),
    orders: (once?.scenario?.alongside ?? []).map((_, index) => learnOrders(controls.serial?.[index] ?? [], noisy)),
    repeats: repeatsIn(parts),
    durability,
    models: modelled ? modelsOf(parts.tokens, parts.amounts) : [],
    unmetModel,
    api,
    recordRules: recordRulesOf(series, modelled, parts),
    wholeRecords: series && modelled ? learnWholeRecords(series, modelled.reader) : new Map(),
  };
}

/** The traced control makes as many calls as the series took, and one more later. */
function staysRefused(traced: History | undefined, repeatable: number, replies: Replies): boolean {
  const outcomes = (traced ? callsOf(traced) : []).map((call) => replies.outcomeOf(call, traced?.dir ?? ""));
  return outcomes.length === repeatable + 1 && outcomes.findIndex((one) => one !== "acknowledged") === repeatable;
}

function progressIn(once: History | undefined): number {
  const id = once && callsOf(once)[0]?.attempts[0]?.id;
  if (!once || id === undefined) return 0;
  return eventsOf(once, "received").filter(
    ({ session, message }) =>
      session === eventsOf(once, "ready")[0]?.session && objectOf(message.params).progressToken === id,
  ).length;
}

/** Whether the first call carries a token. */
export function sendsToken(history: History | undefined): boolean {
  const [call] = history ? callsOf(history) : [];
  return call !== undefined && JSON.stringify(call.arguments).includes(call.token);
}

/** A file that is only added to may be a log, whose lines each process numbers for itself. */
function recordRulesOf(
  series: History | undefined,
  samples: Samples | undefined,
  { tokens }: InferredParts,
): Baseline["recordRules"] {
  const last = series && eventsOf(series, "state").at(-1);
  if (!series || !last || !samples) return new Map();
  const data = tokens.filter(({ appendOnly }) => !appendOnly || tokens.every((other) => other.appendOnly));
  const rules = [...learnRecordRules(series, last, samples.reader)];
  return new Map(rules.filter(([place]) => data.some(({ source }) => source === place.source)));
}

function hasOwnObserver(once: History | undefined): boolean {
  const { ignore: _, ...observer } = once?.scenario?.observe ?? {};
  return Object.keys(observer).length > 0;
}

/** A first look at the files that comes later than this does not show that the write was there at the reply. */
const PROMPT_LOOK_MS = 150;

function timesOf(once: History | undefined, visible: boolean): Pick<Baseline, "callMs" | "lagMs" | "storeLagMs"> {
  const attempt = once && callsOf(once)[0]?.attempts[0];
  if (!once || !attempt?.reply) return { callMs: 0, lagMs: 0 };
  const [sent = 0, answered = 0] = [attempt.seq, attempt.reply.seq].map((seq) => once.events[seq - 1]?.at);
  const late = visible ? observation(once, LATE) : undefined;
  const looks = eventsOf(once, "files").filter(({ label }) => label === "after");
  const stored = looks.at(-1)?.changed.length ? looks.at(-1) : undefined;
  return {
    callMs: answered - sent,
    lagMs: late ? late.at - answered : 0,
    storeLagMs: stored && (looks.length > 1 || stored.at - answered > PROMPT_LOOK_MS ? stored.at - answered : 0),
  };
}

/** A part that may be a log, or a number that may be a revision, leaves it open. */
function repeatsIn({ tokens, amounts }: InferredParts): boolean | undefined {
  const all = [
    ...tokens.map(({ repeats, appendOnly }) => ({ repeats, certain: !appendOnly || tokens.length === 1 })),
    ...amounts.map(({ again, role }) => ({
      repeats: again === undefined ? again : again !== 0,
      certain: role !== "unclear",
    })),
  ];
  if (all.some(({ repeats, certain }) => repeats && certain)) return true;
  return all.length > 0 && all.every(({ repeats }) => repeats === false) ? false : undefined;
}

function normalErrorsIn({ once, twice, series, reversed }: Controls): ReplyPattern[] {
  const errors = (early: boolean): Set<string>[] =>
    [once, twice, series, reversed].flatMap((history) =>
      (history ? eventsOf(history, "state") : [])
        .filter(({ label }) => label.startsWith("before") === early)
        .flatMap(({ parts }) =>
          parts.flatMap(({ failed, text }) => (failed ? marksOfText(text, history?.dir ?? "") : [])),
        ),
    );
  return [new ReplyPattern(errors(true)), new ReplyPattern(once && asksAboutTheCall(once) ? errors(false) : [])];
}

/** An observer that names what the call names may rightly fail afterwards, as a lookup does after a delete. */
function asksAboutTheCall(once: History): boolean {
  const { ignore: _, tool: __, ...observer } = once.scenario?.observe ?? {};
  const textsIn = (value: unknown): string[] => valuesIn(value).map(String);
  const named = textsIn(once.scenario?.call.arguments).filter((text) => text.length > 0);
  return textsIn(observer).some((text) =>
    named.some((name) => text === name || (name.length > 2 && text.includes(name))),
  );
}
