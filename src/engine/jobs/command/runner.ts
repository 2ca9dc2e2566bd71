import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { TrialLabel } from "../../../../store/trials.js";
import { readText } from "../../base/document.js";
import { type JsonObject, stringifyJson } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { messageOf } from "../../base/user-error.js";
import type { ActionEvent, ExitEvent, StartEvent, StderrEvent } from "../../model/event.js";
import { programIn } from "../../plan/launch.js";
import { fillText, type Lookup, usesSlot } from "../../plan/placeholders.js";
import { environmentFor } from "../../plan/storable.js";
import { Variables } from "../../plan/variables.js";
import { freePort } from "../../process/ports.js";
import type { Command } from "../../process/process-tree.js";
import { removeFolder } from "../../process/remove-folder.js";
import { runCommand, type Stream } from "../../process/run-command.js";
import type { Scratch } from "../../process/scratch.js";
import type { RunWriter } from "../../run/writer.js";
import { Redactor } from "../../secrets/redactor.js";
import { vaultVariablesIn } from "../../secrets/vault.js";
import type { Place } from "../../trial/run-context.js";
import { environmentOf } from "./environment.js";
import type { Judged, Shown } from "./judge.js";
import type { KeptEnvironment } from "./kept-environment.js";
import { type TestResult, testResultIn } from "./report.js";
import type { CommandSpec, Input } from "./schema.js";
import { shellCommand } from "./shell.js";
import { writtenIn } from "./spec.js";

/** Output is stored in pieces of whole lines, small enough for a page to show each in full. */
const PIECE = /[\s\S]{1,900}$|[\s\S]{0,900}\n|[\s\S]{1,900}/gu;

const MAX_TOTAL_OUTPUT_BYTES = 256 * 1024 * 1024;
/** The output of each run so far, by its scratch folder: a search has a runner for each of its steps. */
const OUTPUT_BYTES = new WeakMap<Scratch, number>();

export interface CommandTrial extends Judged {
  id: string;
  /** The numbers of its last events. */
  proof: number[];
}

type Trials = Pick<RunWriter, "trial" | "scratch" | "signal">;
type CommandEvent =
  | StartEvent
  | { kind: "stdout"; text: string }
  | StderrEvent
  | ({ kind: "test"; name?: string } & TestResult)
  | ActionEvent
  | ExitEvent;
type RecordEvent = (event: CommandEvent) => void;

/** Runs a command as trials. Making one refuses a command that cannot run here, before anything starts. */
export class CommandRunner {
  readonly redactor: Redactor;
  private readonly variables: Variables;
  private readonly inherited: Record<string, string>;
  /** Making and removing a folder takes longer than a trivial command does. */
  private readonly needsFolder: boolean;

  constructor(
    readonly spec: CommandSpec,
    private readonly place: Place,
  ) {
    const environment = environmentFor(spec, place);
    const { inherited, secrets } = environmentOf(spec, place.root, environment);
    this.variables = new Variables(place.root, environment);
    this.variables.require(writtenIn({ ...spec, shell: undefined }));
    // A shell would take an unset one for empty, and the command would not be the one that failed.
    this.variables.require(vaultVariablesIn(spec.shell).map((name) => `\${${name}}`));
    this.redactor = new Redactor(secrets);
    this.inherited = inherited;
    this.needsFolder = Boolean(spec.input || spec.failure.test) || usesSlot(writtenIn(spec), "dir", "report");
  }

  /** The values that `keepEnv` asks for, as the command gets them. */
  keptEnvironment(): KeptEnvironment | undefined {
    const { keepEnv, env, input } = this.spec;
    const all = { ...this.inherited, ...env, ...input?.env };
    return keepEnv && this.redactor.value(Object.fromEntries(keepEnv.map((name) => [name, all[name] ?? null])));
  }

  /** Whether the run has had more output than it stores. Its trials are judged on all of theirs. */
  isOverTotal(scratch: Scratch): boolean {
    return (OUTPUT_BYTES.get(scratch) ?? 0) > (this.spec.maxTotalOutputBytes ?? MAX_TOTAL_OUTPUT_BYTES);
  }

