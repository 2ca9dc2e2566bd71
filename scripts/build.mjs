// Compiles src/ and store/ into a clean dist/.
import "./require-node.mjs";
import { spawnSync } from "node:child_process";
import { chmodSync, cpSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const dist = join(root, "dist");

rmSync(dist, { recursive: true, force: true });
const tsc = join(root, "node_modules/typescript/bin/tsc");
const { status } = spawnSync(process.execPath, [tsc, "-p", root], { stdio: ["ignore", 2, 2] });
if (status !== 0) process.exit(status ?? 1);
const copied = readdirSync(join(root, "src"), { recursive: true }).filter((file) => /\.(py|css|html|svg)$/.test(file));
for (const file of copied) cpSync(join(root, "src", file), join(dist, "src", file));
await import("./describe.mjs");
await import("./bundle-cli.mjs");
await import("./bundle-hook.mjs");
await import("./bundle-ui.mjs");
chmodSync(join(dist, "src/cli/main.js"), 0o755);
writeFileSync(join(dist, ".built"), "");
