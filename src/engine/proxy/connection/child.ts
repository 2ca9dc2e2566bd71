import type { Writable } from "node:stream";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { within } from "../../base/wait.js";
import type { Note } from "../../model/recording.js";
import { type Command, type Exit, ProcessTree, startProblem } from "../../process/process-tree.js";
import { Scratch } from "../../process/scratch.js";
import type { Workspace } from "../../project/workspace.js";
import { lineOf } from "../../protocol/messages.js";
import { LogLines } from "../../secrets/log-lines.js";
import type { Connect } from "./ends.js";
import { readLines, TOO_LONG, writeLine } from "./lines.js";

/** How long answers may still take once the client has closed its side. */
export const LAST_ANSWERS_MS = 60_000;
const GRACE_MS = 1000;

/** With no temporary folder, as on a full disk, the traffic still has to flow; only the guard is missing then. */
function scratchIfPossible({ environment }: Workspace): Scratch | undefined {
  try {
    return new Scratch(environment);
  } catch {
    return undefined;
  }
}

/** The real server's process. Its stderr goes on to ours, and into the recording. */
export class Child {
  readonly tree: ProcessTree;
  /** Resolves once it has exited and its last output has been read. */
  readonly ended: Promise<Exit>;
  /** Whether we ended it, so that its exit says nothing about it. */
  forced = false;
  private readonly scratch: Scratch | undefined;

  constructor(
    private readonly command: Command,
    note: Note,
    private readonly workspace: Workspace,
    stderr: Writable,
  ) {
    this.scratch = scratchIfPossible(workspace);
    this.tree = new ProcessTree(command, this.scratch);
    const log = new LogLines((text) => note({ kind: "stderr", text }));
    this.tree.child.stderr.on("data", (chunk: Buffer) => {
      stderr.write(chunk);
      log.push(chunk);
    });
    this.ended = this.tree.exited.then(async (exit) => {
      await within(this.tree.drained, GRACE_MS);
      log.end();
      note({ kind: "exit", code: exit.code, signal: exit.signal });
      return exit;
    });
  }

  /** Why it could not be started, if it could not. */
  get failure(): UserError | undefined {
    const error = this.tree.exit?.error;

    return (
      error &&
      new UserError(`The command ${quote(this.command.command)} ${startProblem(error)}. Correct what follows --.`)
    );
  }

  /** Closes its input and lets it finish. One that outstays its client is ended, as a host would end it. */
  async leave(awaited: () => boolean): Promise<void> {
    const { exitMs } = this.workspace.waits;
    this.tree.child.stdin.end();
    for (let waited = 0; waited === 0 || (waited < LAST_ANSWERS_MS && awaited()); waited += exitMs) {
      if (await within(this.ended, exitMs)) return;
    }
    await this.stop();
  }

  async destroy(): Promise<void> {
    await this.stop();
    await this.tree.destroy();
    await within(this.ended, GRACE_MS);
    await this.scratch?.release();
  }

  private async stop(): Promise<void> {
    if (this.tree.exit) return;
    this.forced = true;
    this.tree.signalAll("SIGTERM");
    if (!(await within(this.ended, GRACE_MS))) this.tree.signalAll("SIGKILL");
  }
}

/** A connection to a child, a message at a time. */
export function childServer(child: Child, awaited: () => boolean, warn: (text: string) => void): Connect {
  return (client) => {
    const { stdin, stdout } = child.tree.child;
    readLines(stdout, {
      message: (message) => client.send(message),
      other: (line) => client.sendLine(line),
      tooLong: () => warn(`${TOO_LONG}, and was not passed to the client.`),
    });
    void child.ended.then(() => client.hangUp());
    return {
      send: (message) => writeLine(stdin, lineOf(message)),
      sendLine: (line) => writeLine(stdin, line),
      finish: () => child.leave(awaited),
      destroy: () => child.destroy(),
    };
  };
}
