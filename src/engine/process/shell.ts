import { platform } from "./platform.js";
import type { Command } from "./process-tree.js";

const PLAIN = /^[\w@%+=:,./-]+$/;

/** A doubled quote keeps cmd.exe inside the quotes, and a program reads it as one. Backslashes before a quote are halved. */
function insideCmdQuotes(value: string): string {
  return value.replace(/(\\*)("|$)/g, "$1$1$2$2");
}

/** A value as a shell must be given it to take it for itself: where the quote `open` is open, or where none is. */
export function shellWord(value: string, open: string = ""): string {
  if (PLAIN.test(value)) return value;
  if (platform.shell === "cmd") return open === '"' ? insideCmdQuotes(value) : `"${insideCmdQuotes(value)}"`;
  if (open === '"') return value.replace(/["$`\\]/g, "\\$&");
  const inner = value.replaceAll("'", "'\\''");
  return open ? inner : `'${inner}'`;
}

/** An argument for a person to review, never for a shell: placeholders stay bare, and the rest is quoted as JSON. */
export function shownWord(value: string): string {
  return PLAIN.test(value.replace(/[{}$]/g, "_")) ? value : JSON.stringify(value);
}

/** A script's simple commands, roughly, with all that is quoted left out. */
export function simpleCommandsIn(script: string): string[] {
  return script
    .replace(/\\.|'[^']*'|"(\\.|[^"\\])*"|\d?>&\d/gs, "_")
    .split(/[;&|()`\n]/)
    .map((command) => command.trim())
    .filter(Boolean);
}

/** The command that has the system's shell run a script. */
export function throughShell(script: string): Pick<Command, "command" | "args" | "verbatim"> {
  return platform.shell === "sh"
    ? { command: "/bin/sh", args: ["-c", script] }
    : { command: "cmd.exe", args: ["/d", "/v:off", "/s", "/c", `"${script}"`], verbatim: true };
}
