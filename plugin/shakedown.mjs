// Runs Shakedown for the plugin. Claude Code copies an installed plugin's folder alone, so the package may be elsewhere.
import { existsSync, realpathSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

const MAIN = "dist/src/cli/main.js";
const { PATH = "", CLAUDE_PROJECT_DIR = "." } = process.env;
const places = [
  fileURLToPath(new URL(`../${MAIN}`, import.meta.url)),
  // Where npm puts a global command: a link to it, or on Windows a script beside the package.
  ...PATH.split(delimiter)
    .filter((folder) => isAbsolute(folder))
    .flatMap((folder) => [join(folder, "shakedown"), join(folder, "node_modules/mcp-shakedown", MAIN)]),
  join(CLAUDE_PROJECT_DIR, "node_modules/mcp-shakedown", MAIN),
];
const found = places.find((path) => existsSync(path) && realpathSync(path).endsWith(join(MAIN)));

if (found) await import(pathToFileURL(realpathSync(found)).href);
else if (process.argv[2] !== "hook") {
  console.error("The plugin finds no Shakedown. Run npm link in its clone, or install mcp-shakedown in this project.");
  process.exitCode = 2;
}
