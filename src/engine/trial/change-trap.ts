import { existsSync, type FSWatcher, readdirSync, watch } from "node:fs";
import { join } from "node:path";
import { roleByName, stampOfFile, walk } from "../observers/files.js";

const LONGEST_SPIN_MS = 60;

const isLock = (path: string): boolean => /(^|[./])(lock|lck|pid)(\/|$)|-shm$/.test(path);
/** A database's journal is where its writes begin. */
const isLog = (path: string): boolean => roleByName(path) === "log" && !/-(wal|journal)$/.test(path);

/** Acts at the first change in a folder. The gap between truncating a file and filling it is tens of microseconds. */
export class ChangeTrap {
  private readonly watchers: FSWatcher[];
  private readonly files: string[];
  private readonly folders: string[];
  private readonly start: string;
  private readonly matters: (path: string) => boolean;
  private readonly sprung: Promise<true>;
  private spring = (): void => {};

  constructor(dir: string, act: () => void) {
    const all = walk(dir);
    // Logs and locks change before the data does, and would spring the trap too early, unless a log is all there is.
    const hasData = all.some(({ path, entry }) => entry.isFile() && !isLock(path) && !isLog(path));
    const matters = (path: string): boolean => !isLock(path) && !(hasData && isLog(path));
    const entries = all.filter(({ path }) => matters(path));
    this.files = entries.filter(({ entry }) => entry.isFile()).map(({ path }) => join(dir, path));
    this.sprung = new Promise((resolve) => {
      this.spring = (): void => {
        this.spring = (): void => {};
        act();
        resolve(true);
      };
    });
    const folders = [dir, ...entries.filter(({ entry }) => entry.isDirectory()).map(({ path }) => join(dir, path))];
    this.folders = folders;
    this.matters = matters;
    this.start = this.stamp();
    this.watchers = folders.map((folder) =>
      watch(folder, (_, name) => matters(name ?? "") && this.spring()).on("error", () => {}),
    );
  }

  /** Whether a change came before `over`. A call of about `callMs` is watched by polling, which is quicker than an event. */
  async wait(callMs: number, over: Promise<unknown>): Promise<boolean> {
    const changed = (): boolean => this.stamp() !== this.start;
    const deadline = performance.now() + Math.min(callMs + 10, LONGEST_SPIN_MS);
    if (callMs < LONGEST_SPIN_MS) {
      while (performance.now() < deadline && !changed());
      if (changed()) this.spring();
    }
    return Promise.race([this.sprung, over.then(() => false)]);
  }

  /** A folder's own time is too coarse to show a new file, so its entries are counted. */
  private stamp(): string {
    const entries = this.folders.map((folder) =>
      existsSync(folder) ? readdirSync(folder).filter(this.matters).length : 0,
    );
    return `${this.files.map(stampOfFile)} ${entries}`;
  }

  release(): void {
    for (const watcher of this.watchers) watcher.close();
  }
}
