import { existsSync, type FSWatcher, readdirSync, watch } from "node:fs";
import { posix } from "node:path";
import { walk } from "../observers/files.js";
import { outerPlacesOf, pathIn } from "../observers/outer-places.js";
import { stampOfFile } from "../observers/sqlite.js";

const LONGEST_SPIN_MS = 60;

/** Acts at the first change in a folder. The gap between truncating a file and filling it is tens of microseconds. */
export class ChangeTrap {
  private readonly watchers: FSWatcher[];
  private readonly files: string[];
  private readonly folders: string[];
  private readonly start: string;
  private readonly sprung: Promise<true>;
  private spring = (): void => {};

  /** `matters` picks the paths, from `dir`, whose change springs it. */
  constructor(
    private readonly dir: string,
    private readonly matters: (path: string) => boolean,
    act: () => void,
  ) {
    const entries = walk(dir, dir, () => false);
    this.files = entries
      .filter(({ path, entry }) => entry.isFile() && matters(path))
      .map(({ path }) => pathIn(dir, path));
    this.folders = [
      "",
      ...outerPlacesOf(dir).places.map(({ name }) => name),
      ...entries.filter(({ entry }) => entry.isDirectory()).map(({ path }) => path),
    ];
    this.sprung = new Promise((resolve) => {
      this.spring = (): void => {
        this.spring = (): void => {};
        act();
        resolve(true);
      };
    });
    this.start = this.stamp();
    this.watchers = this.folders.map((folder) =>
      watch(pathIn(dir, folder), (_, name) => matters(posix.join(folder, name ?? "")) && this.spring()).on(
        "error",
        () => {},
      ),
    );
  }

  /** Whether a change came before `over`. With `callMs`, a call of about that length is watched by polling. */
  async wait(over: Promise<unknown>, callMs: number = LONGEST_SPIN_MS): Promise<boolean> {
    const changed = (): boolean => this.stamp() !== this.start;
    const deadline = performance.now() + Math.min(callMs + 10, LONGEST_SPIN_MS);
    let seen = false;
    while (callMs < LONGEST_SPIN_MS && !seen && performance.now() < deadline) seen = changed();
    if (seen) this.spring();
    return Promise.race([this.sprung, over.then(() => false)]);
  }

  /** A folder's own time is too coarse to show a new file, so its entries are counted. */
  private stamp(): string {
    const entries = this.folders.map((folder) => {
      const path = pathIn(this.dir, folder);
      return existsSync(path) ? readdirSync(path).filter((name) => this.matters(posix.join(folder, name))).length : 0;
    });
    return `${this.files.map(stampOfFile)} ${entries}`;
  }

  release(): void {
    for (const watcher of this.watchers) watcher.close();
  }
}
