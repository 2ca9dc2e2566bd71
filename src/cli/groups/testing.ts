import { Option } from "commander";
import type { Define } from "../define.js";
import {
  collect,
  integer,
  reportOption,
  signOption,
  withApproval,
  withPlan,
  withRemote,
  withTarget,
} from "../options.js";

export function defineTesting(define: Define): void {
  const check = define(
    "check",
    "explore a server on a confined copy, and test what it learns",
    () => import("../commands/check.js"),
  );
  withApproval(
    withTarget(check.optionsGroup("Target (here, or a command after --):"))
      .option("--template <dir>", "a workspace that must exist first; each trial gets a copy")
      .optionsGroup("Options:"),
  )
    .option("--out <file>", "write the plan that it learns")
    .option("--budget <seconds>", "the time for the whole check (default: 120)", integer)
    .option("--fault <name>", "only this fault (repeatable)", collect)
    .option("--timeout-ms <ms>", "the limit for each answer", integer)
    .option("--seed <n>", "the seed", integer)
    .addOption(reportOption())
    .addOption(signOption());
  withApproval(
    withPlan(define("run [file]", "run a plan; with only a target, a survey", () => import("../commands/run.js"))),
  )
    .addOption(reportOption())
    .addOption(signOption())
    .option("--shard <i/n>", "run the controls and part I of N of the other trials")
    .option("--bundle <dir>", "with --shard: write the shard's evidence here, for import");
  withRemote(
    withPlan(define("plan [file]", "show what a plan would do, and its digest", () => import("../commands/plan.js"))),
  );
  withPlan(
    define("approve <digest> [file]", "record an approval of a plan's digest", () => import("../commands/approve.js")),
  );
  define("inspect [id]", "page through runs, findings, trials and frames", () => import("../commands/inspect.js"))
    .option("--view <view>", "which view; each page lists the ones there are")
    .option("--cursor <cursor>", "go on from an earlier page")
    .option("--limit <n>", "rows in a page (default: 50)", integer)
    .option("--wait-ms <ms>", "wait for a run to end", integer)
    .option("--out <file>", "with --view scenarios: write the drafts as a plan file");
  define("stop <run>", "end a run and keep its evidence", () => import("../commands/stop.js"));
  define(
    "demo",
    "find, reproduce and verify a bug in a bundled server, offline",
    () => import("../commands/demo.js"),
  ).option("--out <dir>", "keep the demo's project and evidence in this new or empty folder");
  withRemote(define("serve", "run as an MCP server on stdio", () => import("../commands/serve.js"))).addOption(
    new Option("--approval <mode>", "who may approve a plan").choices(["auto", "person", "client"]).default("auto"),
  );
}
