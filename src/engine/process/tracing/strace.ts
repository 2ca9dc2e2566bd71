// Steps any program on Linux. strace stops it with SIGSTOP after each system call that may write, and we continue it.
// Counting calls in strace itself would not do: it counts for each thread, and Go and Tokio move work between threads.
import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Operation } from "../../model/step.js";
import { sendSignal } from "../process-table.js";
import type { Command } from "../process-tree.js";
import { LogFollower } from "./log-follower.js";
import type { Announcement, Tracer } from "./tracer.js";

const SYSTEM_CALLS: Partial<Record<Operation, string[]>> = {
  read: ["close"],
  open: ["open", "openat", "creat"],
  write: ["write", "writev", "pwrite64", "pwritev", "pwritev2", "sendfile", "copy_file_range", "sendto", "sendmsg"],
  truncate: ["truncate", "ftruncate"],
  rename: ["rename", "renameat", "renameat2"],
  remove: ["unlink", "unlinkat", "rmdir"],
  mkdir: ["mkdir", "mkdirat"],
  link: ["link", "linkat", "symlink", "symlinkat"],
};

/** `?` passes over a call that this processor does not have. */
const STOPPED_AT = Object.values(SYSTEM_CALLS)
  .flatMap((names) => names.map((name) => `?${name}`))
  .join();

const STOP_MS = 10;
/**
 * Our stop interrupts a write that has to wait, as one to a full pipe does, and it is then made again. Continued at once, it
 * would spin, and its stops would keep a parent too busy with SIGCHLD ever to read that pipe.
 */
const BLOCKED_MS = 20;
const BLOCKED = new RegExp(`^(<\\.\\.\\. )?(${SYSTEM_CALLS.write?.join("|")})\\b.* = \\? ERESTART`);

type Told = Pick<Announcement, "operation" | "name" | "to">;

/** With `-xx`, strace writes every byte of a text in hexadecimal. */
const decode = (text: string): string => Buffer.from(text.replaceAll("\\x", ""), "hex").toString();

export class StraceTracer implements Tracer {
  readonly method = "strace";
  readonly waits = "after";
  private readonly starts: StracedTree[] = [];
  private announce: ((announcement: Announcement) => void) | undefined;

  constructor(
    private readonly folder: string,
    private readonly strace: string,
  ) {
    mkdirSync(folder);
  }

  wrap({ command, args, ...rest }: Command): Command {
    const log = join(this.folder, `log-${this.starts.length}`);
    this.starts.push(new StracedTree(log, rest.cwd, (one) => (this.announce ? this.announce(one) : one.proceed())));
    const options = ["-f", "-qq", "-y", "-xx", "-s", "0", "-e", `trace=${STOPPED_AT},connect`];
    const injection = ["-e", `inject=${STOPPED_AT}:signal=STOP`];
    return { ...rest, command: this.strace, args: [...options, ...injection, "-o", log, "--", command, ...args] };
  }

  watch(announce: (announcement: Announcement) => void): () => void {
    this.announce = announce;
    return () => {
      this.announce = undefined;
      for (const tree of this.starts) tree.resumeAll();
    };
  }

  release(): void {
    for (const tree of this.starts) tree.close();
  }
}