  /** One trial, in a fresh folder and process. Nothing of it outlives the call. */
  async trial(
    writer: Trials,
    label: TrialLabel,
    judge: (shown: Shown) => Judged,
    n: number = 1,
  ): Promise<CommandTrial> {
    const trial = writer.trial(label);
    const began = performance.now();
    let events = 0;
    const record: RecordEvent = ({ kind, ...fields }) => {
      events++;
      trial.event(Math.round(performance.now() - began), kind, stringifyJson({ kind, ...this.redactor.value(fields) }));
    };
    const folder = this.needsFolder ? writer.scratch.newFolder() : "";
    let judged: Judged;
    try {
      const shown = await this.run(writer, folder, n, record);
      const stopped = !shown.exit && writer.signal.aborted;
      judged = stopped ? { verdict: "inconclusive", reason: messageOf(writer.signal.reason) } : judge(shown);
    } catch (error) {
      // A system error, such as a full disk or too long an argument, is this trial's. Any other is a bug of ours.
      if (!(error instanceof Error && "syscall" in error)) throw error;
      judged = { verdict: "inconclusive", reason: `It could not be started: ${error.message}.`, permanent: true };
    } finally {
      if (folder) removeFolder(folder);
    }
    const reason = judged.reason && this.redactor.text(judged.reason);
    trial.end(judged.verdict, reason);
    const proof = Array.from({ length: Math.min(events, 8) }, (_, back) => events - back).reverse();
    return { ...judged, reason, id: trial.id, proof };
  }

  private async run({ scratch, signal }: Trials, folder: string, n: number, record: RecordEvent): Promise<Shown> {
    const { spec } = this;
    const slots: JsonObject = {
      n,
      dir: join(folder, "data"),
      report: join(folder, "report.xml"),
      input: spec.input && writeInput(spec.input, folder),
      port: usesSlot(writtenIn(spec), "port") ? await freePort() : undefined,
    };
    if (folder) mkdirSync(join(folder, "data"));
    const lookup: Lookup = (found) => (found.kind === "slot" ? slots[found.name] : this.variables.value(found));
    const command = this.command(lookup);
    const report = resolve(command.cwd, fillText(spec.failure.report ?? "{{report}}", lookup));
    const before = spec.failure.test && stampOf(report);
    // Node would blame the program for a folder that is missing.
    statSync(command.cwd);

    record({ kind: "start", command: [command.command, ...command.args].join(" ") });
    const dropped = new Set<Stream>();
    const ran = await runCommand(command, {
      ...spec,
      scratch,
      signal,
      log: (stream, text) => {
        for (const piece of this.redactor.text(text).match(PIECE) ?? []) {
          OUTPUT_BYTES.set(scratch, (OUTPUT_BYTES.get(scratch) ?? 0) + Buffer.byteLength(piece));
          if (this.isOverTotal(scratch)) dropped.add(stream);
          else record({ kind: stream, text: piece });
        }
      },
    });
    for (const stream of dropped) record({ kind: stream, text: "[Shakedown keeps no more output in this run]\n" });
    for (const stream of ran.cut) record({ kind: stream, text: `[Shakedown keeps no more ${stream} in this trial]\n` });
    const test = spec.failure.test && ran.exit ? this.readTest(report, before, spec.failure.test) : undefined;
    if (test) record({ kind: "test", name: spec.failure.test, ...test });
    if (ran.exit) record({ kind: "exit", code: ran.exit.code, signal: ran.exit.signal });
    else record({ kind: "action", action: "kill", detail: signal.aborted ? "The run ended." : "Its time was up." });
    return { ...ran, test, folders: { root: this.place.root, cwd: command.cwd } };
  }

  private readTest(report: string, before: string | undefined, test: string): TestResult {
    const now = stampOf(report);
    const name = `The report ${quote(this.spec.failure.report ?? "{{report}}")}`;
    if (now === before)
      return { status: "unknown", reason: `${name} was not written${now ? " afresh" : ""} by this trial.` };
    try {
      return testResultIn(readText(report, name), test, this.redactor);
    } catch (error) {
      return { status: "unknown", reason: messageOf(error) };
    }
  }

  private command(lookup: Lookup): Command {
    const { run = [], shell, cwd: folder = ".", env, input } = this.spec;
    const cwd = resolve(this.place.root, fillText(folder, lookup));
    const named = Object.entries({ ...env, ...input?.env }).map(([name, value]) => [name, fillText(value, lookup)]);
    const where = { cwd, env: { ...this.inherited, PWD: cwd, ...Object.fromEntries(named) } };
    if (shell !== undefined) return { cwd, ...shellCommand(shell, lookup, where.env) };
    const [command = "", ...args] = run.map((argument) => fillText(argument, lookup));
    return { ...where, command: programIn(cwd, command), args };
  }
}

/** Changes whenever the file is written, even with the same bytes. */
function stampOf(path: string): string | undefined {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}`;
}

/** Writes a trial's own copy of the input, and returns its path. */
function writeInput({ text, json, files, env }: Input, folder: string): string | undefined {
  if (env) return undefined;
  const path = join(folder, files ? "input" : text === undefined ? "input.json" : "input.txt");
  if (files) mkdirSync(path);
  else writeFileSync(path, text ?? `${stringifyJson(json)}\n`);
  for (const [name, content] of Object.entries(files ?? {})) {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    writeFileSync(join(path, name), content);
  }
  return path;
}
