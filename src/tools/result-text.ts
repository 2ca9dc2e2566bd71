import { stringifyJson } from "../engine/base/json.js";
import { count, duration, named, visible } from "../engine/base/quote.js";
import { COMMAND_CHECK } from "../engine/model/finding.js";
import type { ExploredTool, ToolSummary } from "../engine/model/summary.js";
import { PROPERTIES } from "../engine/report/claims.js";
import { stateLines } from "../engine/report/state-lines.js";
import type { Result, ShownFinding } from "./result-shape.js";

export function headlineOf(finding: ShownFinding): string {
  const { id, level, check, scenario, fault, variant, rate, flaky, accepted } = finding;
  const where = [
    scenario && named(scenario),
    fault ? `under ${fault}${variant ? ` (${variant})` : ""}` : check !== COMMAND_CHECK && "with no fault",
  ]
    .filter(Boolean)
    .join(" ");
  const head = [check, where, rate && `${rate} rounds${flaky ? ", flaky" : ""}`, id].filter(Boolean).join(" · ");
  return `${accepted === undefined ? level : `accepted ${level}`}  ${head}`;
}

const MOST_ALSO = 8;

function alsoText({ also = [], scenario: own }: ShownFinding): string {
  const byScenario = new Map<string, string[]>();
  for (const { scenario = own ?? "the server", fault = "no fault", id } of also)
    byScenario.set(scenario, [...(byScenario.get(scenario) ?? []), `${fault} (${id})`]);
  const places = [...byScenario]
    .slice(0, MOST_ALSO)
    .map(([scenario, faults]) => `${named(scenario)} under ${faults.join(", ")}`);
  return `Likely the same cause: ${places.join("; ")}${byScenario.size > MOST_ALSO ? `; and ${byScenario.size - MOST_ALSO} more` : ""}.`;
}

export function exploredLines({ tool, status, error, scenario }: ExploredTool): string[] {
  return error === undefined
    ? [`${tool}: ${status}`]
    : [`${tool}: ${error}`, ...(scenario ? [`  ${stringifyJson(scenario)}`] : [])];
}

export function findingLines(finding: ShownFinding): string[] {
  const { fault, accepted } = finding;
  const others = finding.faults?.filter((name) => name !== fault) ?? [];
  const body = [
    finding.summary,
    finding.expected && `Expected: ${finding.expected}`,
    finding.observed && `Observed: ${finding.observed}`,
    others.length > 0 && `Also under: ${others.join(", ")}.`,
    finding.also && alsoText(finding),
    finding.basis,
    finding.fix,
    accepted === undefined ? finding.fingerprint && `Fingerprint: ${finding.fingerprint}` : `Accepted: ${accepted}`,
  ];
  return [headlineOf(finding), ...body.flatMap((line) => (line ? `  ${line}` : []))];
}

/** Tools of which the same is said share a line. */
function toolLines(tools: readonly ToolSummary[]): string[] {
  const alike = new Map<string, ToolSummary[]>();
  for (const one of tools) {
    const key = toolLine({ ...one, tool: "" });
    alike.set(key, [...(alike.get(key) ?? []), one]);
  }
  return [...alike].map(([said, same]) => {
    const names = same.map(({ tool }) => tool).join(", ");
    return same.length > 1 ? `Each of ${names}${said}` : names + said;
  });
}

export function toolLine({ tool, claims, seen }: ToolSummary): string {
  const claimed =
    [claims.readOnly && PROPERTIES.readOnly, claims.idempotent && PROPERTIES.idempotent]
      .filter(Boolean)
      .join(" and ") || "nothing";
  const answers = Object.entries(PROPERTIES).map(([key, words]) => `${words}: ${seen[key as keyof typeof PROPERTIES]}`);
  return `${tool} claims ${claimed}. Seen: ${answers.join(", ")}.`;
}

/** Verdict first, then each finding with what was expected and observed, then the next call to make. */
export function resultText(result: Result & { test?: string; details?: string[] }): string {
  const { trials, errors, warnings } = result;
  const total = trials.pass + trials.fail + trials.inconclusive + trials.skipped;
  const counts = Object.entries(trials)
    .filter(([, amount]) => amount > 0)
    .map(([verdict, amount]) => `${amount} ${verdict}`);
  const head = [
    result.target,
    result.toolCount && `${result.toolCount.tested} of ${count(result.toolCount.of, "tool")}`,
    `${count(total, "trial")}${total > 0 ? ` (${counts.join(", ")})` : ""}`,
    errors > 0 && count(errors, "error"),
    warnings > 0 && count(warnings, "warning"),
    duration(result.ms),
  ];
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];
  const blocks = [
    [
      `${(result.verdict ?? result.status).toUpperCase()}  ${head.filter(Boolean).join(" · ")}`,
      ...(result.reason ? [result.reason] : []),
      ...(result.details ?? []),
    ],
    ...result.findings.filter(({ sameAs }) => !sameAs).map(findingLines),
    section(
      "Not exercised: each with its last error, and a scenario to complete",
      (result.explored ?? []).filter(({ error }) => error).flatMap(exploredLines),
    ),
    section("Tools", result.toolCount ? toolLines(result.tools) : result.tools.map(toolLine)),
    section("State", (result.states ?? []).flatMap(stateLines)),
    section(
      "Not tested",
      result.notTested.map(
        ({ what, verdict, reason }) => `${what} (${verdict}): ${reason === result.reason ? "as above." : reason}`,
      ),
    ),
    section("Accepted, and no longer found: remove them from the file", result.gone),
    [
      result.file && `Regression: ${result.file}${result.test ? `, with the test ${result.test}` : ""}`,
      result.protocol && `Server: ${result.server ?? "unnamed"}, protocol ${result.protocol} over ${result.transport}`,
      `Run: ${result.run}${result.status === "finished" ? "" : ` (${result.status})`}, of the digest ${result.digest}`,
      result.evidence && `Evidence: ${result.evidence}`,
      result.cut,
      result.next && `Next: ${result.next}`,
    ].filter((line) => typeof line === "string"),
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map(visible).join("\n"))
    .join("\n\n");
}
