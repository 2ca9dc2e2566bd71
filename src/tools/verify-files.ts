import { loadPlanned } from "../engine/jobs/load.js";
import { invoke } from "./invoke.js";
import { type Outputs, withOutputs } from "./report/outputs.js";
import type { Result } from "./result-shape.js";
import type { Context, Reply } from "./tool.js";
import { verify } from "./verify.js";

export interface VerifyFilesInput extends Omit<Outputs, "bundle"> {
  /** Called as each file ends, with the results so far, its own among them. */
  onResult(reply: Reply<Result>, results: readonly Result[]): void;
}

/** Runs regressions one after another, and writes the reports on all of them. */
export function verifyFiles(input: VerifyFilesInput, context: Context): Promise<Result[]> {
  return withOutputs(input, context, async (runs) => {
    // A misspelt last file is refused before the first one runs.
    for (const file of input.files) await loadPlanned({ file }, context.workspace);
    const results: Result[] = [];
    for (const file of input.files) {
      const reply = await invoke(verify, { file }, context);
      results.push(reply.data);
      runs.push(reply.data.run);
      input.onResult(reply, results);
    }
    return results;
  });
}
