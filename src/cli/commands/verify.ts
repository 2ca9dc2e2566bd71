import { loadPlanned } from "../../engine/jobs/load.js";
import { invoke } from "../../tools/invoke.js";
import type { Result } from "../../tools/result.js";
import { verify } from "../../tools/verify.js";
import { EXIT, exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { type OutputFlags, withOutputs } from "./outputs.js";

export function execute(invocation: Invocation<OutputFlags>): Promise<number> {
  return withOutputs(invocation, (runs) => verifyEach(invocation, runs));
}

async function verifyEach({ args, flags, context, print }: Invocation, runs: string[]): Promise<number> {
  // A misspelt last file is refused before the first one runs.
  for (const file of args) await loadPlanned({ file }, context.workspace);
  const results: Result[] = [];
  for (const file of args) {
    const reply = await invoke(verify, { file }, context);
    if (!flags.json || args.length === 1) print(results.length > 0 ? { ...reply, text: `\n${reply.text}` } : reply);
    results.push(reply.data);
    runs.push(reply.data.run);
  }
  const worst = (code: number): Result | undefined => results.find(({ verdict }) => exitCodeOf(verdict) === code);
  const { verdict } = worst(EXIT.found) ?? worst(EXIT.inconclusive) ?? { verdict: "not-reproduced" };
  if (flags.json && args.length > 1) print({ data: { verdict, results }, text: "" });
  return exitCodeOf(verdict);
}
