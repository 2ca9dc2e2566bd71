import { UserError } from "../../base/user-error.js";
import { fillText, type Lookup, type Placeholder } from "../../plan/placeholders.js";
import { platform } from "../../process/platform.js";
import type { Command } from "../../process/process-tree.js";
import { shellWord, throughShell } from "../../process/shell.js";

type Variables = Command["env"];

/** Stands for a placeholder while the script's quotes are followed. */
const HOLE = "\0";

/** The command that runs a script in `env`. No value of a placeholder is ever read as code. */
export function shellCommand(shell: string, lookup: Lookup, env: Variables): Omit<Command, "cwd"> {
  return platform.shell === "sh" ? { ...throughShell(forSh(shell, lookup)), env } : forCmd(shell, lookup, env);
}

const isShellVariable = (found: Placeholder): found is Placeholder & { kind: "variable" } =>
  found.kind === "variable" && found.name !== "workspaceFolder";

/** Fills the slots, and leaves the variables for the shell to expand. */
function forSh(shell: string, lookup: Lookup): string {
  const values: string[] = [];
  const marked = fillText(shell, (found) => {
    if (isShellVariable(found)) return `\${${found.name}${found.fallback === undefined ? "" : `:-${found.fallback}`}}`;
    values.push(String(lookup(found)));
    return HOLE;
  });
  let quote = "";
  return marked.replace(/\\["\\]|["'\0]/g, (found) => {
    if (found === HOLE) return shellWord(values.shift() ?? "", quote);
    if (found === quote) quote = "";
    else if (!quote && found.length === 1) quote = found;
    return found;
  });
}

/**
 * cmd.exe knows no `${NAME}`, and reads what `%NAME%` holds as code. So each value is quoted for its place and handed
 * over in a variable of its own, which cmd.exe expands once. As in sh, a variable outside quotes is split into words.
 */
function forCmd(shell: string, lookup: Lookup, env: Variables): Omit<Command, "cwd"> {
  const holes: Placeholder[] = [];
  const marked = fillText(shell, (found) => holes.push(found) && HOLE);
  const words: Record<string, string> = {};
  let quote = "";
  const script = marked.replace(/\^"|["\0]/g, (found, at: number) => {
    // Inside quotes a caret escapes nothing.
    if (found === '"' || (found === '^"' && quote)) quote = quote ? "" : '"';
    const hole = found === HOLE && holes.shift();
    if (!hole) return found;
    const value = isShellVariable(hole) ? variableIn(env, hole.name) || (hole.fallback ?? "") : String(lookup(hole));
    const parts = isShellVariable(hole) && !quote ? value.split(/\s+/).filter(Boolean) : [value];
    if (parts.some((part) => /[\r\n]/.test(part)))
      throw new UserError(
        `${hole.name} holds a line break, which cmd.exe cannot pass on. Use "run" in place of "shell".`,
      );
    // Backslashes at the end are doubled for a quote that follows, so they stay out where none does.
    const kept = quote && marked[at + 1] !== '"' ? (/\\+$/.exec(value)?.[0] ?? "") : "";
    const word = parts.map((part) => shellWord(part.slice(0, part.length - kept.length), quote)).join(" ") + kept;
    // Windows has no empty variable: its name would stay in the script.
    if (word === "") return "";
    const name = `SHAKEDOWN_WORD_${Object.keys(words).length + 1}`;
    words[name] = word;
    return `%${name}%`;
  });
  return { ...throughShell(script), env: { ...env, ...words } };
}

/** Windows ignores the case of a variable's name. */
function variableIn(env: Variables, name: string): string | undefined {
  return Object.entries(env).findLast(([key]) => key.toUpperCase() === name.toUpperCase())?.[1];
}
