// A run's trials and negative controls as the format's operations, and what was seen of them as its observations.
import { faultNamed } from "../../faults/list.js";
import type { NegativeControl } from "../../model/provenance.js";
import { digestOf } from "./digests.js";
import { type Evidence, LIMITS, type Observation, type Operation } from "./schema.js";
import type { ToldRun } from "./told-run.js";

/** Each needs a place in the manifest. A PASS is refused if any of the others failed. */
const MOST_NEGATIVE_CONTROLS = 40;

/** An observation, less what all have in common. */
export type Seen = Pick<Observation, "type" | "outcome" | "reasonCode"> &
  Partial<Pick<Observation, "operationRef" | "startedOffsetMs" | "durationMs">> & { name: string };

const MUTATIONS: Record<NegativeControl["mutation"], { property: string; reached: string[]; effect: string }> = {
  "message-without-version": {
    property: "Every message from the server is JSON-RPC 2.0.",
    reached: ["CONNECTED", "REPLY_RECEIVED"],
    effect: "In a copy of a control's history, one reply loses its jsonrpc member.",
  },
  "write-removed": {
    property: "An acknowledged write is in the state.",
    reached: ["CONNECTED", "CALL_ACKNOWLEDGED", "STATE_READ"],
    effect: "In a copy of a control's history, the state that was read back loses the acknowledged write.",
  },
};

export const pathOfObservation = (name: string): string => `observations/obs-${name}.json`;

const codeOf = (name: string): string => name.toUpperCase().replaceAll("-", "_");

/** The format's own validator takes a character beyond 16 bits for a broken one. */
export const plain = (text: string, most: number): string =>
  text.replace(/[^\0-\ud7ff\ue000-\uffff]/gu, "?").slice(0, most);

const operationIdOf = ({ id, label }: ToldRun["trials"][number]): string =>
  plain([id, label.scenario, label.fault ?? label.control, label.variant].filter(Boolean).join(" "), 128);

/** A trial that was skipped or inconclusive has no outcome that the format can say. */
const judgedIn = ({ trials }: ToldRun): ToldRun["trials"] =>
  trials.filter(({ verdict }) => verdict === "pass" || verdict === "fail");

const negativesOf = (run: ToldRun): Array<NegativeControl & { name: string }> =>
  run.negativeControls.slice(0, MOST_NEGATIVE_CONTROLS).map((one, at) => ({ ...one, name: `negative-${at + 1}` }));

function operationOf(run: ToldRun, trial: string): string | null {
  const found = judgedIn(run).find(({ id }) => id === trial);
  return found ? operationIdOf(found) : null;
}

export function operationsOf(run: ToldRun): Operation[] {
  const shared = { runId: run.row.id, parentOperationId: null, recoveryPolicyId: null, attempt: 0 };
  const trials = judgedIn(run).map(
    (trial): Operation => ({
      ...{ ...shared, operationId: operationIdOf(trial), faultId: trial.label.fault ?? null },
      kind: trial.label.fault ? "FAULT_CASE" : "CLEAN_CONTROL",
      outcome: trial.verdict === "pass" ? "PASS" : "FAIL",
      startedOffsetMs: trial.startedMs,
      // A trial's time is rounded, and the others are cut.
      durationMs: Math.min(trial.ms ?? 0, run.ending.startedMs - trial.startedMs),
    }),
  );
  const negatives = negativesOf(run).map(
    ({ name, mutation, expected, trial, startedMs, ms }): Operation => ({
      ...{ ...shared, operationId: name, parentOperationId: operationOf(run, trial), faultId: mutation },
      ...{ kind: "NEGATIVE_CONTROL", outcome: "EXPECTED_FAILURE", startedOffsetMs: startedMs, durationMs: ms },
      negativeObservation: {
        ...{ propertyUnderTest: MUTATIONS[mutation].property, propertyReached: true },
        ...{ expectedVerdict: "REJECT", observedVerdict: "REJECT" },
        ...{ expectedStopReason: codeOf(expected), observedStopReason: codeOf(expected) },
        ...{ oracleEvidenceRef: pathOfObservation(name), prerequisitesReached: MUTATIONS[mutation].reached },
        ...{ mutantId: `${mutation} in ${trial}`, mutantKilled: true },
      },
    }),
  );
  return [...trials, ...negatives];
}

/** Those that an operation names. */
export function faultsOf(
  run: ToldRun,
  operations: readonly Operation[],
  seed: number,
): Evidence["scenario"]["descriptor"]["faults"] {
  return [...new Set(operations.flatMap(({ faultId }) => faultId ?? []))].sort().map((id) => {
    const mutation = MUTATIONS[id as NegativeControl["mutation"]] as (typeof MUTATIONS)["write-removed"] | undefined;
    const effect = mutation?.effect ?? faultNamed(id)?.summary ?? id;
    return {
      ...{ id, version: run.runner.version, seed, method: mutation ? "RECORDED_HISTORY_MUTATION" : "LIVE_FAULT" },
      targetOperationClass: mutation ? "checks" : "session",
      expectedEffect: effect.length > 128 ? `${effect.slice(0, 127)}…` : effect,
      reproducibilitySha256: digestOf({ plan: run.row.digest, fault: id }),
    };
  });
}

