import { UserError } from "../../engine/base/user-error.js";
import { EXIT, exitCodeOf, worstOf } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args,
  flags,
  host,
  call,
  print,
}: Invocation<{ report?: string[]; format?: string; sign?: string }>): Promise<number> {
  if (flags.json && (flags.format ?? "json") !== "json")
    throw new UserError(`Give --json or --format ${flags.format}, not both. --report FORMAT=PATH writes a file.`);
  const { report: reports = [] } = flags;
  const format = flags.json ? "json" : (flags.format ?? (reports.length === 0 ? "markdown" : undefined));
  const reply = await call("report", { ids: args, reports, format, sign: flags.sign });
  if (format) host.stdout.write(reply.text);
  else print(reply);
  return worstOf(
    reply.data.runs.map(({ verdict, standing }) => (standing === "skipped" ? EXIT.passed : exitCodeOf(verdict))),
  );
}
