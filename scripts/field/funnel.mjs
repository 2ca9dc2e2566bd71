// How far each server got, judged from its result alone.

/** Of the servers that start, the percentage that must be conclusive on a writing tool. */
const LEAST_CONCLUSIVE = 80;
/** In `confirmed`, the tool of a finding that is about none. */
const NO_TOOL = "(server)";
/** In `confirmed`, for a fault of the whole server that shows on whichever tool is under test. */
const ANY_TOOL = "*";

/** Each server in a stage is in all those before it. */
const STAGES = [
  ["pinned", () => true],
  ["start", ({ started }) => started],
  ["a writing tool exercised", ({ exercised }) => exercised > 0],
  ["conclusive verdict on a writing tool", ({ conclusive }) => conclusive],
  ["with errors", ({ errors }) => errors.length > 0],
  ["errors confirmed", ({ unconfirmed }) => unconfirmed.length === 0],
];

/** Each check and tool once. Those that a result lists under another error's cause count too. */
function errorsOf(findings) {
  const all = findings
    .flatMap((finding) => [finding, ...(finding.also ?? [])])
    .filter(({ level }) => level === "error");
  const errors = all.map(({ check, scenario: tool = NO_TOOL }) => ({ check, tool: tool.split(" ")[0] }));
  return [...new Map(errors.map((error) => [nameOf(error), error])).values()];
}

const nameOf = ({ check, tool }) => `${check} on ${tool}`;

export function scoreOf(server, result) {
  const { verdict, explored = [], findings = [] } = result;
  const writers = explored.filter(({ writes }) => writes);
  const tested = writers.filter(({ status }) => status === "tested").length;
  const errors = errorsOf(findings);
  const isConfirmed = ({ check, tool }) =>
    server.confirmed.some((one) => one.check === check && [tool, ANY_TOOL].some((name) => one.tools.includes(name)));
  return {
    server,
    result,
    started: result.protocol !== undefined,
    exercised: writers.length,
    tested,
    conclusive: tested > 0 && (verdict === "pass" || verdict === "fail"),
    errors,
    unconfirmed: errors.filter((error) => !isConfirmed(error)),
  };
}

export function lineOf({ result, started, exercised, tested, conclusive, errors, unconfirmed }) {
  if (result.crash) return `check gave no result: ${result.crash}`;
  if (!started) return `did not start: ${result.reason}`;
  return [
    result.verdict,
    `${result.toolCount?.tested ?? 0} of ${result.toolCount?.of ?? 0} tools`,
    `writing tools: ${exercised} exercised, ${tested} tested`,
    ...(errors.length > 0 ? [`errors: ${errors.length - unconfirmed.length} of ${errors.length} confirmed`] : []),
    `${Math.round(result.ms / 1000)} s`,
    ...(!conclusive && result.reason ? [result.reason] : []),
  ].join(" · ");
}

export function funnelOf(scores) {
  const width = Math.max(...STAGES.map(([name]) => name.length));
  const row = (name, ...cells) => name.padEnd(width) + cells.map((cell) => String(cell).padStart(14)).join("");
  const rows = STAGES.map(([name], index) => {
    const left = scores.filter((score) => STAGES.slice(0, index + 1).every(([, passes]) => passes(score)));
    return row(name, left.length, left.filter(({ server }) => server.wrapsApi).length);
  });
  return [row("", "servers", "API wrappers"), ...rows].join("\n");
}

/** One sentence for each reason that the field fails. */
export function failuresOf(scores) {
  const started = scores.filter((score) => score.started).length;
  const conclusive = scores.filter((score) => score.conclusive).length;
  return [
    (started === 0 || 100 * conclusive < LEAST_CONCLUSIVE * started) &&
      `${conclusive} of the ${started} that start are conclusive on a writing tool, and ${LEAST_CONCLUSIVE}% must be.`,
    ...scores.map(({ server, result }) => result.crash && `${server.name}: check gave no result.`),
    ...scores.map(
      ({ server, unconfirmed }) =>
        unconfirmed.length > 0 && `${server.name}: not confirmed: ${unconfirmed.map(nameOf).join(", ")}.`,
    ),
  ].filter(Boolean);
}