/** The processes under one strace. */
class StracedTree {
  private readonly log: LogFollower;
  /** The threads that have made a call, and are about to stop for it. */
  private readonly stopping = new Map<number, string>();
  /** The sockets that the target connected, with their addresses. */
  private readonly connections = new Map<string, string>();
  /** The threads that wait for an answer. A signal to any thread continues its whole process. */
  private readonly waiting = new Set<number>();
  private readonly stopped = new Set<number>();
  /** The threads whose call did nothing, as it had to wait. Once such a thread has stopped, it has a timer. */
  private readonly blocked = new Map<number, NodeJS.Timeout | undefined>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    log: string,
    private readonly cwd: string,
    private readonly announce: (announcement: Announcement) => void,
  ) {
    this.log = new LogFollower(log, (line) => this.read(line));
    this.log.start();
  }

  resumeAll(): void {
    this.waiting.clear();
    this.resume();
  }

  close(): void {
    for (const timer of [this.timer, ...this.blocked.values()]) clearTimeout(timer);
    this.log.close();
  }

  private read(line: string): void {
    const [, id, text = ""] = /^(\d+) +(.*)/.exec(line) ?? [];
    const thread = Number(id);
    if (BLOCKED.test(text) && !this.blocked.has(thread)) this.blocked.set(thread, undefined);
    if (text.startsWith("connect(")) this.connected(text);
    else if (/^\w+\(/.test(text)) this.stopping.set(thread, text);
    else if (text.startsWith("--- SIGSTOP")) this.stopping.set(thread, this.stopping.get(thread) ?? "");
    else if (text.startsWith("--- stopped by SIGSTOP")) this.stoppedAfter(thread, this.stopping.get(thread));
    else if (text.startsWith("+++")) this.stopping.delete(thread);
  }

  /** Each thread of a process reports its stop. Those with no call were only stopped along with another. */
  private stoppedAfter(thread: number, call: string | undefined): void {
    if (call === undefined) return;
    this.stopping.delete(thread);
    if (this.blocked.has(thread)) this.resumeLater(thread);
    else this.ask(thread, call);
  }

  private resumeLater(thread: number): void {
    const resume = (): void => {
      this.blocked.delete(thread);
      this.stopped.add(thread);
      this.resume();
    };
    clearTimeout(this.blocked.get(thread));
    this.blocked.set(thread, setTimeout(resume, BLOCKED_MS));
    this.resume();
  }

  private ask(thread: number, call: string): void {
    this.stopped.add(thread);
    const told = this.describe(call);
    const proceed = (): void => {
      this.waiting.delete(thread);
      this.resume();
    };
    this.waiting.add(thread);
    if (told) this.announce({ ...told, proceed, defer: () => {} });
    else proceed();
  }

  private connected(call: string): void {
    const [, socket] = /^connect\(\d+<([^>]+)>/.exec(call) ?? [];
    const [port, host] = [/htons\((\d+)\)/.exec(call)?.[1], /"([\\x\da-f]+)"/.exec(call)?.[1]];
    if (socket && host) this.connections.set(socket, `${decode(host)}${port ? `:${port}` : ""}`);
  }

  /** SIGCONT also calls off a stop that is on its way, so one that is due is given a moment to arrive. */
  private resume(waited: boolean = false): void {
    clearTimeout(this.timer);
    if (this.waiting.size > 0) return;
    if (this.stopping.size > 0 && !waited) {
      this.timer = setTimeout(() => this.resume(true), STOP_MS);
      return;
    }
    for (const thread of this.stopped) sendSignal(thread, "SIGCONT");
    this.stopped.clear();
  }

  private describe(call: string): Told | undefined {
    const [, name = "", given = ""] = /^(\w+)\((.*?)(?:\) += .*| <unfinished.*)?$/.exec(call) ?? [];
    const operation = (Object.keys(SYSTEM_CALLS) as Operation[]).find((one) => SYSTEM_CALLS[one]?.includes(name));
    if (!operation || (operation === "open" && name !== "creat" && !/O_CREAT|O_TRUNC/.test(given))) return undefined;
    if (operation === "write" || operation === "read" || name === "ftruncate") {
      const files = [...given.matchAll(/\d+<([^>]+)>/g)].map(([, file = ""]) => file);
      const file = files[name === "copy_file_range" ? 1 : 0] ?? "";
      const address = this.connections.get(file);
      if (address && operation === "write") return { operation: "send", name: address };
      return decode(file).startsWith("/") ? { operation, name: decode(file) } : undefined;
    }
    // Each path follows the folder that it is relative to, if the call takes one.
    const paths = [...given.matchAll(/(?:<([^>]+)>, )?"([^"]*)"/g)].map(([, folder, path = ""]) =>
      resolve(folder ? decode(folder) : this.cwd, decode(path)),
    );
    return operation === "rename" ? { operation, name: paths[0], to: paths[1] } : { operation, name: paths.at(-1) };
  }
}
