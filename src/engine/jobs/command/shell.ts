import { fillText, type Lookup } from "../../plan/placeholders.js";
import type { Command } from "../../process/process-tree.js";
import { shellWord, throughShell } from "../../process/shell.js";

/** Fills a script's slots. The shell expands variables itself, so that no value of one is ever read as code. */
export function shellCommand(shell: string, lookup: Lookup): Pick<Command, "command" | "args"> {
  const values: string[] = [];
  const marked = fillText(shell, (found) => {
    if (found.kind === "variable" && found.name !== "workspaceFolder")
      return `\${${found.name}${found.fallback === undefined ? "" : `:-${found.fallback}`}}`;
    values.push(String(lookup(found)));
    return "\0";
  });
  let quote = "";
  const script = marked.replace(/\\["\\]|["'\0]/g, (found) => {
    if (found === "\0") return shellWord(values.shift() ?? "", quote);
    if (found === quote) quote = "";
    else if (!quote && found.length === 1) quote = found;
    return found;
  });
  return throughShell(script);
}
