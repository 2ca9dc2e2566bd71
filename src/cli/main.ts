#!/usr/bin/env node
import { createRequire } from "node:module";
import { EXIT } from "./exit.js";
import { nodeProblem } from "./node-version.js";

const argv = process.argv.slice(2);
const problem = nodeProblem();

// An agent waits for its hooks, and takes some exit codes for an order to stop. So none of the rest is loaded for one.
if (argv[0] === "hook" && !argv.some((word) => word === "--help" || word === "-h")) {
  process.on("uncaughtException", () => process.exit(EXIT.passed));
  if (!problem) {
    const { hookOptionsOf, runHook } = createRequire(import.meta.url)(
      "./hook-bundle.cjs",
    ) as typeof import("./hook.js");
    await runHook(hookOptionsOf(argv.slice(1)), { cwd: ".", environment: process.env }, process);
  }
  process.exit(EXIT.passed);
}

if (problem) {
  process.stderr.write(`${problem}\n`);
  process.exit(EXIT.usage);
}
/** Made by scripts/bundle-cli.mjs. */
const JOINED = "./joined/run-cli.js";
// Only now: an old Node would fail to link it, with a SyntaxError.
const { runCli } = (await import(JOINED)) as typeof import("./run-cli.js");

// A reader such as `head` may close the pipe early. That must not cut a clean-up short.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

process.exitCode = await runCli(argv, {
  cwd: ".",
  environment: process.env,
  // Node opens stdin when it is first named, and most commands never read it.
  get stdin(): NodeJS.ReadStream {
    return process.stdin;
  },
  stdout: process.stdout,
  stderr: process.stderr,
  process,
});
