// From what one run of a command showed to its verdict. It judges and never acts.
import { stripVTControlCharacters } from "node:util";
import { runInNewContext } from "node:vm";
import { stringsIn } from "../../base/json.js";
import { duration, quote } from "../../base/quote.js";
import type { Exit } from "../../process/process-tree.js";
import type { CommandResult } from "../../process/run-command.js";
import type { Redactor } from "../../secrets/redactor.js";
import { assertionIn, type Folders } from "./assertion.js";
import type { TestResult } from "./report.js";
import type { CommandSpec } from "./schema.js";

const MATCH_MS = 2000;

export interface Judged {
  verdict: "pass" | "fail" | "inconclusive" | "skipped";
  /** For a failure, what was observed. */
  reason?: string;
  signatures?: string[];
  /** No later trial can go better. */
  permanent?: boolean;
}

export interface Shown extends CommandResult {
  test?: TestResult;
  folders: Folders;
}

const inconclusive = (reason: string, permanent?: boolean): Judged => ({ verdict: "inconclusive", reason, permanent });

/** Where the pattern matches, or -1. `undefined` where it backtracks without end. */
function search(pattern: string, text: string): number | undefined {
  try {
    return runInNewContext('text.search(new RegExp(pattern, "m"))', { text, pattern }, { timeout: MATCH_MS });
  } catch {
    return undefined;
  }
}

function lineAt(text: string, index: number): string {
  const end = text.indexOf("\n", index + 1);
  return text.slice(text.lastIndexOf("\n", index) + 1, end === -1 ? undefined : end).trim();
}

/** The line that best says why a command failed: its first error, or else the last that it wrote to stderr. */
function complaintIn(stderr: string, stdout: string): string {
  const error = /^[ \t]*(?:E +|Uncaught )?[\w.]{0,80}(?:Error|Exception)(?: \[\w+\])?: .*/m;
  return ((error.exec(stderr) ?? error.exec(stdout))?.[0] ?? stderr.trimEnd().split("\n").at(-1) ?? "").trim();
}

/**
 * An error's type and first word; the rest of a message tends to change with the input. So may the first word, so
 * the first that is not from the input counts too.
 */
function beginningsOf(message: string, input: CommandSpec["input"]): string[] {
  const [, type = "", rest = ""] = /^(?:([\w.]+)(?: \[\w+\])?: )?(.*)/.exec(message.slice(0, 300)) ?? [];
  const words = rest.replace(/"[^"]*"|'[^']*'|\[[^\]]*\]/g, "").match(/(?<![\w/-])[A-Za-z]{2,}(?![\w/-])/g) ?? [];
  const given = stringsIn(Object.values(input ?? {})).join(" ");
  const own = words.find((word) => !new RegExp(`\\b${word}\\b`).test(given));
  return [...new Set([words[0], own])].map((word) => [type.replace(/\d+/g, "#"), word].filter(Boolean).join(": "));
}

/** For a program's name that only a shell would understand. */
function startAdvice({ run: [program = ""] = [] }: CommandSpec): string {
  if (/^\w+=/.test(program))
    return " No shell reads the command: set a variable with --env (env), or use --shell (shell).";
  return /[\s;&|<>]/.test(program)
    ? " No shell reads the command: give each argument apart, or use --shell (shell)."
    : "";
}

export const exitText = ({ code, signal }: Exit): string => (signal ? `killed by ${signal}` : `exit ${code}`);

