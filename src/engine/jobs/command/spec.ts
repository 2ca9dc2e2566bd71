// Reads and checks a command as its author wrote it.
import { readFileSync, statSync } from "node:fs";
import { basename, sep } from "node:path";
import { mapStrings, parseJson, stringsIn } from "../../base/json.js";
import { escapeRegExp, named, quote } from "../../base/quote.js";
import { messageOf, UserError } from "../../base/user-error.js";
import { checkSlots, usesSlot } from "../../plan/placeholders.js";
import { MAX_PLAN_BYTES, portable } from "../../plan/plan.js";
import { literalSecretsOf, refuseInlineSecrets, refuseSecrets } from "../../plan/secrets.js";
import { filesUnder, insideProject, pathFrom, ROOT_VARIABLE, staysBelow, upTo } from "../../project/files.js";
import { Redactor } from "../../secrets/redactor.js";
import type { CommandInput, CommandSpec, Input } from "./schema.js";

export const SLOTS: readonly string[] = ["dir", "input", "report", "n", "port"];
const MOST_INPUT_FILES = 1000;

/** The parts of a command in which placeholders are filled. */
export function writtenIn({ run, shell, cwd, env, input }: CommandInput): unknown[] {
  return [run, shell, cwd, env, input?.env];
}

/** As for a target, `{{dir}}` is the user's claim that the command keeps its data there. */
export const isIsolatedCommand = (spec: CommandSpec): boolean => usesSlot(writtenIn(spec), "dir");

export function commandTitle(command: CommandSpec): string {
  const { run, shell = "" } = new Redactor(literalSecretsOf({ command })).value({
    run: command.run,
    shell: command.shell,
  });
  const words = (run ?? shell.trim().split(/\s+/)).filter((word) => /^[^-][^\s{=]*$/.test(word));
  const short = words.slice(0, 3).map((word) => basename(word));
  return named(short.join(" ") || "command");
}

/** Matches a folder's path where it stands whole in a script or an argument. */
export const mentionOf = (folder: string): RegExp =>
  new RegExp(`(?<![\\w.}\\\\-])${escapeRegExp(folder)}(?=$|[/\\\\\\s"'\`;&|<>):,])`, "g");

/** Names the project root by its variable, also where a script goes on after it, so that a checkout can take its place. */
function rooted<T>(value: T, root: string): T {
  return root === sep ? value : mapStrings(value, (text) => text.replace(mentionOf(root), () => ROOT_VARIABLE));
}

export function readCommand(given: CommandInput, root: string): CommandSpec {
  const { run, shell, cwd, env, failure, marker, input, sources } = given;
  const spec: CommandSpec = {
    ...rooted({ run, shell, cwd, env }, root),
    times: given.times ?? 20,
    concurrency: given.concurrency ?? 1,
    timeoutMs: given.timeoutMs ?? 120_000,
    maxOutputBytes: given.maxOutputBytes ?? 1024 * 1024,
    maxTotalOutputBytes: given.maxTotalOutputBytes,
    keepEnv: given.keepEnv,
    failure: { ...failure, report: portable(failure?.report, root) },
    marker,
    input:
      input?.path === undefined ? input && { ...input, env: rooted(input.env, root) } : readInput(input.path, root),
    sources: sources?.map((path) => pathFrom(root, insideProject({ root }, path)) || "."),
  };
  if ((spec.run === undefined) === (spec.shell === undefined) || spec.run?.[0] === "")
    throw new UserError('command needs exactly one of run, such as ["npm", "test"], and shell, such as "npm test".');
  if (stringsIn(writtenIn(spec)).some((text) => text.includes("\0")))
    throw new UserError("command holds a NUL character. Remove it.");
  if (JSON.stringify(spec).length > MAX_PLAN_BYTES)
    throw new UserError("command is larger than the limit of 8 MiB. Give a smaller input.");
  checkSlots(writtenIn(spec), "command", SLOTS);
  checkSlots(spec.failure.report, "command.failure.report", ["dir", "n", "report"]);
  const odd = spec.keepEnv?.find((name) => !/^[^=\s\0]+$/.test(name));
  if (odd !== undefined)
    throw new UserError(
      `command.keepEnv: ${quote(odd.split("=")[0] ?? "", 60)} must be a variable's name alone. To set one, use env.`,
    );
  checkFailure(spec);
  checkInput(spec);
  refuseCredentials(spec);
  return spec;
}

/** A command is stored, so it may name a credential but never hold one. Code in an argument is judged by shape alone. */
function refuseCredentials(spec: Pick<CommandInput, "run" | "shell" | "env" | "input">): void {
  const words = spec.run ?? spec.shell?.replace(/\$(\w+|\([^)]*\))/g, "${NAME}").split(/\s+/) ?? [];
  const args = words.map((word) => (/\s/.test(word) ? "" : word));
  refuseInlineSecrets({ target: { args, env: { ...spec.env, ...spec.input?.env } } });
  refuseSecrets([], spec);
}

