import { stringifyJson, stringsIn } from "../base/json.js";
import { count, visible } from "../base/quote.js";
import { caseOf, type Fault } from "../faults/fault.js";
import { MOST_KILL_POINTS } from "../faults/kill/at-steps.js";
import type { Observe, ToolCall } from "../model/plan.js";
import { type Plan, type Scenario, WIDTH } from "../model/plan.js";
import { isContained } from "../plan/containment.js";
import { fillText, isPerCall, placeholdersIn } from "../plan/placeholders.js";
import { isIsolated, isToldOf, observerOf } from "../plan/plan.js";
import { previousOf } from "../plan/previous.js";
import { secretsOf } from "../plan/secrets.js";
import { storeCommandsOf, usesTrialName } from "../plan/store-commands.js";
import { textFilesOf } from "../plan/template.js";
import { madeUpCredentials } from "../plan/upstream/credentials.js";
import { isOffline } from "../plan/upstream/upstream.js";
import type { Variables } from "../plan/variables.js";
import { shownWord as word } from "../process/shell.js";
import { refusalOf } from "../protocol/http/gate.js";
import { CodeRedactor } from "../secrets/code.js";
import { Redactor } from "../secrets/redactor.js";
import { MAX_READINGS } from "../trial/workload.js";
import { MOST_VARIED } from "./controls.js";
import { ISOLATION_CONTROL } from "./isolation-control.js";
import { RESUMED_CONTROL } from "./resumed-control.js";
import { mayReuse, REUSE_CONTROL } from "./reuse-control.js";
import { containmentLine } from "./review-containment.js";
import { FileContents, type FileUse, runnableIn } from "./review-files.js";
import { shownPlan } from "./review-plan.js";
import { templateLines } from "./review-template.js";
import { upstreamLines } from "./review-upstream.js";
import {
  AIMS,
  aimsOf,
  faultsOf,
  faultTrialsOf,
  isBarred,
  isForReadOnlyTools,
  mayTakeTurns,
  mostTrialsOf,
  withheldFrom,
} from "./schedule.js";
import { SERIAL_RUNS, TRACED_CONTROLS } from "./step-controls.js";

/** The calls of the controls that follow the first: the same call twice, and the series in each order. */
const LATER_CONTROLS = { trials: 3, calls: 2 + 2 * WIDTH };

const callText = ({ tool, arguments: given }: ToolCall): string => `${word(tool)} ${stringifyJson(given ?? {})}`;

export interface ReviewContext {
  variables: Variables;
  allowRemote: readonly string[];
  notes: readonly string[];
  /** Only then are its values shown: a plan must not be a way to read the files of this machine. */
  envFileInProject: boolean;
  /** How the scenarios will be learnt, for a plan that has none yet. */
  exploring?: readonly string[];
}

/** In plain words: what will start, which calls are made and at most how often, on which data. Only long data is cut. */
export function reviewOf(plan: Plan, context: ReviewContext): string {
  const redactor = new Redactor(secretsOf(plan.target, plan.scenarios, context.variables, plan.upstream));
  const use = useOf(plan, plan.scenarios);
  const template = plan.template ? textFilesOf(plan.template) : {};
  const runnable = plan.scenarios.map((one) => runnableIn({ ...template, ...one.files }, useOf(plan, [one])));
  const scripts = [
    ...plan.scenarios.flatMap(({ files }, at) => [...(runnable[at] ?? [])].map((name) => files[name] ?? "")),
    ...[...runnableIn(template, use)].map((name) => template[name] ?? ""),
  ];
  const code = new CodeRedactor(redactor, use.commands, scripts);
  const shown = shownPlan(plan, runnable, redactor, code);
  const contents = new FileContents();
  const whole = { faultTrials: faultTrialsOf(shown), hasTrialName: usesTrialName(shown) };
  const scenarios = shown.scenarios.flatMap((scenario) => ["", ...scenarioLines(shown, scenario, contents, whole)]);
  const madeUp = isOffline(plan) ? madeUpCredentials(plan, context.variables) : undefined;
  const variables = context.variables.with(madeUp?.environment ?? {});
  const survey = ["", ...(context.exploring ?? ["A survey: it lists the tools and calls none."])];
  const lines = [
    ...[
      containmentLine(plan),
      isContained(plan) && isIsolated(plan) && !usesTrialName(plan) ? undefined : dataLine(plan),
    ].filter((line) => line !== undefined),
    "",
    ...targetLines(shown, { ...context, variables }, redactor),
    ...upstreamLines(plan, { ...context, redactor, madeUp }),
    ...templateLines(plan, use, code),
    ...(scenarios.length > 0 ? scenarios : survey),
    "",
    ...faultLines(plan, context.exploring !== undefined),
  ];
  return lines.map(visible).join("\n");
}

