import { serve } from "../../server/serve.js";
import type { ApprovalMode } from "../../tools/tool.js";
import { EXIT } from "../exit.js";
import { type Invocation, workspaceOf } from "../invocation.js";

export async function execute({ flags, context, host }: Invocation<{ approval?: ApprovalMode }>): Promise<number> {
  // Claude Code names the project; its working directory may be another.
  const workspace = workspaceOf(
    { ...flags, cwd: flags.cwd ?? (host.environment.CLAUDE_PROJECT_DIR || undefined) },
    host,
  );
  try {
    await serve(workspace, flags.approval ?? "auto", host, context.signal);
  } finally {
    await workspace.close();
    // Calls that still wait, as for an answer from the person, have nobody left to answer to.
    host.stdin.destroy();
    setTimeout(() => host.process?.exit(), 50).unref();
  }
  return EXIT.passed;
}
