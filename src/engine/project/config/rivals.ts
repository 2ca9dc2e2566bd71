// Other entries of a server's name, which a host would start in place of the one that is tested.
import { canonical, objectOf } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { readEntry } from "./entry.js";
import type { ConfiguredServer } from "./files.js";
import { HOSTS } from "./hosts.js";
import { behindProxy } from "./wrapped.js";

/** An entry that only changes the one of another file, such as by switching it off. */
export function isFragment({ entry, host }: ConfiguredServer): boolean {
  return Boolean(host?.merges) && !["command", "url", "serverUrl", "httpUrl"].some((key) => key in objectOf(entry));
}

function meaningOf({ entry }: ConfiguredServer): string {
  try {
    return canonical(readEntry(behindProxy(entry), "").target);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return canonical(entry);
  }
}

/** One line for each host that would start something other than `used`. `all` are in the order of the search. */
export function rivalNotes(used: ConfiguredServer, all: readonly ConfiguredServer[]): string[] {
  return HOSTS.flatMap((host) => {
    const own = all.filter(({ owner, server }) => owner === host && server === used.server);
    const others = own.filter((one) => one.path !== used.path && meaningOf(one) !== meaningOf(used));
    if (host.merges && others.length > 0 && own.some(({ path }) => path === used.path)) {
      const files = others.map(({ config }) => config).join(" and ");
      return `${host.name} merges this entry with the one of the same name in ${files}. Only ${used.config} is read here.`;
    }
    const chosen = own.find(({ isLocal }) => isLocal) ?? own.find((one) => !isFragment(one));
    if (!chosen || !others.includes(chosen)) return [];
    const scope = chosen.isLocal ? " (its local scope)" : "";
    return `${host.name} would use another entry of this name, in ${chosen.config}${scope}. For that one, give the config ${quote(chosen.config)}.`;
  });
}
