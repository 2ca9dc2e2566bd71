import type { Define } from "../define.js";
import { collect, reportOption, signOption, withApproval } from "../options.js";

export function defineRegressions(define: Define): void {
  withApproval(
    define(
      "regress <finding>",
      "write a finding, or a recorded call that failed, as a regression with its test, and run it",
      () => import("../commands/regress.js"),
    ),
  )
    .option("--env <NAME=value>", "for a call: a variable for its server (repeatable)", collect)
    .option("--confine", "for a call: make whatever its server writes scratch")
    .option("--out <dir>", "where to write them (default: test/shakedown)")
    .option("--runner <vitest|node:test|pytest>", "the test's runner (default: the project's own, or else vitest)");
  withApproval(
    define(
      "verify <file...>",
      "run regressions against the target as it is now",
      () => import("../commands/verify.js"),
    ),
  )
    .addOption(reportOption())
    .addOption(signOption());
  define(
    "accept <finding>",
    "let a known failure, and no worse one, stop failing runs",
    () => import("../commands/accept.js"),
  ).requiredOption("--reason <text>", "why it is acceptable");
}