/** What each trial of an isolated plan has to itself. */
function ownDataOf(plan: Plan): string {
  const folder = "a fresh {{dir}}, which is removed afterwards";
  if (!usesTrialName(plan)) return folder;
  const end = plan.target.cleanup
    ? "for its cleanup command to remove"
    : "and with no target.cleanup, what is stored under it is left behind";
  const name = `a fresh name, {{trial}}, which begins with zq0, ${end}`;
  return isToldOf(plan.target, "dir") ? `${folder}, and ${name}` : name;
}

function dataLine(plan: Plan): string {
  const { scenarios } = plan;
  if (isIsolated(plan)) {
    return (
      `Isolated: each trial gets ${ownDataOf(plan)}. That is this plan's claim, not a sandbox: ` +
      "the target runs with your rights. The controls test the claim before any fault."
    );
  }
  const left =
    scenarios.length > 0
      ? "Whatever the calls below write, change or delete is left behind; their tokens begin with zq. "
      : "";
  if (plan.upstream?.forward)
    return `REAL DATA: upstream.forward passes the target's requests on. ${left}An approval covers one run.`;
  if (plan.upstream)
    return (
      "The target's API is a stand-in. Nothing else is isolated: it has no {{dir}} or {{trial}}, so any files or " +
      "database that it keeps outside HOME are REAL DATA. An approval covers one run."
    );
  return `REAL DATA: the target has no {{dir}} or {{trial}}, so it acts on whatever it normally does. ${left}An approval covers one run.`;
}

function targetLines(
  { target, scenarios, upstream, containment }: Plan,
  context: ReviewContext,
  redactor: Redactor,
): string[] {
  const { variables, allowRemote, notes, envFileInProject } = context;
  const { command, args, env, fileEnv, url, headers, prepare, cleanup } = target;
  const previous = previousOf(target);
  const pairs = (given: Record<string, string>, glue: string): string =>
    Object.entries(given)
      .map(([name, value]) => `${name}${glue}${word(value)}`)
      .join("  ");
  const written = [{ ...target, fileEnv: {} }, scenarios, upstream];
  const read = [
    ...new Set(
      placeholdersIn(written).flatMap(({ kind, name }) =>
        kind === "variable" && !/^(workspaceFolder(Basename)?|userHome)$/.test(name) ? name : [],
      ),
    ),
  ];
  const missing = variables.missingIn(written);
  const address =
    url &&
    fillText(url, (found) => (found.kind === "slot" ? "1" : (variables.get(found.name) ?? found.fallback ?? "")));
  const remote = address && URL.canParse(address) ? refusalOf(new URL(address), []) : undefined;
  const refusal = address && remote && refusalOf(new URL(address), allowRemote);
  // A refusal names the host.
  const hidesHost = !envFileInProject && placeholdersIn(url).some(({ name }) => Object.hasOwn(fileEnv, name));
  const why = hidesHost ? "that host is not this machine, and --allow-remote does not name it." : refusal;
  return [
    target.config && `Target: the server ${word(target.server ?? "")} in ${target.config}, read again at run time.`,
    command && `Starts: ${[command, ...args].map(word).join(" ")}`,
    command &&
      `  in ${target.cwd === "." ? (isContained({ containment }) ? "{{dir}}" : "the project root") : word(target.cwd)}, with HOME, PATH and a few such variables${Object.keys(env).length > 0 ? `, and ${pairs(env, "=")}` : ""}`,
    target.envFile &&
      `  and from ${target.envFile}${envFileInProject ? `: ${pairs(fileEnv, "=")}` : `, which is outside the project, so its values are not shown: ${namesIn(fileEnv)}`}`,
    previous && `For upgrade, first starts: ${[previous.command ?? "", ...previous.args].map(word).join(" ")}`,
    previous &&
      `  in ${previous.cwd === "." ? "the project root" : word(previous.cwd)}, with the target's environment${target.previous?.env ? `, and ${pairs(target.previous.env, "=")}` : ""}`,
    prepare && `Before each trial, runs: ${prepare.map(word).join(" ")}`,
    cleanup && `After each trial, runs: ${cleanup.map(word).join(" ")}`,
    (prepare || cleanup) &&
      `  in the project root, with ${command ? "the target's environment" : "HOME, PATH and a few such variables"}`,
    (prepare || cleanup) &&
      upstream &&
      "  NOT CONFINED: that runs with your real HOME, files and network, and is not led to the stand-in, so it can reach the real API.",
    url &&
      `Connects to: ${word(url)}${target.transport ? ` (${target.transport})` : ""}${Object.keys(headers).length > 0 ? `, with the headers ${pairs(headers, ": ")}` : ""}`,
    remote && (refusal ? `This will be refused: ${redactor.text(why || "")}` : "That host is not this machine."),
    target.protocol && `Protocol: ${target.protocol}.`,
    read.length > 0 && `Reads from the environment at run time: ${read.join(", ")}.`,
    missing.length > 0 && `Not set here, so the run will be refused until they are: ${missing.join(", ")}.`,
    ...notes.map((note) => redactor.text(note)),
  ].filter((line) => typeof line === "string");
}

