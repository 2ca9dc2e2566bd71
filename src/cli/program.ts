import { Option } from "commander";
import { FORMATS } from "../engine/report/list.js";
import { collect, type Define, integer, withApproval, withPlan, withRemote } from "./define.js";
import { defineInvestigationCommands } from "./program-investigation.js";
import { defineTrafficCommands } from "./program-traffic.js";

const FORMAT_NAMES = [...FORMATS.keys()].join(", ");

const reportOption = (): Option =>
  new Option("--report <format=path>", `write a report (repeatable): ${FORMAT_NAMES}`).argParser<string[]>(collect);

/** Every command with its flags. Each one's work is in its own file under commands/. */
export function defineCommands(define: Define): void {
  define(
    "demo",
    "find, reproduce and verify a bug in a bundled server, offline",
    () => import("./commands/demo.js"),
  ).option("--out <dir>", "keep the demo's project and evidence in this new or empty folder");
  withRemote(define("serve", "run as an MCP server on stdio", () => import("./commands/serve.js"))).addOption(
    new Option("--approval <mode>", "who may approve a plan").choices(["auto", "person", "client"]).default("auto"),
  );
  withRemote(
    withPlan(define("plan [file]", "show what a plan would do, and its digest", () => import("./commands/plan.js"))),
  );
  withPlan(
    define("approve <digest> [file]", "record an approval of a plan's digest", () => import("./commands/approve.js")),
  );
  withApproval(
    withPlan(define("run [file]", "run a plan; with only a target, a survey", () => import("./commands/run.js"))),
  )
    .addOption(reportOption())
    .option("--shard <i/n>", "run the controls and part I of N of the other trials")
    .option("--bundle <dir>", "with --shard: write the shard's evidence here, for import");
  define("stop <run>", "end a run and keep its evidence", () => import("./commands/stop.js"));
  define("inspect [id]", "page through runs, findings, trials and frames", () => import("./commands/inspect.js"))
    .option("--view <view>", "which view; each page lists the ones there are")
    .option("--cursor <cursor>", "go on from an earlier page")
    .option("--limit <n>", "rows in a page (default: 50)", integer)
    .option("--wait-ms <ms>", "wait for a run to end", integer)
    .option("--out <file>", "with --view scenarios: write the drafts as a plan file");
  withApproval(
    define(
      "regress <finding>",
      "write a finding as a regression with its test, and run it",
      () => import("./commands/regress.js"),
    ),
  )
    .option("--out <dir>", "where to write them (default: test/shakedown)")
    .option("--runner <vitest|node:test>", "the test's runner (default: vitest, unless the project uses node --test)");
  withApproval(
    define("verify <file...>", "run regressions against the target as it is now", () => import("./commands/verify.js")),
  ).addOption(reportOption());
  define(
    "report <id...>",
    "report runs or recordings; a run's shards count as one",
    () => import("./commands/report.js"),
  )
    .addOption(reportOption())
    .option("--format <format>", "print the report in this format (default, with no --report: markdown)");
  define("compare <a> [b]", "compare two trials, runs, recordings or lock files", () => import("./commands/compare.js"))
    .option("--view <view>", "which view; each page lists the ones there are")
    .option("--cursor <cursor>", "go on from an earlier page")
    .option("--limit <n>", "rows in a page (default: 50)", integer);
  define(
    "import <path>",
    "bring a bundle, a folder of bundles or a .vcr file into the store",
    () => import("./commands/import.js"),
  ).option("--name <name>", "the name of a recording");
  defineInvestigationCommands(define);
  defineTrafficCommands(define);
}
