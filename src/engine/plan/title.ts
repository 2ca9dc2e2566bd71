import { basename, dirname } from "node:path";
import { named } from "../base/quote.js";
import type { Target } from "../model/plan.js";
import { programWordsOf } from "./containment.js";

/** Such a title says nothing of the server. */
export const isLauncherName = (title: string): boolean =>
  /^((ba|da|z)?sh|env|node|npx|npm|pnpm|yarn|bunx?|deno|python[\d.]*|uvx?|go|cargo|docker|\$\w+)$/.test(title);

/** A short name for a target before it has been started. */
export function titleOf(target: Target): string {
  const { server, url } = target;
  const [command, ...args] = target.command === undefined ? [] : programWordsOf(target);
  if (server !== undefined) return named(server);
  if (command === undefined) return named(url?.replace(/^\w+:\/\/([^@/]*@)?|[?#].*/g, ""));
  const script = args.find(
    (argument) => /\.\w{1,4}$|^@?[\w-]+\/[\w-]+(@.*)?$/.test(argument) && !/^-|\{\{|[=:]/.test(argument),
  );
  let path = script ?? command;
  const installed = /.*node_modules\/(?:@[^/]+\/|\.bin\/)?([^/]+)/.exec(path)?.[1];
  if (installed) return named(installed);
  while (/^((index|main|cli)(\.\w+)?|dist|build|src|lib|bin)$/.test(basename(path)) && !/^\.?$|\}$/.test(dirname(path)))
    path = dirname(path);
  return named(basename(/^(dist|build|src|lib|bin)$/.test(basename(path)) ? (script ?? command) : path));
}
