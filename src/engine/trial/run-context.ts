import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { Tokens } from "../base/tokens.js";
import { Slots } from "../base/wait.js";
import type { Waits } from "../base/waits.js";
import type { Environment, Plan } from "../model/plan.js";
import { commandOf, endpointOf, variablesOf } from "../plan/launch.js";
import type { Lookup } from "../plan/placeholders.js";
import { isIsolated } from "../plan/plan.js";
import { previousOf } from "../plan/previous.js";
import { secretsInEnvFiles } from "../plan/project-secrets.js";
import { secretsOf } from "../plan/secrets.js";
import { environmentFor } from "../plan/storable.js";
import { madeUpCredentials } from "../plan/upstream/credentials.js";
import { isOffline } from "../plan/upstream/upstream.js";
import type { Variables } from "../plan/variables.js";
import { safeEnvironment } from "../process/environment.js";
import type { Command } from "../process/process-tree.js";
import type { Dialect } from "../protocol/handshake.js";
import type { Endpoint } from "../protocol/http/client.js";
import type { Vault } from "../secrets/vault.js";
import { RunRedactor } from "./run-redactor.js";

export const CORES: number = Math.min(availableParallelism(), 8);

/** Where a plan is run. */
export interface Place {
  root: string;
  environment: Environment;
  vault: Vault;
  /** Hosts named with --allow-remote. */
  allowRemote: readonly string[];
  waits: Waits;
}

/** What the trials of one plan share. Making one refuses a plan that cannot run here, before anything starts. */
export class RunContext {
  /** Beside a stand-in, with made-up credentials. */
  readonly plan: Plan;
  /** The names of those. */
  readonly madeUp: string[];
  /** Where the stand-in forwards to. */
  readonly forward: URL | undefined;
  readonly variables: Variables;
  readonly redactor: RunRedactor;
  readonly isolated: boolean;
  readonly waits: Waits;
  readonly tokens: Tokens = new Tokens();
  /** Detected by the first trial, and used by the rest. */
  dialect: Dialect;
  /** The first control showed that the target outlives its client, so other trials need not wait to see it again. */
  lingers = false;
  /** How `target.previous` is started. It may speak another revision. */
  readonly previous: RunContext | undefined;
  private readonly turn = new Slots(1);

  constructor(
    given: Plan,
    readonly place: Place,
    /** Starting a target is what costs CPU, so starts are limited, and trials that wait are not. */
    readonly starts: Slots = new Slots(CORES),
  ) {
    const { scenarios, upstream } = given;
    const real = variablesOf(given.target, place.root, environmentFor(given, place));
    const madeUp = isOffline(given) ? madeUpCredentials(given, real) : undefined;
    const plan = madeUp ? { ...given, target: madeUp.target } : given;
    const { protocol, transport } = plan.target;
    this.plan = plan;
    this.variables = madeUp
      ? variablesOf(plan.target, place.root, { ...environmentFor(given, place), ...madeUp.environment })
      : real;
    this.variables.require([{ ...plan.target, fileEnv: {} }, scenarios, upstream]);
    const replaced = madeUp ? secretsOf(given.target, scenarios, real, upstream) : [];
    const secrets = [
      ...replaced,
      ...secretsOf(plan.target, scenarios, this.variables, upstream),
      ...(madeUp?.secrets ?? []),
      ...(plan.confine ? secretsInEnvFiles([place.root, resolve(place.root, plan.target.cwd)]) : []),
    ];
    this.redactor = new RunRedactor(secrets, scenarios);
    this.madeUp = [...new Set(madeUp?.secrets.map(({ name }) => name))];
    const { allowRemote } = place;
    const gate = { name: "upstream.forward", allowRemote, redactor: this.redactor };
    this.forward = endpointOf({ url: upstream?.forward }, (found) => this.variables.value(found), gate)?.url;
    this.isolated = isIsolated(plan);
    this.waits = place.waits;
    this.dialect = { protocol, transport };
    const previous = previousOf(plan.target);
    this.previous =
      previous &&
      new RunContext(
        { ...plan, target: previous, upstream: undefined },
        { ...place, environment: this.variables.environment },
      );
    this.endpoint(this.outsideTrials);
  }

  /** Fills in the variables, and anything for what only a trial has. */
  readonly outsideTrials: Lookup = (found) => (found.kind === "slot" ? "1" : this.variables.value(found));

  command(lookup: Lookup, extraEnv: Record<string, string> = {}): Command | undefined {
    const { root, environment } = this.place;
    const own = commandOf(this.plan.target, lookup, { root, variables: this.variables });
    return (
      own && {
        ...own,
        env: { ...safeEnvironment(environment), ...extraEnv, ...own.env },
      }
    );
  }

  endpoint(lookup: Lookup): Endpoint | undefined {
    const { allowRemote } = this.place;
    return endpointOf(this.plan.target, lookup, { name: "the target's url", allowRemote, redactor: this.redactor });
  }

  /** Runs `work` while no target is starting, for a fault that must hit a window of microseconds. */
  async withStartsPaused<T>(work: () => Promise<T>): Promise<T> {
    const releases = [await this.turn.take()];
    try {
      releases.push(...(await Promise.all(Array.from({ length: CORES }, () => this.starts.take("first")))));
      return await work();
    } finally {
      for (const release of releases) release();
    }
  }
}
