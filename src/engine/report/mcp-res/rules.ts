// What must hold of a bundle beyond its shape. The codes are the format's own, and the first rule that is broken is told.
import { canonical } from "../../base/json.js";
import {
  classOf,
  digestOf,
  hasPassed,
  manifestDigest,
  OBSERVATION_TYPE,
  observationArtifact,
  ownArtifacts,
  statementOf,
  supportingIn,
} from "./digests.js";
import { type Bundle, type Evidence, type Operation, SURFACES } from "./schema.js";

export interface Defect {
  code: string;
  message: string;
}

export const defect = (name: string, message: string): Defect => ({ code: `MCP_RES_${name}`, message });

type Rule = [name: string, message: string, isBroken: (bundle: Bundle) => boolean];
type Negative = NonNullable<Operation["negativeObservation"]>;

const repeats = (values: readonly unknown[]): boolean => new Set(values).size < values.length;
const negativesIn = ({ operations }: Evidence): Operation[] =>
  operations.filter(({ kind }) => kind === "NEGATIVE_CONTROL");
const someNegative =
  (test: (negative: Negative) => boolean): Rule[2] =>
  ({ evidence }) =>
    negativesIn(evidence).some(({ negativeObservation: one }) => one && test(one));
const endsLate = (one: Pick<Operation, "startedOffsetMs" | "durationMs">, { run }: Evidence): boolean =>
  one.startedOffsetMs + one.durationMs > run.monotonicDurationMs;

function hasCycle({ operations }: Evidence): boolean {
  const parents = new Map(operations.map(({ operationId, parentOperationId }) => [operationId, parentOperationId]));
  // Each walk marks what it passes. One that meets its own mark has gone round.
  const walkedBy = new Map<string, string>();
  for (const start of parents.keys()) {
    let at: string | null | undefined = start;
    for (; at && !walkedBy.has(at); at = parents.get(at)) walkedBy.set(at, start);
    if (at && walkedBy.get(at) === start) return true;
  }
  return false;
}

function hasLooseOperation(evidence: Evidence): boolean {
  const { faults, recoveryPolicies } = evidence.scenario.descriptor;
  const ids = evidence.operations.map(({ operationId }) => operationId);
  const known = new Set<string | null>([null, ...ids]);
  const lacks = (list: ReadonlyArray<{ id: string }>, id: string | null): boolean =>
    id !== null && list.every((one) => one.id !== id);
  return (
    repeats(ids) ||
    evidence.operations.some(
      (one) =>
        endsLate(one, evidence) ||
        !known.has(one.parentOperationId) ||
        lacks(faults, one.faultId) ||
        lacks(recoveryPolicies, one.recoveryPolicyId),
    )
  );
}

function hasLooseObservation(evidence: Evidence): boolean {
  const { observations, operations, subject } = evidence;
  const known = new Set<string | null>([null, ...operations.map(({ operationId }) => operationId)]);
  return (
    repeats(observations.map(({ id }) => id)) ||
    observations.some(
      (one) => one.subjectRef !== subject.identityDigest || !known.has(one.operationRef) || endsLate(one, evidence),
    )
  );
}

function hasUnseenSurface({ coverage: { surfaces }, observations }: Evidence): boolean {
  const known = new Set(observations.map(({ id }) => id));
  const isUnseen = ({ status, observationRefs: refs }: (typeof surfaces)[number]): boolean =>
    ["INSTRUMENTED", "OBSERVED_INDIRECTLY"].includes(status)
      ? refs.length === 0 || !refs.every((id) => known.has(id))
      : ["UNINSTRUMENTED", "UNKNOWN"].includes(status);
  return (
    surfaces.length !== SURFACES.length ||
    repeats(surfaces.map(({ surface }) => surface)) ||
    surfaces.some((one) => one.required && isUnseen(one))
  );
}