/** `signatures`: the ways in which the baseline failed, where a failure must be one of those. */
export function judgeCommand(shown: Shown, spec: CommandSpec, redactor: Redactor, signatures?: string[]): Judged {
  const { failure, marker } = spec;
  const { exit, test, cut } = shown;
  if (!exit) return inconclusive(`It timed out after ${duration(spec.timeoutMs)}. Raise timeoutMs if it needs longer.`);
  if (exit.error)
    return inconclusive(`It could not be started: ${redactor.text(exit.error.message)}.${startAdvice(spec)}`, true);
  const [stdout = "", stderr = ""] = [shown.stdout, shown.stderr].map(stripVTControlCharacters);
  const complaint = complaintIn(redactor.text(stderr), redactor.text(stdout));
  const ending = `${exitText(exit)}${complaint && exit.code !== 0 ? `, ${quote(complaint)}` : ""}`;
  const message = test?.status === "failed" ? stripVTControlCharacters(test.message) : undefined;

  const texts = [
    failure.stdoutContains && { text: stdout, at: stdout.indexOf(failure.stdoutContains) },
    failure.stderrContains && { text: stderr, at: stderr.indexOf(failure.stderrContains) },
    failure.stdoutMatches && { text: stdout, at: search(failure.stdoutMatches, stdout) },
    failure.stderrMatches && { text: stderr, at: search(failure.stderrMatches, stderr) },
    failure.message && { text: message ?? "", at: message?.indexOf(failure.message) ?? -1 },
  ].filter((found) => typeof found === "object");
  if (texts.some(({ at }) => at === undefined))
    return inconclusive(`The pattern took over ${duration(MATCH_MS)} on this output. Write a simpler one.`, true);
  const byExitAlone = texts.length === 0 && !test;
  const exitHolds = failure.exitCode === undefined ? !byExitAlone || exit.code !== 0 : exit.code === failure.exitCode;
  const shows = exitHolds && texts.every(({ at }) => at !== -1) && (!test || message !== undefined);
  const unmarked = marker !== undefined && !stdout.includes(marker) && !stderr.includes(marker);
  const noMarker = inconclusive(
    `The marker ${quote(marker ?? "")} did not show, so the check may not have run (${ending}).`,
  );

  if (shows) {
    // An exit code alone could come from anything that broke before the check.
    if (byExitAlone && unmarked) return noMarker;
    if (byExitAlone && failure.exitCode === undefined && (exit.code === 126 || exit.code === 127))
      return inconclusive(`A program could not be found or started: ${ending}.`);
    const [first] = texts;
    const line = first ? lineAt(first.text, first.at ?? 0) : message?.split("\n")[0];
    const reason = line === undefined ? ending : `${exitText(exit)}, ${quote(redactor.text(line), 300)}`;
    // Exit code 1 is what any crash gives. Another one that was named is the failure's own.
    if (first || (failure.exitCode ?? 1) !== 1) return { verdict: "fail", reason };
    const beginnings =
      message === undefined
        ? beginningsOf(complaint, spec.input).map((beginning) => `${exitText(exit)} ${beginning}`.trim())
        : beginningsOf(redactor.text(message), spec.input);
    const assertion = assertionIn(message ?? `${stderr}\n${stdout}`, shown.folders);
    const own = beginnings.map((beginning) => [beginning, ...assertion].join(" | "));
    // A signature that says less, such as one with no assertion, holds as far as it goes.
    const isKnown = (one: string): boolean => own.some((mine) => `${mine} | `.startsWith(`${one} | `));
    if (signatures && !signatures.some(isKnown)) return inconclusive(`It fails in another way: ${reason}.`);
    return { verdict: "fail", reason, signatures: own };
  }
  if (cut.length > 0)
    return inconclusive(`Its ${cut.join(" and ")} was cut at ${spec.maxOutputBytes} bytes. Raise maxOutputBytes.`);
  if (test?.status === "unknown") return inconclusive(`${test.reason}${exit.code === 0 ? "" : ` (${ending})`}`);
  if (message !== undefined) return inconclusive(`It fails in another way: ${quote(redactor.text(message))}.`);
  if (test?.status === "passed" && test.othersFailed.length > 0)
    return inconclusive(`It fails in another way: the test passed, but not ${test.othersFailed.join(", ")}.`);
  if (exit.code !== 0) return inconclusive(`It fails in another way: ${ending}.`);
  return unmarked ? noMarker : { verdict: "pass" };
}
