#!/usr/bin/env node
import { EXIT } from "./exit.js";
import { nodeProblem } from "./node-version.js";

const problem = nodeProblem();
if (problem) {
  process.stderr.write(`${problem}\n`);
  process.exit(EXIT.usage);
}
// Only now: an old Node would fail to link it, with a SyntaxError.
const { runCli } = await import("./run-cli.js");

// A reader such as `head` may close the pipe early. That must not cut a clean-up short.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

process.exitCode = await runCli(process.argv.slice(2), {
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
