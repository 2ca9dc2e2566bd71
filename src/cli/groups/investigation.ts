import type { Define } from "../define.js";
import { collect, integer, withApproval } from "../options.js";

export function defineInvestigation(define: Define): void {
  withApproval(
    define(
      "repeat",
      "run the command after -- many times, and give its failure rate",
      () => import("../commands/repeat.js"),
    ),
  )
    .option("--from <call>", "a shell command that was captured in a conversation, in place of one after --")
    .option("--times <n>", "how many trials (default: 20)", integer)
    .option("--concurrency <n>", "how many at once (default: 1)", integer)
    .option("--timeout-ms <ms>", "the limit for each trial (default: 120000)", integer)
    .option("--max-output-bytes <n>", "how much of each stream is kept (default: 1048576)", integer)
    .option("--max-total-output-bytes <n>", "how much is kept of all trials together (default: 268435456)", integer)
    .option("--keep-env <NAME>", "keep this variable's value with the run (repeatable)", collect)
    .option("--shell [script]", "run a shell string, given here or after --")
    .option("--env <NAME=value>", "a variable for the command (repeatable)", collect)
    .option("--input <path>", "a file or folder that {{input}} is a copy of, for minimize to shrink")
    .option("--input-env <NAME=value>", "a variable that minimize may drop (repeatable)", collect)
    .option("--source <path>", "a file or folder to watch for changes, beside git (repeatable)", collect)
    .optionsGroup("The failure (all that is given must hold; default: any exit but 0):")
    .option("--exit-code <n>", "it exits with this code", integer)
    .option("--stdout-contains <text>", "stdout holds this text")
    .option("--stderr-contains <text>", "stderr holds this text")
    .option("--stdout-matches <pattern>", "stdout matches this regular expression")
    .option("--stderr-matches <pattern>", "stderr matches this regular expression")
    .option("--test <name>", "this test fails in the JUnit or NUnit 3 report written to {{report}}")
    .option("--message <text>", "that test's failure holds this text")
    .option("--report <path>", "where the command writes its report, if not to {{report}}")
    .option("--marker <text>", "output that proves that the check ran");
  define(
    "compare <a> [b]",
    "compare two trials, runs, recordings or lock files",
    () => import("../commands/compare.js"),
  )
    .option("--view <view>", "which view; each page lists the ones there are")
    .option("--cursor <cursor>", "go on from an earlier page")
    .option("--limit <n>", "rows in a page (default: 50)", integer)
    .option("--breaking", "show only what can break a client, and exit 1 if there is any");
  withApproval(define("minimize <id>", "shrink a finding to what it needs", () => import("../commands/minimize.js")))
    .option("--budget <n>", "the most candidates to try (default: 100)", integer)
    .option("--repeats <n>", "clean rounds before a candidate is given up (default: from the failure's rate)", integer);
  withApproval(
    define("bisect <id>", "find the commit that brought a finding in", () => import("../commands/bisect.js")),
  )
    .requiredOption("--good <revision>", "a revision without the failure")
    .option("--bad <revision>", "a later one with it (default: HEAD)")
    .option("--build <script>", "a shell command that builds each revision")
    .option("--copy <path>", "lay this file or folder of the work tree over each revision (repeatable)", collect)
    .option("--repeats <n>", "clean rounds that make a revision good (default: from the failure's rate)", integer);
  define("bundle <id>", "write a folder that replays a finding elsewhere", () => import("../commands/bundle.js"))
    .option("--out <dir>", "the folder, inside the project (default: under .shakedown/bundles)")
    .option("--file <path>", "a file or folder of the project to carry too (repeatable)", collect);
}
