// Installs and builds whatever is missing or stale, so that a fresh clone needs no other step.
import "./require-node.mjs";
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const changedAt = (path) => statSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

function npm(...args) {
  const { status } = spawnSync("npm", args, {
    cwd: root,
    stdio: ["ignore", 2, 2],
    shell: process.platform === "win32",
  });
  if (status !== 0) process.exit(status ?? 1);
}

const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const wanted = Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
// npm writes node_modules/.package-lock.json last, so an interrupted install has none.
if (![".package-lock.json", ...wanted].every((name) => existsSync(join(root, "node_modules", name)))) {
  console.error("Installing dependencies.");
  npm("ci", "--include=dev", "--ignore-scripts");
}

const sources = ["src", "store"].flatMap((folder) => [
  folder,
  ...readdirSync(join(root, folder), { recursive: true }).map((path) => join(folder, path)),
]);
if (sources.some((path) => changedAt(path) > changedAt("dist/.built"))) npm("run", "--silent", "build");

// Only better-sqlite3 12 needs its install script, and only a Node that cannot use 13 needs that version.
try {
  (await import("../dist/store/driver.js")).sqliteDriver();
} catch {
  console.error("Installing SQLite for this Node. It compiles for a few minutes where no prebuilt binary can be had.");
  npm("rebuild", "better-sqlite3");
}
