import { stringifyJson } from "../../base/json.js";
import { count, duration, quote, visible } from "../../base/quote.js";
import { literalSecretsOf } from "../../plan/secrets.js";
import { environmentFor } from "../../plan/storable.js";
import { Variables } from "../../plan/variables.js";
import { shownWord } from "../../process/shell.js";
import type { Workspace } from "../../project/workspace.js";
import { FileContents, programWords, runnableIn } from "../../run/review-files.js";
import { CodeRedactor } from "../../secrets/code.js";
import { Redactor } from "../../secrets/redactor.js";
import { environmentOf } from "./environment.js";
import type { CommandSpec, Failure } from "./schema.js";
import { isIsolatedCommand, writtenIn } from "./spec.js";

export function failureText(failure: Failure): string {
  const { exitCode, stdoutContains, stderrContains, stdoutMatches, stderrMatches, test, message } = failure;
  const parts = [
    test && `the test ${quote(test)} fails${message ? ` with ${quote(message)}` : ""}`,
    exitCode !== undefined && `it exits with ${exitCode}`,
    stdoutContains && `stdout contains ${quote(stdoutContains)}`,
    stderrContains && `stderr contains ${quote(stderrContains)}`,
    stdoutMatches && `stdout matches ${quote(stdoutMatches)}`,
    stderrMatches && `stderr matches ${quote(stderrMatches)}`,
  ];
  return parts.filter(Boolean).join(" and ") || "it exits with anything but 0";
}

/** For a failure that is told from others by its signature alone. */
export function exactnessText({ test }: Failure): string {
  return `The failure is recognised by its error and assertion. Naming its text is more exact: ${test ? "--message (failure.message)" : "--stderr-contains (failure.stderrContains)"}.`;
}

/** An input may be a script, or a folder of tests, and so the very thing that runs. */
function inputLines({ run, shell = "", cwd, env = {}, input }: CommandSpec): string[] {
  if (input === undefined || input.env) return [];
  const { text, json, files } = input;
  const command = run ?? [shell];
  const contents = new FileContents();
  if (!files) {
    const mayRun = programWords(command).some((word) => word.includes("{{input}}"));
    const kind = text === undefined ? "JSON" : "text";
    return [`{{input}} is a ${kind} file:`, ...contents.lines(text ?? stringifyJson(json), mayRun)];
  }
  const runnable = runnableIn(files, { folder: "{{input}}", commands: [command], cwd, mentions: Object.values(env) });
  return [
    `{{input}} is a folder of ${count(Object.keys(files).length, "file")}:`,
    ...Object.entries(files).flatMap(([name, held]) => [
      `  ${shownWord(name)}`,
      ...contents.lines(held, runnable.has(name)),
    ]),
  ];
}

/** Redacted, but for what may be run. */
function shownSpec(given: CommandSpec): CommandSpec {
  const redactor = new Redactor(literalSecretsOf({ command: given }));
  const { run, shell, env, input } = given;
  const code = new CodeRedactor(redactor, run ? [run] : [], [
    shell ?? "",
    input?.text ?? "",
    ...Object.values(input?.files ?? {}),
  ]);
  const spec = redactor.value(given);
  const files = Object.entries(input?.files ?? {}).map(([name, text]) => [name, code.script(text)]);
  return {
    ...spec,
    run: run && code.command(run),
    shell: shell && code.script(shell),
    env: env && code.variables(env),
    input: input && {
      ...spec.input,
      text: input.text && code.script(input.text),
      files: input.files && Object.fromEntries(files),
      env: input.env && code.variables(input.env),
    },
  };
}

/** In plain words: what will start, how often, and what counts as the failure. The command is never cut. */
export function commandReview(given: CommandSpec, workspace: Workspace): string {
  const { root } = workspace;
  const environment = environmentFor(given, workspace);
  const spec = shownSpec(given);
  const { run, shell, cwd, input, times, concurrency, marker, failure } = spec;
  const env = Object.entries({ ...spec.env, ...input?.env }).map(([name, value]) => `${name}=${shownWord(value)}`);
  const { withheld } = environmentOf(given, root, environment);
  const missing = new Variables(root, environment).missingIn(writtenIn({ ...spec, shell: undefined }));
  const lines = [
    isIsolatedCommand(spec)
      ? "Isolated: each trial gets a fresh {{dir}}, which is removed afterwards. That is this plan's claim, not a sandbox: the command runs with your rights."
      : "REAL DATA: the command has no {{dir}}, so it acts on whatever it normally does. An approval covers one run.",
    "",
    run ? `Starts: ${run.map(shownWord).join(" ")}` : `Starts, through the shell: ${shell}`,
    `  in ${cwd ? shownWord(cwd) : "the project root"}, with Shakedown's environment${env.length > 0 ? `, and ${env.join("  ")}` : ""}`,
    withheld.length > 0 && `  less the credentials that it does not name: ${withheld.join(", ")}`,
    `  at most ${count(times, "time")}, ${concurrency === 1 ? "one" : concurrency} at a time, for up to ${duration(spec.timeoutMs)} each`,
    ...inputLines(spec),
    missing.length > 0 && `Not set here, so the run will be refused until they are: ${missing.join(", ")}.`,
    `A trial fails when ${failureText(failure)}.`,
    failure.report !== undefined && `The report is read from ${shownWord(failure.report)}.`,
    marker !== undefined && `It passes only if its output holds ${quote(marker)}.`,
    spec.keepEnv !== undefined && `The values of ${spec.keepEnv.join(", ")} are stored with the run.`,
    "Its output is stored, with credentials redacted.",
  ];
  return lines.flatMap((line) => (line === false ? [] : visible(line))).join("\n");
}
