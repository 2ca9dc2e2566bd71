// Our side of node-hook.cts and sitecustomize.py. They talk through files, which pass through any launcher on any
// system and can be used without an event loop. While the file `on` exists, a hook adds a line to `log` for each
// operation, and waits for the file `go-ID`. With `defer-ID` there, it may wait without blocking its process.

import { copyFileSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { objectOf, parseJson } from "../../base/json.js";
import { withHooks } from "../hooks.js";
import type { Command } from "../process-tree.js";
import { LogFollower } from "./log-follower.js";
import type { Announcement, Tracer } from "./tracer.js";

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));

type Line = Omit<Announcement, "proceed" | "defer"> & { id: string };

export class PreloadTracer implements Tracer {
  readonly method = "preload";
  readonly waits = "before";
  private readonly log: LogFollower;
  private announce: ((announcement: Announcement) => void) | undefined;

  /** `folder` is made, and must be outside the target's data. */
  constructor(private readonly folder: string) {
    mkdirSync(folder);
    // Python writes its compiled form beside it.
    copyFileSync(beside("./sitecustomize.py"), join(folder, "sitecustomize.py"));
    this.log = new LogFollower(join(folder, "log"), (line) => this.read(line));
  }

  wrap({ env, ...command }: Command): Command {
    const hooks = { node: beside("./node-hook.cjs"), python: this.folder };
    return { ...command, env: withHooks({ ...env, SHAKEDOWN_TRACE: this.folder }, hooks) };
  }

  watch(announce: (announcement: Announcement) => void): () => void {
    // Lines that came as an earlier watch ended.
    this.log.read();
    this.announce = announce;
    writeFileSync(join(this.folder, "on"), "");
    this.log.start();
    return () => {
      this.announce = undefined;
      this.log.stop();
      rmSync(join(this.folder, "on"), { force: true });
    };
  }

  release(): void {
    this.log.close();
  }

  private read(text: string): void {
    const { id, ...line } = objectOf(parseJson(text)) as unknown as Line;
    if (!/^\w+$/.test(id ?? "")) return;
    const answer = (word: string) => (): void => writeFileSync(join(this.folder, `${word}-${id}`), "");
    if (this.announce) this.announce({ ...line, proceed: answer("go"), defer: answer("defer") });
    else answer("go")();
  }
}
