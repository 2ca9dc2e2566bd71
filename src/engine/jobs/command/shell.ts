import { fillText, type Lookup } from "../../plan/placeholders.js";
import { type Command, POSIX } from "../../process/process-tree.js";

/** A value as it must be written where `quote` is open, or where none is. */
function spelled(value: string, quote: string): string {
  if (/^[\w@%+=:,./-]+$/.test(value)) return value;
  if (!POSIX) return quote === '"' ? value : `"${value}"`;
  if (quote === '"') return value.replace(/["$`\\]/g, "\\$&");
  const inner = value.replaceAll("'", "'\\''");
  return quote ? inner : `'${inner}'`;
}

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
    if (found === "\0") return spelled(values.shift() ?? "", quote);
    if (found === quote) quote = "";
    else if (!quote && found.length === 1) quote = found;
    return found;
  });
  return POSIX
    ? { command: "/bin/sh", args: ["-c", script] }
    : { command: "cmd.exe", args: ["/d", "/s", "/c", script] };
}
