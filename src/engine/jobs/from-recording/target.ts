import { basename, isAbsolute } from "node:path";
import { arrayOf, type JsonObject, objectOf, stringsIn } from "../../base/json.js";
import { firstFew, named } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import type { Header, Recording } from "../../model/recording.js";
import { usesSlot } from "../../plan/placeholders.js";
import type { Project } from "../../project/config/files.js";
import { findServer } from "../../project/config/find.js";
import { REDACTED } from "../../secrets/labels.js";
import { isSecretName } from "../../secrets/names.js";
import type { Literals } from "./literals.js";

const MOST_NAMED = 12;
const SETTING = /(^|_)(URL|URI|DSN|DB|HOST|PORT|FILE|DIR|PATH|CONFIG)$/i;
const OF_THE_MACHINE = /^(SSH|TERM|VSCODE|NVM|NODE|NPM|PIP|DBUS|GPG|GIT|LS|SSL|HOMEBREW|TMUX)_|_proxy$/i;

/** The config entry that started the proxy, if it is still there. A plan reads the server's variables from it. */
function entryOf({ entry }: Partial<Header>, { root, environment }: Project): JsonObject | undefined {
  try {
    return entry && findServer(root, entry.config, entry.server, environment) && entry;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** First the names that share a word with the server's name or command line, then credentials and settings. */
function byRelevance(names: readonly string[], server: readonly string[]): string[] {
  const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z]{3,}/g) ?? [];
  const own = new Set(server.flatMap((text) => wordsOf(basename(text))));
  const rank = (name: string): number => {
    if (OF_THE_MACHINE.test(name)) return 3;
    if (wordsOf(name).some((word) => own.has(word))) return 0;
    return isSecretName(name) || SETTING.test(name) ? 1 : 2;
  };
  return names.toSorted((a, b) => rank(a) - rank(b));
}

/** The recorded server with the user's fields over it. One that names a server of its own replaces it. */
export function targetFrom(
  { id, name, header }: Recording,
  given: JsonObject,
  literals: Literals,
  project: Project,
): { target: JsonObject; notes: string[] } {
  const { url, headers, transport, ...local } = header.target ?? {};
  // Where an argument now holds {{dir}}, so do the paths in the calls.
  for (const [at, argument] of arrayOf(given.args).entries()) {
    const old = local.args?.at(at - arrayOf(given.args).length);
    if (old && old.length > 1 && isAbsolute(old) && usesSlot(argument, "dir"))
      literals.moved.set(old.replace(/\/$/, ""), String(argument));
  }
  if (["command", "url", "config", "server"].some((key) => key in given)) return { target: given, notes: [] };
  if (url)
    return {
      target: {
        ...literals.withVariables({ url, transport }),
        ...given,
        headers: { ...literals.withVariables(headers), ...objectOf(given.headers) },
      },
      notes: [],
    };
  if (!local.command) throw new UserError(`${id} does not say which server it came from. Give "target" beside "from".`);
  const entry = entryOf(header, project);
  const kept = Object.fromEntries(Object.entries(local.env ?? {}).filter(([name]) => !(name in objectOf(given.env))));
  const env = { ...literals.of(kept), ...objectOf(given.env) };
  // A plan may not hold the credentials in a command line, but the entry has them.
  if (entry && !given.args && stringsIn([local.command, local.args]).some((text) => text.search(REDACTED) !== -1)) {
    return { target: { ...entry, ...literals.of({ cwd: local.cwd }), ...given, env }, notes: [] };
  }
  const recorded = literals.of({ command: local.command, args: given.args ? undefined : local.args, cwd: local.cwd });
  const inherited = entry ? [] : (header.inherited ?? []).filter((variable) => !(variable in env));
  const unpassed = byRelevance(inherited, [name, local.command, ...(local.args ?? [])]);
  const listed = firstFew(unpassed.map(named), MOST_NAMED);
  return {
    target: { ...entry, ...recorded, ...given, env },
    notes:
      unpassed.length > 0
        ? [
            `The recorded server also inherited ${listed}. This plan passes none of them: give those that it needs in target.env.`,
          ]
        : [],
  };
}
