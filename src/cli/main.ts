#!/usr/bin/env node
import { runCli } from "./run-cli.js";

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
