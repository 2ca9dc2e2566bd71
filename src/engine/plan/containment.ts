// How far this system can keep a target from real data, for a plan that asks with `confine`.

import { basename } from "node:path";
import { firstLineOf } from "../base/file-start.js";
import type { Containment, Plan, Target } from "../model/plan.js";
import { CONDUIT } from "../process/conduit.js";
import { canConfine } from "../process/confinement/disk-view.js";
import { findProgram } from "../process/find-program.js";

const HOOKED = /^(node|nodejs|npx|tsx|ts-node|python[\d.]*|py|uvx?|pipx)(\.(exe|cmd))?$/;
const SHELL = /^(ba|da|z|k|a)?sh$/;

/** The words of what a target really runs, behind `env` and a shell's `-c`. */
export function programWordsOf({ command = "", args = [] }: Partial<Pick<Target, "command" | "args">>): string[] {
  const name = basename(command);
  const script = SHELL.test(name) ? args[args.findIndex((word) => /^-[a-z]*c$/.test(word)) + 1 || -1] : undefined;
  const last = script?.split(/&&|;/).findLast((part) => !/^\s*(exit\b|$)/.test(part)) ?? "";
  const words =
    name === "env" ? args : (last.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replace(/["']/g, ""));
  const at = words.findIndex((word, index) => !/^(-|\w+=|exec$)/.test(word) && !/^-[uC]$/.test(words[index - 1] ?? ""));
  return at === -1 ? [command, ...args] : programWordsOf({ command: words[at], args: words.slice(at + 1) });
}

/** Whether any word of it starts a program somewhere else. */
export function conduitOf({ command = "", args }: Target): string | undefined {
  const launches = SHELL.test(basename(command)) || /^(env|sudo)$/.test(basename(command));
  const words = [command, ...(launches ? args.flatMap((word) => word.split(/\s+/)) : [])];
  return words.map((word) => basename(word)).find((name) => CONDUIT.test(name));
}

/** Whether `env` or a shell in front of the program replaces our hooks, or writes or runs something by itself. */
function escapesHooks({ command = "", args }: Target): boolean {
  if (!SHELL.test(basename(command)) && basename(command) !== "env") return false;
  const words = args.join(" ");
  const own = words.replace(/\bcd\s+("[^"]*"|'[^']*'|\S+)\s*(&&|;)|;\s*exit\b|\d?>&\d|\d?>\s*\/dev\/null/g, "");
  return /\b(NODE_OPTIONS|PYTHONPATH)\b|(^|\s)(-i|-|--ignore-environment)\s/.test(words) || /[;&|>`\n]|\$\(/.test(own);
}

/** `path`: the folders in which a bare name is looked for. */
function isHooked(target: Target, root: string, path: readonly string[]): boolean {
  if (escapesHooks(target)) return false;
  const [program = "", ...args] = programWordsOf(target);
  // Python's -I, -E and -S skip our hook.
  if (HOOKED.test(basename(program)))
    return !(/^py/.test(basename(program)) && args.some((word) => /^-[a-zA-Z]*[IES]/.test(word)));
  const file = program.replace("${workspaceFolder}", root);
  const found = /[/\\]/.test(file)
    ? findProgram(file.replace(/^\//, ""), [file.startsWith("/") ? "/" : root])
    : findProgram(file, path);
  return /^#!.*\b(node|python[\d.]*)\b/.test((found && firstLineOf(found)) ?? "");
}

export function containmentOf(target: Target, root: string, path: readonly string[]): Containment {
  if (target.command === undefined || conduitOf(target)) return "none";
  return canConfine() ? "namespace" : isHooked(target, root, path) ? "hooks" : "none";
}

/** Whatever its target writes is the trial's own. */
export const isContained = ({ containment }: Pick<Plan, "containment">): boolean =>
  containment !== undefined && containment !== "none";
