import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { storePath } from "../../../store/location.js";
import { Store } from "../../../store/store.js";
import type { JsonObject } from "../base/json.js";
import { visible } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import { WAITS, type Waits } from "../base/waits.js";
import type { Environment } from "../model/plan.js";
import { shellWord } from "../process/shell.js";
import { Vault } from "../secrets/vault.js";

export interface WorkspaceOptions {
  /** The project root. Default: the working directory. */
  cwd?: string;
  store?: string;
  /** The working directory of the user's shell, if they typed a command. */
  typedIn?: string;
  allowRemote?: readonly string[];
  environment?: Environment;
  waits?: Partial<Waits>;
}

/** A run that this process is working on. */
export interface LiveRun {
  stop(status: "stopped" | "interrupted"): void;
  /** Resolves when it has ended and cleaned up. Rejects if its result could not be stored. */
  done: Promise<void>;
  /** How many calls are waiting for it. */
  waiters: number;
}

/** One project as one process sees it. */
export class Workspace {
  readonly root: string;
  readonly storePath: string;
  readonly vault: Vault;
  readonly environment: Environment;
  readonly allowRemote: readonly string[];
  readonly waits: Waits;
  /** The inputs that `plan` has seen, by digest. `plan` writes nothing, so this is how `approve` finds it. */
  readonly planned: Map<string, JsonObject> = new Map();
  readonly live: Map<string, LiveRun> = new Map();
  /** What a suggested command needs in order to reach this project and store from the user's shell: ` --cwd …`, or nothing. */
  readonly flags: string;
  closing = false;
  private opened: Store | undefined;

  constructor({
    cwd = ".",
    store,
    typedIn,
    allowRemote = [],
    environment = process.env,
    waits,
  }: WorkspaceOptions = {}) {
    if (!existsSync(cwd) || !statSync(cwd).isDirectory())
      throw new UserError(`The project root ${resolve(cwd)} is not a folder. Correct --cwd.`);
    this.root = realpathSync(cwd);
    this.storePath = storePath(this.root, store ?? environment.SHAKEDOWN_STORE);
    // Not by XDG_STATE_HOME: a host passes on only part of its environment, and a terminal must find the same key.
    const keyFile = join(environment.HOME ?? homedir(), ".local", "state", "mcp-shakedown", "vault.key");
    this.vault = new Vault(`${this.storePath}-vault`, keyFile);
    // With SHAKEDOWN_STORE set, even the usual store must be named. It may also have been set for one command alone.
    const isUsual = this.storePath === storePath(this.root, undefined) && !environment.SHAKEDOWN_STORE;
    const flag = (name: string, path: string): string => ` --${name} ${visible(shellWord(path))}`;
    this.flags =
      typedIn === undefined
        ? ""
        : `${resolve(typedIn) === resolve(cwd) ? "" : flag("cwd", this.root)}${isUsual ? "" : flag("store", this.storePath)}`;
    this.environment = environment;
    this.allowRemote = allowRemote;
    this.waits = { ...WAITS, ...waits };
  }

  /** The store, made on first use. */
  get store(): Store {
    this.opened ??= new Store(this.storePath);
    return this.opened;
  }

  /** The store, unless reading it would mean making it. */
  get existingStore(): Store | undefined {
    return this.opened ?? (existsSync(this.storePath) ? this.store : undefined);
  }

  /** Ends the live runs, keeping their evidence, and closes the store. */
  async close(): Promise<void> {
    this.closing = true;
    const runs = [...this.live.values()];
    for (const run of runs) run.stop("interrupted");
    await Promise.allSettled(runs.map((run) => run.done));
    this.opened?.close();
    this.opened = undefined;
  }
}
