import type { Define } from "../define.js";

export function defineAgents(define: Define): void {
  define(
    "connect <host>",
    "show the hooks that capture claude-code, cursor, codex or gemini",
    () => import("../commands/connect.js"),
  )
    .option("--write", "back the host's file up and add them")
    .option("--undo", "back it up and remove them")
    .option("--prompts", "keep your prompts too");
  define("review [conversation...]", "write a page of what agents did", () => import("../commands/review.js")).option(
    "--out <file>",
    "the page (default: beside the store; with --json, none)",
  );
  define(
    "hook <host>",
    "capture one hook's payload from stdin; hosts run this",
    () => import("../commands/hook.js"),
  ).option("--prompts", "keep a prompt too");
}
