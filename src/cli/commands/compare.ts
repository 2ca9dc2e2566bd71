import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args: [a, b],
  flags,
  call,
  print,
}: Invocation<{ view?: string; cursor?: string; limit?: number }>): Promise<number> {
  print(await call("compare", { a, b, view: flags.view, cursor: flags.cursor, limit: flags.limit }));
  return EXIT.passed;
}
