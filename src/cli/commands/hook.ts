import { EXIT } from "../exit.js";
import { runHook } from "../hook.js";
import type { Invocation } from "../invocation.js";

/** For a CLI that shares its process. A host's own call goes from main.ts straight to `runHook`. */
export async function execute({ args: [name], flags, host }: Invocation<{ prompts?: boolean }>): Promise<number> {
  await runHook({ ...flags, host: name }, host, host);
  return EXIT.passed;
}
