// The process behind replay.cts.
import childProcess = require("node:child_process");
import path = require("node:path");
import timers = require("node:timers");

const LIMIT_MS = 30_000;
const { setTimeout, clearTimeout } = timers;

/** `replay` or `proxy` on loopback. It ends when the channel closes, so it cannot outlive a test run that dies. */
class Serving<Addresses> {
  static readonly CLI: string = path.join(__dirname, "cli/main.js");
  readonly addresses: Promise<Addresses>;
  private readonly child: childProcess.ChildProcess;
  private readonly ended: Promise<unknown>;
  /** Its answers come in the order of what it was asked. */
  private readonly waiting: Array<(message: unknown) => void> = [];
  private log = "";
  private result: Promise<unknown> | undefined;

  constructor([command = "", ...words]: string[], env: NodeJS.ProcessEnv = {}) {
    this.child = childProcess.spawn(process.execPath, [Serving.CLI, command, "--port=0", ...words], {
      stdio: ["ignore", "ignore", "pipe", "ipc"],
      env: { ...process.env, ...env },
    });
    this.child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.log = `${this.log}${text}`.slice(-4000);
    });
    this.child.on("message", (message) => this.waiting.shift()?.(message));
    this.ended = new Promise((resolve) => this.child.once("close", resolve).on("error", resolve));
    this.addresses = this.nextMessage();
  }

  async order(order: object): Promise<void> {
    if (this.result) throw new Error("The server has been closed.");
    const answer = this.nextMessage<{ refusal?: string }>();
    this.child.send(order);
    const { refusal } = await answer;
    if (refusal) throw new Error(refusal);
  }

  close<Result>(close: object = {}): Promise<Result> {
    if (!this.result) {
      this.result = this.nextMessage().finally(() => this.ended);
      this.child.send({ close });
    }
    return this.result as Promise<Result>;
  }

  private nextMessage<T>(): Promise<T> {
    const timer = setTimeout(() => this.child.kill("SIGKILL"), LIMIT_MS).unref();
    return new Promise<T>((resolve, reject) => {
      this.waiting.push((message) => resolve(message as T));
      void this.ended.then((cause) => reject(new Error(this.log.trim() || `Shakedown's server ended: ${cause}`)));
    }).finally(() => clearTimeout(timer));
  }
}

export = Serving;
