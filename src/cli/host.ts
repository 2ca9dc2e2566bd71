import type { Readable, Writable } from "node:stream";
import type { WriteStream } from "node:tty";
import type { Waits } from "../engine/base/waits.js";
import type { Environment } from "../engine/model/plan.js";

/** A stream that may be a terminal. */
export type Output = Writable & Partial<Pick<WriteStream, "isTTY" | "columns" | "hasColors">>;

/** All that a command takes from the process that it runs in, so that several can run in one. */
export interface Host {
  cwd: string;
  environment: Environment;
  stdin: Readable & { isTTY?: boolean };
  stdout: Output;
  stderr: Output;
  waits?: Partial<Waits>;
  /** Given where the command has the process to itself. Only then does it hear signals and messages, or exit. */
  process?: NodeJS.Process;
}