/** One for each check that found something, at each level. */
function findingsSeen(run: ToldRun): Seen[] {
  const seen = new Map<string, Seen>();
  for (const { check, level, proof } of run.findings.toReversed()) {
    const name = `${level}-${check}`;
    const outcome = level === "error" ? "FAIL" : "INCOMPLETE";
    seen.set(name, {
      name,
      type: "VALIDATOR_CHECK",
      outcome,
      reasonCode: codeOf(name),
      operationRef: operationOf(run, proof.trial),
    });
  }
  return [...seen.values()];
}

export function observationsOf(run: ToldRun): Seen[] {
  const { seen, trials, section, ending, left, row } = run;
  const when = (holds: boolean, ...one: [name: string, Seen["type"], Seen["outcome"], reasonCode: string]): Seen[] =>
    holds ? [{ name: one[0], type: one[1], outcome: one[2], reasonCode: one[3] }] : [];
  const hasTrial = (verdict: string): boolean => trials.some((trial) => trial.verdict === verdict);
  const isReproduced = row.verdict === "reproduced";
  return [
    ...when(
      seen.has("start") && seen.has("ready"),
      "process",
      "PROCESS_EXECUTION",
      "PASS",
      "STARTED_FROM_FILES_HASHED_WITHOUT_THEIR_PACKAGES",
    ),
    ...when(seen.has("sent") && seen.has("received"), "protocol", "PROTOCOL_EXCHANGE", "PASS", "MESSAGES_RECORDED"),
    ...when(seen.has("state"), "state", "VALIDATOR_CHECK", "PASS", "STATE_READ_BACK"),
    ...when(!seen.has("state"), "state", "VALIDATOR_CHECK", "NOT_OBSERVED", "STATE_NOT_READ_BACK"),
    ...when(seen.has("files"), "files", "FILESYSTEM_EFFECT", "PASS", "SCRATCH_FOLDER_WATCHED"),
    ...when(seen.has("upstream"), "upstream", "FIXTURE_EXECUTION", "PASS", "UPSTREAM_API_REACHED_THROUGH_A_STAND_IN"),
    ...when(
      row.kind === "regression",
      "regression",
      "REGRESSION_EXECUTION",
      run.result,
      isReproduced ? "REPRODUCED" : "DID_NOT_SHOW",
    ),
    ...when(
      hasTrial("inconclusive"),
      "inconclusive",
      "VALIDATOR_CHECK",
      "INCOMPLETE",
      "INCONCLUSIVE_TRIALS_ARE_NOT_LISTED",
    ),
    ...when(
      hasTrial("skipped") || section.notTested.length > 0,
      "not-tested",
      "VALIDATOR_CHECK",
      "NOT_OBSERVED",
      "SOME_TOOLS_OR_FAULTS_NOT_TESTED",
    ),
    ...when(
      run.hasMoreFiles,
      "more-files",
      "PROCESS_EXECUTION",
      "NOT_OBSERVED",
      "SOME_FILES_OF_THE_SUBJECT_NOT_HASHED",
    ),
    ...when(
      run.files.some(({ bytes }) => bytes > LIMITS.bytes),
      "large-files",
      "PROCESS_EXECUTION",
      "NOT_OBSERVED",
      "SOME_HASHED_FILES_TOO_LARGE_TO_LIST",
    ),
    ...when(
      run.hasSurvivor,
      "survivor",
      "VALIDATOR_CHECK",
      "INCOMPLETE",
      "A_NEGATIVE_CONTROL_THAT_FAILED_IS_NOT_LISTED",
    ),
    ...findingsSeen(run),
    ...negativesOf(run).map(
      ({ name, expected, startedMs, ms }): Seen => ({
        ...{
          name,
          type: "VALIDATOR_CHECK",
          outcome: "PASS",
          reasonCode: `${codeOf(expected)}_REJECTED_THE_MUTATED_HISTORY`,
        },
        ...{ operationRef: name, startedOffsetMs: startedMs, durationMs: ms },
      }),
    ),
    {
      ...{ name: "cleanup", type: "CLEANUP_CHECK", startedOffsetMs: ending.startedMs, durationMs: ending.ms },
      outcome: left.length === 0 ? "PASS" : "FAIL",
      reasonCode: left.length === 0 ? "PROCESSES_AND_TEMPORARY_FOLDER_GONE" : "NOT_ALL_SEEN_TO_BE_GONE",
    },
    // No bundle leaves without passing it. The format has no time later than the run's end.
    {
      ...{ name: "privacy", type: "PRIVACY_SCAN", outcome: "PASS", reasonCode: "THIS_FILE_SCANNED_WHEN_WRITTEN" },
      ...{ startedOffsetMs: ending.startedMs + ending.ms, durationMs: 0 },
    },
  ];
}