/** In a file that is no envFile at all, such as a key, whatever stands before a `=` is read as a name. */
function namesIn(fileEnv: Record<string, string>): string {
  const all = Object.entries(fileEnv);
  const names = all.flatMap(([name, value]) => (/^[A-Za-z_]\w{0,63}$/.test(name) && /[^=]/.test(value) ? name : []));
  const others = all.length - names.length;
  return [...names, ...(others > 0 || all.length === 0 ? [count(others, "other variable")] : [])].join(", ");
}

function useOf({ target }: Plan, scenarios: readonly Scenario[]): FileUse {
  const versions = [target, previousOf(target)].filter((one) => one !== undefined);
  const commands = [
    ...versions.map(({ command = "", args }) => [command, ...args]),
    ...storeCommandsOf(target),
    ...scenarios.flatMap(({ observe, expect }) => [
      observe?.command ?? [],
      typeof expect.invariant === "object" ? expect.invariant.command : [],
    ]),
  ];
  return { folder: "{{dir}}", commands, cwd: versions.map(({ cwd }) => cwd).join(" "), mentions: stringsIn(target) };
}

function fileLines(plan: Plan, scenario: Scenario, contents: FileContents): string[] {
  const { files } = scenario;
  // A script of the template may run one of these.
  const template = plan.template ? textFilesOf(plan.template) : {};
  const runnable = runnableIn({ ...template, ...files }, useOf(plan, [scenario]));
  return Object.entries(files).flatMap(([name, text]) => [
    `  writes {{dir}}/${name} (${count(text.length, "character")}) before each start`,
    ...contents.lines(text, runnable.has(name)),
  ]);
}

/** What is worked out from every scenario, and so only once. */
interface WholePlan {
  faultTrials: ReturnType<typeof faultTrialsOf>;
  hasTrialName: boolean;
}

function scenarioLines(plan: Plan, scenario: Scenario, contents: FileContents, whole: WholePlan): string[] {
  const { repeat, retries } = plan.limits;
  const faults = whole.faultTrials.filter((trial) => trial.scenario === scenario && !isBarred(trial.fault, plan));
  const isolated = isIsolated(plan);
  const reuses = mayReuse(plan, faults);
  // On real data, a loss is followed by one more call.
  const probeCall = isolated ? 0 : 1;
  const triesOf = (fault: Fault): number =>
    reuses && fault.reusesProcess ? 1 + AIMS : aimsOf(fault, isolated) * (mayTakeTurns(fault, plan) ? 2 : 1);
  const total = (each: (fault: Fault) => number): number =>
    repeat * faults.reduce((sum, one) => sum + each(one.fault) * mostTrialsOf(one, isolated) * triesOf(one.fault), 0);
  const inFaults = total((fault) => fault.sends({ retries, isolated }) + (fault.state ? probeCall : 0));
  const varied = isolated ? MOST_VARIED : 0;
  const isolation = isolated && whole.hasTrialName ? ISOLATION_CONTROL : { trials: 0, calls: 0 };
  const traced = isolated && faults.some(({ fault }) => fault.traced) ? TRACED_CONTROLS : { trials: 0, calls: 0 };
  const resumed = isolated && scenario.setup.length > 0 ? RESUMED_CONTROL : { trials: 0, calls: 0 };
  const reused = reuses ? REUSE_CONTROL : { trials: 0, calls: 0 };
  const pairs = faults.filter(({ fault, variant }) => isolated && caseOf(fault, variant)?.tool === "alongside");
  const alongside = pairs.length > 0 ? (scenario.alongside ?? []) : [];
  const serial = SERIAL_RUNS * alongside.length;
  const raced = repeat * pairs.reduce((sum, one) => sum + mostTrialsOf(one, true) * aimsOf(one.fault, true), 0);
  const controls = [LATER_CONTROLS, isolation, traced, resumed, reused];
  const ofControls = (what: "trials" | "calls"): number =>
    controls.reduce((sum, control) => sum + control[what], repeat + varied + serial);
  const inControls = ofControls("calls");
  const trials = total(() => 1) + ofControls("trials");
  const again = isolated || scenario.expect.private || plan.upstream ? total(({ setups = 1 }) => setups - 1) : 0;
  const { invariant } = scenario.expect;
  const observer = observerOf(plan, scenario);
  const readings = trials * MAX_READINGS * (isolated ? 4 : 1) * (isPerCall(observer) ? WIDTH + 1 : 1);
  return [
    `Scenario ${word(scenario.name)}, in at most ${count(trials, "trial")}:`,
    ...fileLines(plan, scenario, contents),
    ...scenario.setup.map(
      (step) =>
        `  setup, once a ${again > 0 ? "session" : "trial"} (at most ${count(trials + again, "time")}): ${callText(step)}`,
    ),
    ...(resumed.trials > 0
      ? ["    and again in each further process that needs it, up to five times where it is refused"]
      : []),
    `  calls ${callText(scenario.call)}`,
    `    at most ${count(inFaults + inControls, "time")}: ${inControls} in controls and ${inFaults} under faults, with up to ${retries} ${retries === 1 ? "retry" : "retries"} of a call`,
    ...(isolated ? [`    in up to ${varied} of the controls, one of its numbers is doubled, or changed by one`] : []),
    ...alongside.map(
      (call) => `  alongside it, at most ${(serial + raced) / alongside.length} times: ${callText(call)}`,
    ),
    ...(faults.some(({ fault }) => fault.startsPrevious)
      ? ["    under upgrade, some go to the previous version, and some of those lack one argument"]
      : []),
    observer
      ? `  ${observerText(observer)}${observer.files || observer.upstream ? "" : `, at most ${readings} times`}`
      : "  reads no state: add an observe to judge what the call does",
    ...(typeof invariant === "object"
      ? [`  checks the state by running ${invariant.command.map(word).join(" ")}, at most ${readings} times`]
      : []),
  ];
}