function checkFailure(spec: CommandSpec): void {
  const { test, message, report, stdoutMatches, stderrMatches } = spec.failure;
  for (const [field, pattern] of Object.entries({ stdoutMatches, stderrMatches })) {
    try {
      new RegExp(pattern ?? "", "m");
    } catch (error) {
      throw new UserError(`command.failure.${field}: ${messageOf(error)}. Correct it, or name plain text instead.`);
    }
  }
  if (!test && (message || report))
    throw new UserError("command.failure: message and report go with test. Name the test that fails.");
  if (test && !report && !usesSlot(writtenIn(spec), "report")) {
    throw new UserError(
      `command.failure names the test ${quote(test)}, but no report. Have the command write one to {{report}}, ` +
        "as with --reporter=junit --outputFile={{report}}, or give the path that it writes as report.",
    );
  }
  if (report && spec.concurrency > 1 && !usesSlot([report, spec.cwd], "dir", "n", "report"))
    throw new UserError(`Trials that run at once would share ${quote(report)}. Write it to {{report}} instead.`);
}

function checkInput(spec: CommandSpec): void {
  const hasPath = spec.input !== undefined && spec.input.env === undefined;
  const used = usesSlot(writtenIn(spec), "input");
  if (used && !hasPath) throw new UserError("The command uses {{input}}. Give it an input: text, json, files or path.");
  if (hasPath && !used)
    throw new UserError("The command has an input, but is not told where. Put {{input}} in an argument or in env.");
  const stray = Object.keys(spec.input?.files ?? {}).find((path) => !staysBelow(path));
  if (stray !== undefined)
    throw new UserError(`command.input.files: ${quote(stray)} leaves {{input}}. Write a relative path with no "..".`);
}

/** A folder is a set of files, a `.json` file is JSON, and any other is text. */
function readInput(path: string, root: string): Input {
  const at = insideProject({ root }, path);
  const stats = statSync(at, { throwIfNoEntry: false });
  if (!stats?.isFile() && !stats?.isDirectory())
    throw new UserError(`The input ${quote(path)} is no file or folder. Relative paths start at the project root.`);
  const files = upTo(filesUnder(at), MOST_INPUT_FILES);
  if (files.length > MOST_INPUT_FILES || files.reduce((sum, file) => sum + statSync(file).size, 0) > MAX_PLAN_BYTES)
    throw new UserError(`The input ${quote(path)} has over ${MOST_INPUT_FILES} files or 8 MiB. Give a smaller one.`);
  const read = (file: string): string => {
    try {
      return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
    } catch (error) {
      throw new UserError(`The input ${quote(pathFrom(root, file))} must be readable UTF-8 text: ${messageOf(error)}`);
    }
  };
  if (stats.isDirectory()) return { files: Object.fromEntries(files.map((file) => [pathFrom(at, file), read(file)])) };
  const text = read(at);
  const json = /\.json$/i.test(at) ? parseJson(text) : undefined;
  // A number that JavaScript would round must reach the command as it was written.
  return json === undefined || /[:,[]\s*-?\d{16}/.test(text) ? { text } : { json };
}
