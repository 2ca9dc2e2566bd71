// The facts of a stored run that an export rests on. A run that lacks one, or has one that the format cannot say, is refused.
import type { RunRow } from "../../../../store/runs.js";
import type { Store } from "../../../../store/store.js";
import type { TrialRow } from "../../../../store/trials.js";
import { count } from "../../base/quote.js";
import type { Finding } from "../../model/finding.js";
import { type HashedFile, PROVENANCE_VERSION, type Provenance } from "../../model/provenance.js";
import { storedFindings } from "../../query/run.js";
import { evidenceDigest } from "../../run/evidence-digest.js";
import { CannotTell, type Report, type Section } from "../report.js";
import { LIMITS, REVISIONS, type Statement } from "./schema.js";

export interface ToldRun extends Required<Omit<Provenance, "code" | "trialsStartedMs">> {
  row: RunRow;
  section: Section;
  revision: (typeof REVISIONS)[number];
  result: Statement["result"];
  files: HashedFile[];
  hasMoreFiles: boolean;
  /** Whether a negative control, which is then not among those listed, got past its check. */
  hasSurvivor: boolean;
  trials: Array<TrialRow & { startedMs: number }>;
  findings: Finding[];
  /** The kinds of event that its trials have. */
  seen: Set<string>;
  /** What the clean-up left, in words. */
  left: string[];
}

export function cannotTell(why: string): CannotTell {
  return new CannotTell(`No MCP-RES report was written. ${why}`);
}

function onlyRun({ runs }: Report, store: Store | undefined): { section: Section; row: RunRow } {
  const [section] = runs;
  if (!section || runs.length > 1)
    throw cannotTell("A file tells of one run, and these are several. Report each alone.");
  if (section.shards) throw cannotTell("Shards are several runs, with clocks of their own. Run the plan whole.");
  const row = store?.runs.get(section.id);
  if (!row || !["plan", "regression"].includes(row.kind))
    throw cannotTell(
      `${section.id} is a ${section.kind}. Only a plan, a check or a regression of a server can be told.`,
    );
  if (row.status !== "finished")
    throw cannotTell(
      `${row.id} ${row.status === "running" ? "has not ended. Wait for it" : `was ${row.status}. Run it again`}.`,
    );
  return { section, row };
}

function leftBy({ folder, processes, failedCleanups }: NonNullable<Provenance["ending"]>): string[] {
  return [
    folder && "its temporary folder was still there",
    processes === undefined
      ? "its processes could not be listed"
      : processes > 0 && `${processes} of its processes still ran`,
    failedCleanups > 0 && `target.cleanup failed in ${count(failedCleanups, "trial")}`,
  ].filter((one) => one !== false);
}

/** The kinds of event, once every hash of the run has been checked. */
function verifiedKinds(
  store: Store,
  row: RunRow,
  trials: readonly TrialRow[],
  findings: readonly Finding[],
): Set<string> {
  const isAltered =
    evidenceDigest(row.digest, trials, findings) !== row.evidence ||
    trials.some(({ id, chain }) => store.events.firstAltered(id, chain ?? undefined) !== undefined);
  if (isAltered) throw cannotTell(`What the store holds of ${row.id} does not match its hashes. Run it again.`);
  if (trials.some(({ id }) => (store.events.last(id)?.seq ?? 0) > LIMITS.events))
    throw cannotTell(`A trial has over ${LIMITS.events} events, which is the format's limit.`);
  const kinds = new Set<string>();
  for (const { id } of trials) for (const { kind } of store.events.each(id)) kinds.add(kind);
  return kinds;
}

function resultOf({ verdict }: RunRow, findings: readonly Finding[]): Statement["result"] {
  // The format has no word for a failure that was accepted.
  if (verdict === "fail" || verdict === "reproduced" || findings.some(({ level }) => level === "error")) return "FAIL";
  return verdict === "pass" || verdict === "not-reproduced" ? "PASS" : "INCOMPLETE";
}

export function toldRun(report: Report, store: Store | undefined): ToldRun {
  const { section, row } = onlyRun(report, store);
  const notes = store?.runs.attachment(row.id, "provenance") as Provenance | undefined;
  if (!store || notes?.version !== PROVENANCE_VERSION)
    throw cannotTell(
      `${row.id} was imported, or run by another release, so this store has no negative control or clean-up check of it. Run it again here.`,
    );
  const { code, server, limits, ending, trialsStartedMs, ...rest } = notes;
  if (!code || !limits || !ending) throw cannotTell(`${row.id} tested no MCP server.`);
  if (!server)
    throw cannotTell(
      `The target did not get through its handshake, so there is no revision to name. ${section.reason ?? ""}`,
    );
  const revision = REVISIONS.find((one) => one === section.protocol);
  if (!revision)
    throw cannotTell(
      `The format knows the revisions ${REVISIONS.join(" and ")}, and the target speaks ${section.protocol}.`,
    );
  if ("unknown" in code)
    throw cannotTell(
      `The format names its subject by a hash. ${code.unknown} Start the server from its script or program.`,
    );

  const trials = Array.from(store.trials.each(row.id), (trial, at) => ({
    ...trial,
    startedMs: trialsStartedMs[at] ?? 0,
  }));
  const findings = storedFindings(store, row.id);
  const seen = verifiedKinds(store, row, trials, findings);
  const [result, left] = [resultOf(row, findings), leftBy(ending)];
  if (result === "PASS" && left.length > 0)
    throw cannotTell(`A PASS needs a clean-up that was seen to be whole, and ${left.join(", and ")}.`);
  const survivor = notes.negativeControls.find(({ expected, objected }) => !objected.includes(expected));
  if (result === "PASS" && survivor)
    throw cannotTell(
      `A negative control failed: ${survivor.expected} did not object to ${survivor.trial} with the mutation ${survivor.mutation}. Give that scenario an observer that shows its write.`,
    );
  const negativeControls = notes.negativeControls.filter(({ expected, objected }) => objected.includes(expected));
  if (negativeControls.length === 0)
    throw cannotTell("The format needs a negative control, and no control got far enough for one.");
  if (!trials.some(({ verdict }) => verdict === "pass" || verdict === "fail"))
    throw cannotTell(`No trial came to a verdict. ${section.reason ?? ""}`);
  return {
    ...{ ...rest, negativeControls, server, limits, ending, files: code.files },
    ...{ hasMoreFiles: Boolean(code.isCut), hasSurvivor: survivor !== undefined },
    ...{ row, section, revision, result, trials, findings, seen, left },
  };
}
