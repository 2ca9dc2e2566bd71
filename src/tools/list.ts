import type { Context, Tool } from "./tool.js";

/** An operation that only the CLI offers. The compiler checks its input, so it needs no schema. */
type Command = (input: never, context: Context) => unknown;

type Entry = { over: "mcp" | "both"; load(): Promise<Tool> } | { over: "cli"; load(): Promise<Command> };

/**
 * Every operation, and where it is offered. Each is loaded when it is called, because a host waits for `proxy` and
 * `serve` to start. MCP lists its tools in this order, which is that of the workflow.
 */
export const OPERATIONS = {
  plan: { over: "both", load: async () => (await import("./plan.js")).plan },
  approve: { over: "both", load: async () => (await import("./approve.js")).approve },
  run: { over: "mcp", load: async () => (await import("./run.js")).run },
  stop: { over: "both", load: async () => (await import("./stop.js")).stop },
  inspect: { over: "both", load: async () => (await import("./inspect.js")).inspect },
  regress: { over: "both", load: async () => (await import("./regress.js")).regress },
  verify: { over: "mcp", load: async () => (await import("./verify.js")).verify },
  compare: { over: "both", load: async () => (await import("./compare.js")).compare },
  bundle: { over: "both", load: async () => (await import("./bundle.js")).bundle },
  accept: { over: "cli", load: async () => (await import("./accept.js")).accept },
  runPlan: { over: "cli", load: async () => (await import("./run-plan.js")).runPlan },
  check: { over: "cli", load: async () => (await import("./check.js")).check },
  verifyFiles: { over: "cli", load: async () => (await import("./verify-files.js")).verifyFiles },
  writeDrafts: { over: "cli", load: async () => (await import("./write-drafts.js")).writeDrafts },
  investigate: { over: "cli", load: async () => (await import("./investigate.js")).investigate },
  repeat: { over: "cli", load: async () => (await import("./repeat.js")).repeat },
  report: { over: "cli", load: async () => (await import("./report.js")).report },
  validate: { over: "cli", load: async () => (await import("./validate.js")).validate },
  import: { over: "cli", load: async () => (await import("./import.js")).importPath },
  export: { over: "cli", load: async () => (await import("./export.js")).exportTraffic },
  saveSession: { over: "cli", load: async () => (await import("./export.js")).saveSession },
  forget: { over: "cli", load: async () => (await import("./forget.js")).forgetEvidence },
  lock: { over: "cli", load: async () => (await import("./lock.js")).lock },
  diff: { over: "cli", load: async () => (await import("./diff.js")).diff },
  wrap: { over: "cli", load: async () => (await import("./wrap.js")).wrapServer },
  connect: { over: "cli", load: async () => (await import("./connect.js")).connectHost },
  review: { over: "cli", load: async () => (await import("./review.js")).review },
  status: { over: "cli", load: async () => (await import("./status.js")).status },
  matrix: { over: "cli", load: async () => (await import("./matrix.js")).matrix },
  judge: { over: "cli", load: async () => (await import("./judge.js")).judge },
  demo: { over: "cli", load: async () => (await import("./demo.js")).demo },
  proxy: { over: "cli", load: async () => (await import("../engine/proxy/serve-proxy.js")).serveProxy },
  replay: { over: "cli", load: async () => (await import("../engine/proxy/serve-replay.js")).serveReplay },
  fork: { over: "cli", load: async () => (await import("../engine/proxy/serve-fork.js")).serveFork },
} as const satisfies Record<string, Entry>;

/** The operations that are offered over MCP. */
export function loadTools(): Promise<Tool[]> {
  return Promise.all(Object.values<Entry>(OPERATIONS).flatMap((entry) => (entry.over === "cli" ? [] : entry.load())));
}
