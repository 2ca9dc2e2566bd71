import { choices } from "../../base/choices.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { claudeCode } from "./claude-code.js";
import { codex } from "./codex.js";
import { cursor } from "./cursor.js";
import { gemini } from "./gemini.js";
import type { HookHost } from "./host.js";

export const HOOK_HOSTS: readonly HookHost[] = [claudeCode, cursor, codex, gemini];

export function hookHostNamed(name: string): HookHost {
  const found = HOOK_HOSTS.find((host) => host.name === name);
  if (found) return found;
  const names = HOOK_HOSTS.map((host) => host.name);
  throw new UserError(`There is no host ${quote(name, 40)}. ${choices(name, names)}`);
}
