import { closeSync, type FSWatcher, openSync, readSync, watch } from "node:fs";
import { StringDecoder } from "node:string_decoder";

/** The system tells of a change late on macOS, and not at all where its watches are used up. */
const POLL_MS = 4;

/** Makes a file, and passes on each line that other processes add to it. */
export class LogFollower {
  private readonly file: number;
  private readonly buffer = Buffer.alloc(64 * 1024);
  private readonly decoder = new StringDecoder();
  private rest = "";
  private watcher: FSWatcher | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly path: string,
    private readonly onLine: (line: string) => void,
  ) {
    this.file = openSync(path, "a+");
  }

  start(): void {
    this.timer = setInterval(() => this.read(), POLL_MS);
    try {
      this.watcher = watch(this.path, () => this.read()).on("error", () => {});
    } catch {
      // The timer does it all.
    }
  }

  /** Passes on what has been added by now. */
  read(): void {
    for (let size = readSync(this.file, this.buffer); size > 0; size = readSync(this.file, this.buffer)) {
      const lines = (this.rest + this.decoder.write(this.buffer.subarray(0, size))).split("\n");
      this.rest = lines.pop() ?? "";
      for (const line of lines) this.onLine(line);
    }
  }

  stop(): void {
    clearInterval(this.timer);
    this.watcher?.close();
  }

  close(): void {
    this.stop();
    closeSync(this.file);
  }
}
