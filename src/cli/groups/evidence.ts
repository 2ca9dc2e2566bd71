import { Option } from "commander";
import type { Define } from "../define.js";
import { collect, integer, reportOption, signOption, tagOption, withRemote } from "../options.js";

export function defineEvidence(define: Define): void {
  withRemote(
    define(
      "ui",
      "look at runs and findings, and approve and run plans, in a browser",
      () => import("../commands/ui.js"),
    ),
  )
    .option("--port <n>", "the port on 127.0.0.1 (default: a free one)", integer)
    .option("--no-open", "only print the address");
  define(
    "status",
    "show what is wrapped, connected and locked, and what the store holds",
    () => import("../commands/status.js"),
  );
  define(
    "report <id...>",
    "report runs or recordings; a run's shards count as one",
    () => import("../commands/report.js"),
  )
    .addOption(reportOption())
    .addOption(signOption())
    .option("--format <format>", "print the report in this format (default, with no --report: markdown)");
  define(
    "validate <file>",
    "check the hashes and signature of an MCP-RES report",
    () => import("../commands/validate.js"),
  ).option("--key <public.pem>", "it must be signed by this key (repeatable: by one of them)", collect);
  define(
    "import <path>",
    "bring a bundle, a folder of bundles or a .vcr file into the store",
    () => import("../commands/import.js"),
  )
    .option("--name <name>", "the name of a recording")
    .addOption(tagOption());
  define(
    "export <recording-or-run> [file]",
    "write a recording as a .vcr file, or what a run forwarded as a .har file",
    () => import("../commands/export.js"),
  )
    .option("--out <file>", "the file (default: the recording's name with .vcr, or the run's id with .har)")
    .option("--force", "overwrite it");
  define(
    "forget [id-or-name...]",
    "delete recordings, conversations and runs, and free the space",
    () => import("../commands/forget.js"),
  )
    .option("--name <name>", "all that have this name (repeatable)", collect)
    .option("--here", "the conversations that were captured in this project")
    .option("--older-than <age>", "only those begun at least this long ago, such as 12h or 30d")
    .addOption(new Option("--only <kind>", "only this kind").choices(["recordings", "conversations", "runs"]))
    .option("--dry-run", "say what would be deleted");
}
