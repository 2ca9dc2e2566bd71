// A plan as the engine runs it. plan/schema.ts reads what an author wrote into these types.

import type { JsonObject } from "../base/json.js";
import type { Revision } from "./mcp.js";
import type { Template } from "./template.js";
import type { Upstream } from "./upstream.js";

/** Every fault. Where several show one cause, the finding names the earliest. */
export const FAULT_NAMES = [
  "lost-reply",
  "stall",
  "cancel",
  "race",
  "two-processes",
  "kill",
  "disk-full",
  "stdin-close",
  "pipes-close",
  "signal",
  "garbage",
  "split-bytes",
  "slow-reader",
  "unanswered-request",
  "bad-arguments",
  "awkward-text",
  "corrupt-store",
  "upgrade",
  "growth",
  "oversized",
  "soak",
  "stream-cut",
  "session-expiry",
  "bad-headers",
  "two-sessions",
  "upstream-error",
  "upstream-lost-reply",
  "upstream-rate-limit",
  "upstream-hang",
  "upstream-garbage",
] as const;

export type FaultName = (typeof FAULT_NAMES)[number];

/** Trials with no fault. They teach what is normal for a scenario, and are judged like any other. */
export const CONTROL_NAMES = ["once", "twice", "series", "reversed", "varied"] as const;
export type ControlName = (typeof CONTROL_NAMES)[number];

/** How many calls make a race, and its series. */
export const WIDTH = 8;
/** Where no call can be held at a step, a race is a matter of many tries, and is held against a series of this length. */
export const LONG_SERIES = 40;

/** What one call does to one part of the state. */
export const MODEL_NAMES = ["set", "log", "register", "counter", "bounded"] as const;
export type ModelName = (typeof MODEL_NAMES)[number];

/** One part of a scenario's state with its model. `keeps` is how many calls a bounded part holds. */
export interface PartModel {
  part: string;
  model: ModelName;
  keeps?: number;
}

export type Environment = Readonly<Record<string, string | undefined>>;

/** A target as a plan or a host's config gives it. */
export interface TargetInput {
  config?: string;
  server?: string;
  command?: string;
  args?: string[];
  env?: Record<string, string>;
  envFile?: string;
  cwd?: string;
  url?: string;
  headers?: Record<string, string>;
  transport?: "http" | "sse";
  protocol?: Revision;
  /** Commands, as their words, that run before and after each trial. */
  prepare?: string[];
  cleanup?: string[];
  /** A folder that is copied into each `{{dir}}`. */
  template?: string;
  /** For `upgrade`: laid over the target. */
  previous?: Pick<TargetInput, "command" | "args" | "env" | "cwd">;
}

/** A target with its config entry read in. Its placeholders are still in place. */
export interface Target extends TargetInput {
  args: string[];
  env: Record<string, string>;
  /** What `envFile` holds now. Literal text, which `env` overrides. */
  fileEnv: Record<string, string>;
  cwd: string;
  headers: Record<string, string>;
  /** How the entry's host starts a command, beyond what the entry says. It is no part of the digest. */
  hostRules?: { expandsHome?: boolean; appendsPath?: boolean };
}

export interface ToolCall {
  tool: string;
  arguments?: JsonObject;
}

/** At most one of `tool`, `files`, `resource` and `command`. */
export interface Observe {
  tool?: string;
  arguments?: JsonObject;
  files?: string;
  resource?: string;
  command?: string[];
  /** Globs of the fields, columns and files that are not state. */
  ignore?: string[];
  /** Ours, never a plan's: the writes that the stand-in applied are state too. */
  upstream?: true;
}

export interface Expect {
  retrySafe?: boolean;
  succeeds?: boolean;
  replyContains?: string;
  stateContains?: string;
  stateLacks?: string;
  fails?: boolean | string;
  durable?: boolean;
  private?: boolean;
  invariant?: string | { command: string[] };
  model?: ModelName;
}

export interface Scenario {
  name: string;
  files: Record<string, string>;
  setup: Required<ToolCall>[];
  call: Required<ToolCall>;
  /** Each is raced with `call`. */
  alongside?: Required<ToolCall>[];
  /** Absent: the files in `{{dir}}` where the plan uses it, else nothing. */
  observe?: Observe;
  expect: Expect;
}

/** `namespace`: the disk is copy-on-write. `hooks`: Node and Python refuse to write outside scratch. */
export type Containment = "namespace" | "hooks" | "none";

/** What a plan names, in copies that take the place of the project's: a bundle's, or those read for an approval. */
export interface Carried extends Pick<Upstream, "harFile" | "openapiFile"> {
  template?: Template;
}

/** A plan with its defaults filled in and its config entry read. All of it goes into the digest. */
export interface Plan {
  target: Target;
  scenarios: Scenario[];
  faults: FaultName[] | "default";
  limits: {
    timeoutMs: number;
    startMs: number;
    retries: number;
    repeat: number;
    slowStartMs?: number;
    exitMs?: number;
  };
  seed: number;
  evidence: "full" | "hashes";
  accepted?: string;
  /** What `target.template` holds. */
  template?: Template;
  upstream?: Upstream;
  confine?: true;
  /** With `confine`: what this system can do for it. It is no part of the digest. */
  containment?: Containment;
}

/** The default of `limits.slowStartMs`. */
export const SLOW_START_MS = 3000;
