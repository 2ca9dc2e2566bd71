import type { Result } from "../../tools/result-shape.js";
import type { Reply } from "../../tools/tool.js";
import { exitCodeOf, worstOf } from "../exit.js";
import type { Invocation } from "../invocation.js";

function worstVerdict(results: readonly Result[]): Result["verdict"] {
  const code = worstOf(results.map(({ verdict }) => exitCodeOf(verdict)));
  return results.find(({ verdict }) => exitCodeOf(verdict) === code)?.verdict;
}

export async function execute({
  args: files,
  flags,
  call,
  print,
}: Invocation<{ report?: string[]; sign?: string }>): Promise<number> {
  const onResult = (reply: Reply<Result>, results: readonly Result[]): void => {
    if (!flags.json || files.length === 1) print(results.length > 1 ? { ...reply, text: `\n${reply.text}` } : reply);
    else if (results.length === files.length) print({ data: { verdict: worstVerdict(results), results }, text: "" });
  };
  return exitCodeOf(
    worstVerdict(await call("verifyFiles", { files, reports: flags.report, sign: flags.sign, onResult })),
  );
}