function observerText({ tool, arguments: given, resource, command, files, upstream }: Observe): string {
  if (upstream)
    return `reads the state from the writes that the stand-in applied${files ? ", and the files in {{dir}}" : ""}`;
  if (tool) return `reads the state by calling ${callText({ tool, arguments: given })}`;
  if (resource) return `reads the state from the resource ${word(resource)}`;
  return command
    ? `reads the state by running ${command.map(word).join(" ")}`
    : `reads the state from the files in {{dir}}${files === "." ? "" : `/${files}`}`;
}

function faultLines(plan: Plan, explores: boolean): string[] {
  const used = new Set(faultTrialsOf(plan).map(({ fault }) => fault));
  const barred = faultsOf(plan).filter((fault) => isBarred(fault, plan));
  const faults = faultsOf(plan).filter((fault) => used.has(fault) && !barred.includes(fault));
  const careful = plan.faults === "default" && plan.scenarios.length > 0 && !isIsolated(plan);
  const names = (wanted: boolean): string =>
    faults
      .filter((fault) => (careful && isForReadOnlyTools(fault, plan)) === wanted)
      .map(({ name }) => name)
      .join(", ");
  const toCome = plan.faults === "default" ? "all that apply to each tool" : plan.faults.join(", ");
  const listed = explores ? toCome : names(false);
  const { timeoutMs, repeat } = plan.limits;
  const withheld = withheldFrom(plan);
  const forceful = faults.some(({ name }) => name === "kill" || name === "disk-full") && !isIsolated(plan);
  return [
    `Faults: ${listed || "none, the control alone"}.`,
    careful && `Only on tools that say they are read-only: ${names(true)}.`,
    faults.some((fault) => mayTakeTurns(fault, plan)) &&
      "Trials of a read-only tool overlap while it waits for its API. One in which the target does not start beside another is made again, alone.",
    withheld.length > 0 && `Left out on real data unless named: ${withheld.join(", ")}.`,
    isIsolated(plan) &&
      plan.scenarios.length > 0 &&
      faults.some(({ traced }) => traced) &&
      "To stop the target between its writes, some trials load a hook through NODE_OPTIONS and PYTHONPATH, or run it under strace.",
    isIsolated(plan) &&
      faults.some(({ name }) => name === "kill") &&
      `kill tries at most ${MOST_KILL_POINTS} such points for each scenario in a round.`,
    barred.length > 0 && `Skipped on real data, though named: ${barred.map(({ name }) => name).join(", ")}.`,
    forceful && "The target will be stopped in the middle of a write, which can destroy its real data.",
    `${count(repeat, "round")}; each answer has ${timeoutMs} ms; ${plan.evidence === "full" ? "frames and states are stored, with credentials redacted" : "only hashes are stored"}.`,
  ].filter((line) => typeof line === "string");
}
