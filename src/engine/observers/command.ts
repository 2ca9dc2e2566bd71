import { named } from "../base/quote.js";
import { Inconclusive } from "../model/event.js";
import type { Exit } from "../process/process-tree.js";
import type { ObserverHost, Reading } from "./observer.js";
import { valueOfTexts } from "./query.js";

/** Runs one of a scenario's commands to its end. `field` says which, for where it cannot be run. */
export async function runToEnd(
  host: ObserverHost,
  words: readonly string[],
  field: string,
): Promise<{ exit: Exit; stdout: string; failure: string }> {
  const { exit, stdout, stderr, cut } = await host.run(words);
  const what = `The ${field} command ${named(words[0])}`;
  if (!exit) throw new Inconclusive(`The state was not read: ${named(words[0])} did not end within limits.startMs.`);
  if (exit.error) throw new Inconclusive(`${what} cannot be run (${exit.error.code}). Correct it.`);
  if (cut.length > 0) throw new Inconclusive(`${what} wrote more than the limit of 32 MiB.`);
  return { exit, stdout, failure: `exit ${exit.code ?? exit.signal}: ${stderr}${stdout}` };
}

/** The state as a command's stdout. */
export async function readCommand(host: ObserverHost, words: readonly string[]): Promise<Reading> {
  const { exit, stdout, failure } = await runToEnd(host, words, "observe");
  const name = host.fill(words[0] ?? "");
  if (exit.code !== 0)
    return { sources: [{ name, role: "data", failed: true, text: failure }], asJson: () => undefined };
  return { sources: [{ name, role: "data", text: stdout }], asJson: () => valueOfTexts([stdout]) };
}
