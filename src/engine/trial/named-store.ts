// `{{trial}}`: a database, a schema or a prefix of keys, which the plan's own commands make and remove.
import { named, quoteEnd } from "../base/quote.js";
import { within } from "../base/wait.js";
import { Inconclusive } from "../model/event.js";
import type { StoreCommandEvent } from "../model/history.js";
import { fillText, type Lookup, usesSlot } from "../plan/placeholders.js";
import { safeEnvironment } from "../process/environment.js";
import { freePort } from "../process/ports.js";
import { startProblem } from "../process/process-tree.js";
import { type CommandResult, runCommand } from "../process/run-command.js";
import { shownWord } from "../process/shell.js";
import { MAX_LOG_CHARACTERS } from "./history-writer.js";
import type { Resource } from "./resources.js";
import type { Trial } from "./trial.js";

const KEPT_CHARACTERS = 8000;
const QUOTED_CHARACTERS = 400;

export class NamedStore implements Resource {
  readonly slots: { trial: string };
  /** Set for as long as there may be something for `cleanup` to remove. */
  private owner: Trial | undefined;

  constructor(name: string) {
    this.slots = { trial: name };
  }

  /** Runs `target.prepare`. Throws `Inconclusive` where that fails. */
  async prepare(trial: Trial): Promise<void> {
    trial.signal.throwIfAborted();
    this.owner = trial;
    // A database that is being made as the run stops is made all the same, so the command gets a moment to end.
    const patience = new AbortController();
    const running = run(trial, "prepare", patience.signal);
    await within(running, trial.context.plan.limits.startMs, trial.signal).catch(async () => {
      await within(running, trial.context.waits.exitMs);
      patience.abort();
    });
    const { event, cutShort } = (await running) ?? {};
    // One that says it failed may have found the name taken. One that we cut short has said nothing.
    if (event?.problem && !cutShort) this.owner = undefined;
    trial.signal.throwIfAborted();
    if (event?.problem) throw new Inconclusive(failureOf(event));
  }

  /** Runs `target.cleanup`, also where the run has been stopped. A failure is in the history, and changes no verdict. */
  async release(): Promise<void> {
    const { owner } = this;
    this.owner = undefined;
    if (owner) await run(owner, "cleanup");
  }
}

/** For a command with a `problem`. */
export function failureOf({ field, command, problem, text }: StoreCommandEvent): string {
  const output = text.trim() === "" ? "" : ` Its output: ${quoteEnd(text.trim(), QUOTED_CHARACTERS)}`;
  return `target.${field} (${named(command)}) ${problem}.${output}`;
}

/** In the project root, with the target's environment. Absent where the plan has no such command. */
async function run(
  trial: Trial,
  field: StoreCommandEvent["field"],
  signal?: AbortSignal,
): Promise<{ event: StoreCommandEvent; cutShort: boolean } | undefined> {
  const { plan, place, redactor } = trial.context;
  const written = plan.target[field];
  if (!written) return undefined;
  const lookup = await lookupOf(trial);
  const words = written.map((word) => fillText(word, lookup));
  const [command = "", ...args] = words;
  const env = trial.context.command(lookup)?.env ?? safeEnvironment(place.environment);
  const result = await runCommand(
    { command, args, cwd: place.root, env },
    { timeoutMs: plan.limits.startMs, maxOutputBytes: MAX_LOG_CHARACTERS, scratch: trial.scratch, signal },
  );
  const event: StoreCommandEvent = {
    kind: "command",
    field,
    command: redactor.value(words).map(shownWord).join(" "),
    problem: problemOf(result, signal),
    text: redactor.text(`${result.stdout}${result.stderr}`).slice(-KEPT_CHARACTERS),
  };
  trial.historyWriter.record(event);
  return { event, cutShort: !result.exit };
}

/** The environment may hold `{{port}}`, which has no value until the target starts. */
async function lookupOf({ caller, context }: Trial): Promise<Lookup> {
  const own = caller.lookup();
  const port = usesSlot(context.plan.target, "port") ? await freePort() : undefined;
  return (found) => (found.kind === "slot" && found.name === "port" ? (own(found) ?? port) : own(found));
}

function problemOf({ exit }: CommandResult, signal: AbortSignal | undefined): string | undefined {
  if (!exit) return signal?.aborted ? "was stopped with the run" : "did not end within limits.startMs";
  if (exit.error) return startProblem(exit.error);
  if (exit.signal) return `was ended by ${exit.signal}`;
  return exit.code === 0 ? undefined : `exited with code ${exit.code}`;
}
