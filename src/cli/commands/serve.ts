import { Workspace } from "../../engine/project/workspace.js";
import { serve } from "../../server/serve.js";
import type { ApprovalMode } from "../../tools/tool.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ flags, context }: Invocation<{ approval?: ApprovalMode }>): Promise<number> {
  // Claude Code names the project; its working directory may be another.
  const workspace = new Workspace({ ...flags, cwd: flags.cwd ?? (process.env.CLAUDE_PROJECT_DIR || undefined) });
  try {
    await serve(workspace, flags.approval ?? "auto", context.signal);
  } finally {
    await workspace.close();
    // Calls that still wait, as for an answer from the person, have nobody left to answer to.
    process.stdin.destroy();
    setTimeout(() => process.exit(), 50).unref();
  }
  return EXIT.passed;
}
