import { count, named, visible } from "../engine/base/quote.js";
import { type Matrix, type MatrixRequest, runMatrix } from "../engine/proxy/matrix/matrix.js";
import type { MatrixRow } from "../engine/proxy/matrix/rows.js";
import { callText } from "./reply.js";
import type { Context, Reply } from "./tool.js";

function tableOf(rows: readonly MatrixRow[]): string[] {
  const cells = rows.map(({ fault, verdict, exit = "", findings, passed, reason }) => [
    visible(fault),
    verdict,
    exit,
    [...findings.map(({ level, check }) => `${level} ${check}`), reason].filter(Boolean).join(" · ") ||
      (passed.length > 0 ? `passed ${passed.join(", ")}` : ""),
  ]);
  const all = [["Fault", "Verdict", "Client", "Checks"], ...cells];
  const widthOf = (column: number): number => Math.max(...all.map((row) => row[column]?.length ?? 0));
  return all.map((row) =>
    row
      .map((cell, column) => (column < 3 ? cell.padEnd(widthOf(column)) : cell))
      .join("  ")
      .trimEnd(),
  );
}

/** Each once, with the faults under which it showed. Errors first. */
function findingsOf(rows: readonly MatrixRow[]): Array<MatrixRow["findings"][number] & { faults: string[] }> {
  const byCheck = new Map<string, ReturnType<typeof findingsOf>[number]>();
  for (const { fault, findings } of rows) {
    for (const finding of findings) {
      const key = `${finding.level} ${finding.check}`;
      byCheck
        .set(key, byCheck.get(key) ?? { ...finding, faults: [] })
        .get(key)
        ?.faults.push(fault.replace(/:.*/s, ""));
    }
  }
  return [...byCheck.values()].sort((a, b) => a.level.localeCompare(b.level));
}

export async function matrix(request: MatrixRequest, context: Context): Promise<Reply<Matrix>> {
  const progress = (done: number, total: number): void => context.progress?.(done, total, `${done} of ${total} faults`);
  const data = await runMatrix({ ...request, progress }, context);
  const { verdict, recording, rows, evidence, tag } = data;
  const findings = findingsOf(rows);
  const amounts = ["error", "warning"].map((level) =>
    count(findings.filter((one) => one.level === level).length, level),
  );
  const tried = rows.filter((row) => row.verdict !== "skipped").length - 1;
  const [worst] = findings.flatMap(({ events }) => events);
  const parts = [
    `${verdict.toUpperCase()}  client of ${named(recording)} · ${count(tried, "fault")} · ${amounts.join(" · ")}`,
    tableOf(rows).join("\n"),
    ...findings.map(
      ({ level, check, faults, summary, fix }) =>
        `${level}  ${check} · under ${[...new Set(faults)].join(", ")}\n  ${summary}\n  Fix: ${fix}`,
    ),
    `Evidence: ${evidence}\nNext: ${worst ? `${callText(context, "inspect", { id: worst })} shows the frames. ` : ""}${callText(context, "inspect", { id: tag })} lists the recordings.`,
  ];
  return { data, text: parts.join("\n\n") };
}
