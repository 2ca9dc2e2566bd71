import type { z } from "zod/v3";
import type { JsonObject } from "../engine/base/json.js";
import type { Workspace } from "../engine/project/workspace.js";
import type { Approver } from "../engine/run/approval.js";
import type { RunOptions } from "../engine/run/planned.js";

export type ApprovalMode = "auto" | "person" | "client";

/** What came of a question. `decline` is a person's no, and `host-decline` one that no person can have given. */
export type Answer = { by: Approver } & (
  | { answer: "accept" | "decline" | "host-decline" }
  | { answer: "none"; why: string }
);

/** What a handler is given besides its input. No tool input can set any of it. */
export interface Context {
  workspace: Workspace;
  /** `cli`: replies name commands in place of tools, wait for the end of a run, and are not cut to fit a host. */
  surface: "mcp" | "cli";
  approval: ApprovalMode;
  /** Aborts when the caller cancels. */
  signal: AbortSignal;
  progress?(done: number, total: number | undefined, message: string, leftMs?: number): void;
  /** Told of each finding of a run that is waited for, as soon as there is one. */
  announce?(line: string): void;
  /** Asks the person, where the client or the terminal can. `settled` takes the question back. */
  ask?(review: string, settled?: AbortSignal): Promise<Answer>;
  /** An approval typed on the command line, for this call alone: of some digests, or with --yes of `any`. */
  granted?: "any" | readonly string[];
  runOptions?: RunOptions;
}

export interface Annotations {
  readOnlyHint: boolean;
  destructiveHint: boolean;
  idempotentHint: boolean;
  openWorldHint: boolean;
}

export const READS: Annotations = {
  readOnlyHint: true,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};
/** A target is any program, and may do anything. */
export const STARTS_TARGET: Annotations = {
  readOnlyHint: false,
  destructiveHint: true,
  idempotentHint: false,
  openWorldHint: true,
};

/** Each is complete by itself, because hosts show the model only one of the two. */
export interface Reply<Data = JsonObject> {
  data: Data;
  text: string;
}

export interface Tool<Input extends z.AnyZodObject = z.AnyZodObject, Data = unknown> {
  name: string;
  title: string;
  description: string;
  annotations: Annotations;
  input: Input;
  output: z.AnyZodObject;
  handle(input: z.output<Input>, context: Context): Promise<Reply<Data>>;
}

export function defineTool<Input extends z.AnyZodObject, Data>(tool: Tool<Input, Data>): Tool<Input, Data> {
  return tool;
}
