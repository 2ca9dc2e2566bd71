// What a trial of a plan with `confine` has beside `{{dir}}`: a home, a temporary folder, and a view of the disk or hooks.

import { existsSync, mkdirSync, readdirSync, realpathSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import { quote } from "../base/quote.js";
import { messageOf } from "../base/user-error.js";
import { Inconclusive } from "../model/event.js";
import { eventsOf, type History } from "../model/history.js";
import { noteOuterPlaces, type OuterPlace } from "../observers/outer-places.js";
import { DiskView } from "../process/confinement/disk-view.js";
import { GuardHooks } from "../process/confinement/guard-hooks.js";
import type { Command } from "../process/process-tree.js";
import type { Scratch } from "../process/scratch.js";
import { launcherCaches } from "../upstream/environment.js";
import type { HistoryWriter } from "./history-writer.js";
import type { Resource } from "./resources.js";
import type { RunContext } from "./run-context.js";

const MOST_REFUSED = 5;
/** The rest of npm's cache holds the servers that npx has installed, with any data that they keep beside their code. */
const NPM_BOOKKEEPING = ["_cacache", "_logs", "_locks", "_update-notifier-last-checked"];

/** uv numbers its folders by their format. `archive` holds the servers that uvx has installed. */
const uvBookkeeping = (cache: string): string[] =>
  (existsSync(cache) ? readdirSync(cache) : []).flatMap((name) =>
    name.startsWith("archive-") ? [] : join(cache, name),
  );

export interface Confined {
  dir: string;
  context: RunContext;
  scratch: Scratch;
  historyWriter: HistoryWriter;
}

export class Confinement implements Resource {
  readonly slots = {};
  private readonly temporary: string;
  private readonly view: DiskView | undefined;
  private readonly hooks: GuardHooks | undefined;

  /** `network`: the entrance to the targets' network. */
  constructor(
    private readonly trial: Confined,
    network: readonly string[] = [],
  ) {
    const { dir, context, scratch } = trial;
    const { containment } = context.plan;
    const folder = dirname(dir);
    const [home, temporary] = [join(folder, "home"), join(folder, "tmp")];
    for (const own of [home, temporary]) mkdirSync(own, { recursive: true });
    this.temporary = temporary;
    const root = realpathSync(context.place.root);
    const [npmCache = "", uvCache = ""] = launcherCaches(context.variables.home, context.place.environment).map(
      (cache) => (existsSync(cache) ? realpathSync(cache) : cache),
    );
    const writable = [root, context.variables.home, "/var/tmp"].filter(existsSync).map((path) => realpathSync(path));
    this.view =
      containment === "namespace"
        ? new DiskView({ folder, scratch: scratch.root, temporary, writable }, network, scratch)
        : undefined;
    this.hooks =
      containment === "hooks" ? new GuardHooks(join(folder, "refused"), [scratch.root], npmCache) : undefined;
    const inLayer = (name: OuterPlace["name"], seenAs: string): OuterPlace[] =>
      this.view ? [{ name, folder: join(folder, "disk", seenAs), seenAs }] : [];
    noteOuterPlaces(dir, {
      places: [
        { name: "~", folder: home, seenAs: home },
        { name: "@tmp", folder: temporary, seenAs: temporary },
        ...inLayer("@project", root),
        ...inLayer("@disk", "/"),
      ],
      hidden: [
        scratch.root,
        "/dev",
        "/proc",
        "/sys",
        ...uvBookkeeping(uvCache),
        ...NPM_BOOKKEEPING.map((name) => join(npmCache, name)),
        ...(this.view?.scaffolding ?? []),
      ],
    });
  }

  async ready(): Promise<void> {
    await this.view?.ready.catch((error) => {
      throw new Inconclusive(`The target could not be confined, and was not started: ${messageOf(error)}`);
    });
  }

  enter(command: Command): Command {
    const { temporary } = this;
    // Compiled modules would be writes to the target's own folder.
    const env = { ...command.env, TMPDIR: temporary, TEMP: temporary, TMP: temporary, PYTHONDONTWRITEBYTECODE: "1" };
    return (this.view ?? this.hooks)?.enter({ ...command, env }) ?? { ...command, env };
  }

  /** Notes what the hooks have refused, before the trial is judged. */
  async release(): Promise<void> {
    const paths = this.hooks?.refused.slice(0, MOST_REFUSED) ?? [];
    if (paths.length > 0) this.trial.historyWriter.record({ kind: "refused-writes", paths });
    await this.view?.release();
  }
}

/** The target's command, started in `dir`. What it names from the project root it names in full. */
export function startedIn(dir: string, command: Command): Command {
  const { cwd: root, args, env } = command;
  const inFull = (word: string): string => {
    const [, flag = "", path = ""] = /^(--?[\w-]+=)?(.*)$/s.exec(word) ?? [];
    // A bare word may be a subcommand that is also a folder's name.
    const isPath = /[/\\.]/.test(path) && !isAbsolute(path) && !path.includes("\0") && existsSync(resolve(root, path));
    return isPath ? flag + resolve(root, path) : word;
  };
  const variables = Object.entries(env).map(([name, value]) => [
    name,
    value?.split(delimiter).map(inFull).join(delimiter),
  ]);
  const own: Command["env"] = Object.fromEntries(variables);
  const modules = args.includes("-m") ? { PYTHONPATH: [own.PYTHONPATH, root].filter(Boolean).join(delimiter) } : {};
  return { ...command, cwd: dir, args: args.map(inFull), env: { ...own, ...modules } };
}

/** What the hooks refused, and how to move it. */
export function refusedWritesIn(history: History): string | undefined {
  const paths = eventsOf(history, "refused-writes").flatMap((event) => event.paths);
  if (paths.length === 0) return undefined;
  return (
    `The target was kept from ${paths.map((path) => quote(path)).join(", ")}, outside its scratch folders. ` +
    "Name the variable or argument that sets that path, and point it at {{dir}}: --env 'NAME={{dir}}/data'."
  );
}
