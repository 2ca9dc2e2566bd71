// What `proxy`, `replay` and `fork` share.
import type { Stdio } from "../base/stdio.js";
import type { Workspace } from "../project/workspace.js";
import type { Redactor } from "../secrets/redactor.js";

export interface ServingContext {
  workspace: Workspace;
  signal: AbortSignal;
}

/** Stdout belongs to the protocol, so all that we have to say goes to stderr. */
export function warnerOn({ stderr }: Stdio, redactor: Redactor): (text: string) => void {
  return (text) => void stderr.write(`shakedown: ${redactor.text(text)}\n`);
}
