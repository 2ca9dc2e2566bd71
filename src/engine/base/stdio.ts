import type { Readable, Writable } from "node:stream";

/** The standard streams of a command that serves a client on them. */
export interface Stdio {
  stdin: Readable;
  stdout: Writable;
  stderr: Writable;
}
