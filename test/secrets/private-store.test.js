import { chmodSync, copyFileSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { sqliteDriver } from "../../dist/store/driver.js";
import { Store } from "../../dist/store/store.js";
import { ROOT, test } from "../support/project.js";

const modeOf = (path) => (statSync(path).mode & 0o777).toString(8);
const modesIn = (folder) =>
  Object.fromEntries([".", ...readdirSync(folder)].map((name) => [name, modeOf(join(folder, name))]));
const PRIVATE = {
  ".": "700",
  ".gitignore": "600",
  "evidence.db": "600",
  "evidence.db-shm": "600",
  "evidence.db-wal": "600",
};

function open(project, name) {
  const store = new Store(project.path(name));
  project.defer(() => store.close());
}

describe("the store is private to its user", () => {
  test("from the start, in a folder that is made for it", ({ project }) => {
    for (const folder of [".shakedown", "elsewhere/deep"]) {
      open(project, `${folder}/evidence.db`);
      expect(modesIn(project.path(folder))).toEqual(PRIVATE);
    }
  });

  test("once a released one is opened, with the log of a process that still uses it", ({ project }) => {
    const folder = project.path(".shakedown");
    mkdirSync(folder);
    copyFileSync(join(ROOT, "test/formats/1/evidence.db"), join(folder, "evidence.db"));
    const earlier = new (sqliteDriver())(join(folder, "evidence.db"));
    project.defer(() => earlier.close());
    earlier.exec("PRAGMA journal_mode = WAL; DELETE FROM approvals");
    for (const name of readdirSync(folder)) chmodSync(join(folder, name), 0o644);
    chmodSync(folder, 0o755);
    open(project, ".shakedown/evidence.db");
    expect(modesIn(folder)).toEqual(PRIVATE);
  });

  test("but the user's own folder and another program's database keep their modes", ({ project }) => {
    new (sqliteDriver())(project.path("theirs.db")).exec("CREATE TABLE t (a)").close();
    chmodSync(project.path("theirs.db"), 0o644);
    chmodSync(project.root, 0o755);
    expect(() => open(project, "theirs.db")).toThrow("another program's database");
    open(project, "ours.db");
    expect(modesIn(project.root)).toMatchObject({ ".": "755", "theirs.db": "644", "ours.db": "600" });
  });
});