function miscounts({ trialSummary }: Evidence): boolean {
  const { counts, completedTrials: done, plannedTrials, seeds, durationMs: ms, classification } = trialSummary;
  return [
    counts.success + counts.failure + counts.incomplete !== done || seeds.length !== done || done > plannedTrials,
    done > 0 && (!ms || trialSummary.distinctOutcomeHashes.length === 0),
    ms && (ms.minimum > ms.median || ms.median > ms.p95),
    classification === "SINGLE_OBSERVATION" && done !== 1,
    classification === "INCOMPLETE" && counts.incomplete === 0 && done === plannedTrials,
  ].some(Boolean);
}

const RULES: readonly Rule[] = [
  [
    "VACUOUS_NEGATIVE_CONTROL",
    "It has no negative control, or one that does not say what it saw.",
    ({ evidence }) =>
      negativesIn(evidence).length === 0 || negativesIn(evidence).some((one) => !one.negativeObservation),
  ],
  [
    "NEGATIVE_PREREQUISITE_MISSING",
    "A negative control names no step that it got through.",
    someNegative(({ prerequisitesReached }) => prerequisitesReached.length === 0),
  ],
  [
    "PROPERTY_NOT_REACHED",
    "A negative control did not reach what it was to test.",
    someNegative(({ propertyReached }) => propertyReached !== true),
  ],
  [
    "VACUOUS_NEGATIVE_CONTROL",
    "A negative control did not get the verdict that it should.",
    someNegative((one) => one.expectedVerdict !== one.observedVerdict),
  ],
  [
    "WRONG_STOP_REASON",
    "A negative control was rejected for another reason than it should.",
    someNegative((one) => one.expectedStopReason !== one.observedStopReason),
  ],
  [
    "NEGATIVE_MUTANT_SURVIVED",
    "The defect that a negative control planted was not caught.",
    someNegative(({ mutantId, mutantKilled }) => mutantId !== undefined && !mutantKilled),
  ],
  [
    "SCENARIO_FINGERPRINT_MISMATCH",
    "The scenario does not match its fingerprint, or is of another profile, revision or subject.",
    ({ evidence: { scenario, profile, protocolRevision, subject } }) => {
      const shared = { profileId: profile.id, profileVersion: profile.version, protocolRevision };
      const expected = { ...scenario.descriptor, ...shared, subjectIdentityDigest: subject.identityDigest };
      return [scenario.descriptor, expected].some((one) => digestOf(one) !== scenario.fingerprint);
    },
  ],
  [
    "WALL_CLOCK_REVERSAL",
    "The run took longer than the time between its start and its end.",
    ({ evidence: { run } }) => run.monotonicDurationMs > Date.parse(run.finishedAt) - Date.parse(run.startedAt),
  ],
  [
    "CROSS_RUN_SUBSTITUTION",
    "An operation is from another run.",
    ({ evidence }) => evidence.operations.some(({ runId }) => runId !== evidence.run.id),
  ],
  [
    "CAUSAL_MISMATCH",
    "An operation comes twice, ends after the run, or names a parent, fault or policy that is not there.",
    ({ evidence }) => hasLooseOperation(evidence),
  ],
  [
    "RETRY_LIMIT_EXCEEDED",
    "An operation was tried more often than its policy allows.",
    ({ evidence: { operations, scenario } }) => {
      const limits = new Map<unknown, number>(
        scenario.descriptor.recoveryPolicies.map((one) => [one.id, one.retryLimit]),
      );
      return operations.some(({ attempt, recoveryPolicyId }) => attempt > (limits.get(recoveryPolicyId) ?? attempt));
    },
  ],
  ["OPERATION_PARENT_CYCLE", "An operation is among its own parents.", ({ evidence }) => hasCycle(evidence)],
  [
    "OBSERVATION_CAUSAL_MISMATCH",
    "An observation comes twice, ends after the run, or is of another subject or operation.",
    ({ evidence }) => hasLooseObservation(evidence),
  ],
  [
    "MISSING_OBSERVATION_ARTIFACT",
    "An observation or a negative control rests on something that the manifest does not list.",
    ({ evidence, integrity }) =>
      [
        ...evidence.observations.flatMap(({ artifactRefs }) => artifactRefs),
        ...negativesIn(evidence).map(({ negativeObservation }) => negativeObservation?.oracleEvidenceRef),
      ].some((wanted) => integrity.artifacts.every(({ path }) => path !== wanted)),
  ],
  [
    "OBSERVATION_HASH_MISMATCH",
    "An observation does not match its hash.",
    ({ evidence, integrity }) =>
      evidence.observations.some((one) => {
        const { sha256, bytes } = observationArtifact("", one);
        const own = integrity.artifacts.filter(
          ({ path, mediaType }) => one.artifactRefs.includes(path) && mediaType === OBSERVATION_TYPE,
        );
        return (
          sha256 !== one.observationSha256 || !own.some((listed) => listed.sha256 === sha256 && listed.bytes === bytes)
        );
      }),
  ],
  [
    "OBSERVATION_CAUSAL_MISMATCH",
    "A negative control rests on an observation that is not its own.",
    ({ evidence }) =>
      !negativesIn(evidence).every(({ operationId, negativeObservation }) =>
        evidence.observations.some(
          ({ type, operationRef, artifactRefs }) =>
            type === "VALIDATOR_CHECK" &&
            operationRef === operationId &&
            artifactRefs.some((path) => path === negativeObservation?.oracleEvidenceRef),
        ),
      ),
  ],
  [
    "REQUIRED_SURFACE_UNOBSERVED",
    "Its coverage does not have each surface once, or one that it requires was not observed.",
    ({ evidence }) => hasUnseenSurface(evidence),
  ],
  [
    "FALSE_STABILITY_CLAIM",
    "It calls itself stable without two or more repetitions that all passed alike.",
    ({ evidence }) => {
      const { classification, completedTrials: done, counts, distinctOutcomeHashes } = evidence.trialSummary;
      const isStable = done > 1 && counts.success === done && distinctOutcomeHashes.length === 1;
      return classification === "REPEATED_STABLE" && !isStable && !miscounts(evidence);
    },
  ],
  ["TRIAL_SUMMARY_INCONSISTENT", "The counts of its repetitions do not add up.", ({ evidence }) => miscounts(evidence)],
  [
    "EVIDENCE_CLASS_PROMOTION",
    "It claims another kind of evidence than its observations support.",
    ({ evidence, statement, integrity }) =>
      [evidence.evidenceClassClaim, statement.evidenceClass].some(
        (one) => one !== classOf(evidence, integrity.artifacts),
      ),
  ],
  [
    "COMPLETION_UNOBSERVED",
    "It says PASS without a clean-up check and a privacy scan that passed.",
    ({ evidence: { observations }, statement }) =>
      statement.result === "PASS" &&
      !(hasPassed(observations, "CLEANUP_CHECK") && hasPassed(observations, "PRIVACY_SCAN")),
  ],
  [
    "DIGEST_MISMATCH",
    "Its content does not match the hashes in its manifest: it was changed after it was written.",
    (bundle) => {
      const { artifacts, bundleDigest } = bundle.integrity;
      const isListed = ownArtifacts(bundle).every((own) =>
        artifacts.some(({ path, bytes, sha256 }) => path === own.path && bytes === own.bytes && sha256 === own.sha256),
      );
      return (
        !isListed ||
        repeats(artifacts.map(({ path }) => path)) ||
        bundleDigest !== manifestDigest(artifacts) ||
        bundle.evidence.supportingArtifactManifestDigest !== manifestDigest(supportingIn(artifacts))
      );
    },
  ],
  [
    "EXECUTION_DIGEST_MISMATCH",
    "Its result is not the one that was hashed with its run.",
    ({ evidence, statement }) =>
      statementOf(evidence, statement).executionInstanceDigest !== statement.executionInstanceDigest,
  ],
  [
    "CAUSAL_MISMATCH",
    "Its statement is about other evidence than it holds.",
    ({ evidence, statement }) => canonical(statementOf(evidence, statement)) !== canonical(statement),
  ],
];

export function defectOf(bundle: Bundle): Defect | undefined {
  const broken = RULES.find(([, , isBroken]) => isBroken(bundle));
  return broken && defect(broken[0], broken[1]);
}
