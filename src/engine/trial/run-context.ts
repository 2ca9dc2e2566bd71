import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { Tokens } from "../base/tokens.js";
import { UserError } from "../base/user-error.js";
import { Slots } from "../base/wait.js";
import type { Waits } from "../base/waits.js";
import type { Environment, Plan } from "../model/plan.js";
import { fillText, type Lookup } from "../plan/placeholders.js";
import { isIsolated } from "../plan/plan.js";
import { secretsOf } from "../plan/secrets.js";
import { Variables } from "../plan/variables.js";
import { safeEnvironment } from "../process/environment.js";
import type { Command } from "../process/process-tree.js";
import type { Dialect } from "../protocol/handshake.js";
import type { Endpoint } from "../protocol/http/client.js";
import { refusalOf } from "../protocol/http/gate.js";
import { Redactor } from "../secrets/redactor.js";

export const CORES: number = Math.min(availableParallelism(), 8);

/** Where a plan is run. */
export interface Place {
  root: string;
  environment: Environment;
  /** Hosts named with --allow-remote. */
  allowRemote: readonly string[];
  waits: Waits;
}

/** What the trials of one plan share. Making one refuses a plan that cannot run here, before anything starts. */
export class RunContext {
  readonly variables: Variables;
  readonly redactor: Redactor;
  readonly isolated: boolean;
  readonly waits: Waits;
  readonly tokens: Tokens = new Tokens();
  /** Starting a target is what costs CPU, so starts are limited, and trials that wait are not. */
  readonly starts: Slots = new Slots(CORES);
  /** Detected by the first trial, and used by the rest. */
  dialect: Dialect;
  /** The first control showed that the target outlives its client, so other trials need not wait to see it again. */
  lingers = false;
  private readonly turn = new Slots(1);

  constructor(
    readonly plan: Plan,
    readonly place: Place,
  ) {
    const { fileEnv, protocol, transport } = plan.target;
    this.variables = new Variables(place.root, { ...fileEnv, ...place.environment });
    this.variables.require([{ ...plan.target, fileEnv: {} }, plan.scenarios]);
    this.redactor = new Redactor(secretsOf(plan.target, plan.scenarios, this.variables));
    this.isolated = isIsolated(plan.target);
    this.waits = place.waits;
    this.dialect = { protocol, transport };
    this.endpoint((found) => (found.kind === "slot" ? "1" : this.variables.value(found)));
  }

  command(lookup: Lookup, extraEnv: Record<string, string> = {}): Command | undefined {
    const { command, args, env, fileEnv, cwd } = this.plan.target;
    if (command === undefined) return undefined;
    // A variable that is only passed on stays unset where ours is.
    const given = Object.entries(env).filter(
      ([name, value]) => value !== `\${${name}:-}` || this.variables.get(name) !== undefined,
    );
    const named = Object.fromEntries(given.map(([name, value]) => [name, fillText(value, lookup)]));
    const file = fillText(command, lookup);
    return {
      command: /[/\\]/.test(file) ? resolve(this.place.root, file) : file,
      args: args.map((argument) => fillText(argument, lookup)),
      cwd: resolve(this.place.root, fillText(cwd, lookup)),
      env: { ...safeEnvironment(this.place.environment), ...extraEnv, ...fileEnv, ...named },
    };
  }

  endpoint(lookup: Lookup): Endpoint | undefined {
    const { url, headers } = this.plan.target;
    if (url === undefined) return undefined;
    const filled = fillText(url, lookup);
    if (!URL.canParse(filled))
      throw new UserError(`The target's url is not a URL: ${this.redactor.text(filled)}. Correct it.`);
    const refusal = refusalOf(new URL(filled), this.place.allowRemote);
    if (refusal) throw new UserError(`Shakedown will not connect to the target's url: ${refusal}`);
    const named = Object.entries(headers).map(([name, value]) => [name.toLowerCase(), fillText(value, lookup)]);
    return { url: new URL(filled), headers: Object.fromEntries(named), allowRemote: this.place.allowRemote };
  }

  /** Runs `work` while no target is starting, for a fault that must hit a window of microseconds. */
  async withStartsPaused<T>(work: () => Promise<T>): Promise<T> {
    const releases = [await this.turn.take()];
    try {
      releases.push(...(await Promise.all(Array.from({ length: CORES }, () => this.starts.take(true)))));
      return await work();
    } finally {
      for (const release of releases) release();
    }
  }
}
