// The shape of MCP-RES v0.2: a bundle, and the wrapper that signs one. The format allows no further key anywhere.
import { z } from "zod/v3";

export const STANDARD = "0.2.0";
export const REVISIONS = ["2025-11-25", "2026-07-28"] as const;

export const SURFACES = [
  ...["MCP_WIRE_MESSAGES", "RAW_HTTP_REQUESTS", "RAW_HTTP_RESPONSES", "STDIO_INPUT_OUTPUT", "CHILD_PROCESS_LIFECYCLE"],
  ...["TRANSPORT_DISCONNECTS", "RETRIES", "FILESYSTEM_OUTPUTS", "CLEANUP", "GENERATED_REGRESSION_EXECUTION"],
  ...["AUTHORIZATION_REDIRECTS", "TOKEN_ENDPOINT", "CACHE_BEHAVIOR", "SOURCE_EVIDENCE"],
] as const;

/** How strongly a wrapper is vouched for, the weakest first. */
export const AUTHENTICITIES = [
  ...["UNSIGNED_INTEGRITY_ONLY", "SIGNED", "SIGNED_WITH_IDENTITY", "WITNESSED", "TRANSPARENCY_RECORDED"],
] as const;

/** The most that the format can say. */
export const LIMITS = {
  bytes: 16 * 1024 * 1024,
  events: 100_000,
  concurrency: 64,
  operationMs: 3_600_000,
  runMs: 14_400_000,
  /** Values of any kind in one file, past which the format's own validator reads none. */
  values: 250_000,
} as const;

export const IN_TOTO = {
  statement: "https://in-toto.io/Statement/v1",
  payloadType: "application/vnd.in-toto+json",
  predicateType: "https://aliengineering-byte.github.io/resilireplay/standards/mcp-res/attestation/v0.2",
} as const;

export const versionOf = <Part extends string>(part: Part): `mcp-res.${Part}/0.2.0` => `mcp-res.${part}/${STANDARD}`;

const only = <Shape extends z.ZodRawShape>(shape: Shape) => z.object(shape).strict();
const part = <Part extends string, Shape extends z.ZodRawShape>(name: Part, shape: Shape) =>
  only({ schemaVersion: z.literal(versionOf(name)), ...shape });
/** Lengths count code points. Half of a surrogate pair has no canonical form. */
const text = (most: number, least: number = 1) =>
  z
    .string()
    .refine(
      (given) => !/\p{Cs}/u.test(given) && [...given].length >= least && [...given].length <= most,
      `must have ${least} to ${most} whole characters`,
    );
const whole = (most: number, least: number = 0) => z.number().int().min(least).max(most);
const list = <Item extends z.ZodTypeAny>(item: Item, most: number, least: number = 0) =>
  z.array(item).min(least).max(most);
const set = <Item extends z.ZodTypeAny>(item: Item, most: number, least: number = 0) =>
  list(item, most, least).refine((items) => new Set(items).size === items.length, "must hold nothing twice");

const hash = z.string().regex(/^[a-f0-9]{64}$/);
const path = z.string().regex(/^[A-Za-z0-9][\w./-]{0,255}$/);
const code = z.string().regex(/^[A-Z][A-Z0-9_]{2,95}$/);
const runId = z.string().regex(/^[\w.:-]{8,128}$/);
const observationId = z.string().regex(/^obs-[\w.:-]+$/);
const time = z
  .string()
  .regex(/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)$/i)
  .refine(
    (given) => z.string().date().safeParse(given.slice(0, 10)).success && !Number.isNaN(Date.parse(given)),
    "must be a time",
  );
const seed = whole(2 ** 32 - 1);
const [offset, took, trials] = [whole(LIMITS.runMs), whole(LIMITS.operationMs), whole(10_000)];
const tool = only({ name: text(96), version: text(64), sha256: hash });
const profileId = z.string().regex(/^mcp-res\/[a-z0-9-]+\/v[1-9]\d*$/);
const profileVersion = z.string().regex(/^[1-9]\d*\.\d+\.\d+$/);
const profile = only({ id: profileId, version: profileVersion });
const standardVersion = z.literal(STANDARD);
const protocolRevision = z.enum([...REVISIONS, "NOT_APPLICABLE"]);
const sideEffectModel = z.enum(["READ_ONLY", "IDEMPOTENT", "SIDE_EFFECTING", "UNKNOWN"]);
const stability = z.enum(["SINGLE_OBSERVATION", "REPEATED_STABLE", "FLAKY", "INCOMPLETE", "ENVIRONMENT_DEPENDENT"]);
const evidenceClass = z.enum([
  ...["GENUINE_RUNTIME", "FIXTURE_BACKED_PROTOCOL", "FIXTURE_VERIFIED", "INSTALLATION_VERIFIED", "DOCUMENTED_ONLY"],
] as const);
const subjectType = z.enum([
  ...["MCP_SERVER", "MCP_CLIENT", "AGENT_RUNTIME", "GATEWAY_PROXY", "ADAPTER"],
  ...["TRANSPORT_IMPLEMENTATION", "TEST_HARNESS"],
] as const);

const fault = only({
  ...{ id: text(128), version: text(64), method: text(96), seed, targetOperationClass: text(96) },
  ...{ expectedEffect: text(128), reproducibilitySha256: hash },
});
const recoveryPolicy = only({
  ...{ id: text(128), retryLimit: whole(32), maxBackoffMs: whole(600_000), timeLimitMs: whole(LIMITS.operationMs, 1) },
  ...{ cancellationBoundary: text(96), sideEffectModel, safetyMechanism: text(128, 0).nullable() },
});
const descriptor = only({
  ...{ standardVersion, profileId, profileVersion, protocolRevision, sideEffectModel, operationClass: text(96) },
  ...{ subjectIdentityDigest: hash, configurationProfileDigest: hash, validatorPolicy: tool, deterministicSeed: seed },
  faults: list(fault, 64),
  recoveryPolicies: list(recoveryPolicy, 64),
  resourceLimits: only({
    ...{ inputBytes: whole(LIMITS.bytes, 1), events: whole(LIMITS.events, 1), retries: whole(32) },
    ...{ concurrency: whole(LIMITS.concurrency, 1), scenarioDurationMs: whole(LIMITS.operationMs, 1) },
  }),
});

const verdict = z.enum(["PASS", "REJECT", "FAIL", "INCOMPLETE"]);
const operation = only({
  ...{ runId, operationId: text(128), parentOperationId: text(128).nullable(), attempt: whole(32) },
  ...{ faultId: text(128, 0).nullable(), recoveryPolicyId: text(128, 0).nullable() },
  kind: z.enum(["CLEAN_CONTROL", "FAULT_CASE", "NEGATIVE_CONTROL", "RECOVERY_ATTEMPT"]),
  outcome: z.enum(["PASS", "EXPECTED_FAILURE", "FAIL", "CANCELLED", "TIME_LIMIT"]),
  ...{ startedOffsetMs: offset, durationMs: took },
  negativeObservation: only({
    ...{ propertyUnderTest: text(128), propertyReached: z.union([z.boolean(), z.literal("UNKNOWN")]) },
    ...{ expectedVerdict: verdict, observedVerdict: verdict, expectedStopReason: code, observedStopReason: code },
    ...{ oracleEvidenceRef: path, prerequisitesReached: set(text(96), 32) },
    ...{ mutantId: text(128).optional(), mutantKilled: z.boolean().optional() },
  }).optional(),
});

const observation = part("observation", {
  ...{ id: observationId.max(128), producer: tool, subjectRef: hash, operationRef: text(128).nullable() },
  type: z.enum([
    ...["PROCESS_EXECUTION", "PROTOCOL_EXCHANGE", "FIXTURE_EXECUTION", "INSTALLATION_EXECUTION", "FILESYSTEM_EFFECT"],
    ...["VALIDATOR_CHECK", "PRIVACY_SCAN", "CLEANUP_CHECK", "REGRESSION_EXECUTION", "TRANSPORT_EVENT"],
    ...["AUTHORIZATION_EVENT", "CACHE_EVENT"],
  ] as const),
  strength: z.enum(["INTEGRITY_BOUND", "LEGACY_SELF_ASSERTED"]),
  outcome: z.enum(["PASS", "FAIL", "INCOMPLETE", "NOT_OBSERVED"]),
  ...{ startedOffsetMs: offset, durationMs: took, reasonCode: code, artifactRefs: set(path, 16, 1) },
  observationSha256: hash,
});

const surface = only({
  ...{ surface: z.enum(SURFACES), required: z.boolean(), observationRefs: set(observationId, 32) },
  status: z.enum([
    ...["INSTRUMENTED", "OBSERVED_INDIRECTLY", "BYPASSED_INTENTIONALLY", "UNINSTRUMENTED", "UNKNOWN", "NOT_APPLICABLE"],
  ] as const),
});

const evidence = part("evidence-envelope", {
  ...{ standardVersion, profile, protocolRevision, evidenceClassClaim: evidenceClass },
  subject: only({ subjectType, name: text(128), version: text(96), artifactSha256: hash, identityDigest: hash }),
  scenario: only({ fingerprint: hash, descriptor }),
  run: only({
    ...{ id: runId, startedAt: time, finishedAt: time, monotonicDurationMs: offset },
    environment: only({ runner: tool, os: text(64), architecture: text(32), environmentDigest: hash }),
  }),
  operations: list(operation, 100_000, 2),
  observations: list(observation, 100_000, 1),
  coverage: part("observation-coverage", { surfaces: list(surface, 32, SURFACES.length) }),
  trialSummary: part("trial-summary", {
    ...{
      plannedTrials: trials.min(1),
      completedTrials: trials,
      seeds: set(seed, 10_000),
      processCount: whole(1024, 1),
    },
    counts: only({ success: trials, failure: trials, incomplete: trials }),
    distinctOutcomeHashes: set(hash, 10_000),
    durationMs: only({ minimum: offset, median: offset, p95: offset }).nullable(),
    ...{ environments: set(text(128), 64, 1), stopRule: text(256), classification: stability },
  }),
  sourceEvidenceRefs: set(path, 16).optional(),
  legacyAssertions: list(
    only({ name: text(96), value: z.boolean(), strength: z.literal("LEGACY_SELF_ASSERTED") }),
    64,
  ).optional(),
  supportingArtifactManifestDigest: hash,
});

const artifact = only({ path, mediaType: text(128), bytes: whole(LIMITS.bytes, 1), sha256: hash });

export const bundleSchema = part("conformance-bundle", {
  evidence,
  statement: part("conformance-statement", {
    ...{ standardVersion, profileId, profileVersion, protocolRevision, evidenceClass },
    ...{ subjectType, subjectName: text(128), subjectVersion: text(96) },
    result: z.enum(["PASS", "FAIL", "INCOMPLETE"]),
    ...{ scenarioFingerprint: hash, executionInstanceDigest: hash, evidenceSha256: hash },
    ...{ stabilityClassification: stability, validator: tool, verifiedAt: time },
  }),
  integrity: part("integrity-manifest", {
    ...{ canonicalizationAlgorithm: z.literal("mcp-res-json-utf16-v1"), hashAlgorithm: z.literal("SHA-256") },
    ...{ publication: z.literal("MANIFEST_LAST"), complete: z.literal(true) },
    artifacts: list(artifact, 256, 2),
    bundleDigest: hash,
  }),
});

const signature = only({
  ...{ keyid: hash, sig: text(4096, 4), algorithm: z.literal("Ed25519") },
  ...{ publicKeySpkiBase64: text(4096, 4), signerIdentity: text(256) },
});
const envelope = part("dsse-envelope", {
  payloadType: z.literal(IN_TOTO.payloadType),
  payload: text(2 ** 20, 4),
  signatures: list(signature, 8, 1),
});

export const wrapperSchema = part("attested-conformance-bundle", {
  bundle: bundleSchema,
  authenticity: part("authenticity", { claimedClassification: z.enum(AUTHENTICITIES), envelopes: list(envelope, 8) }),
});

/** What an envelope's payload holds. */
export const attestationSchema = only({
  _type: z.literal(IN_TOTO.statement),
  subject: list(only({ name: text(128), digest: only({ sha256: hash }) }), 16, 1),
  predicateType: z.literal(IN_TOTO.predicateType),
  predicate: only({
    ...{
      evidenceBundleDigest: hash,
      scenarioFingerprint: hash,
      executionInstanceDigest: hash,
      profile,
      validator: tool,
    },
    ...{ signerIdentity: text(256), signerKeyFingerprint: hash, signatureAlgorithm: z.literal("Ed25519") },
    ...{ signingTime: time, trustPolicyId: text(128) },
    transparencyReference: only({
      ...{ logId: text(128), entryUuid: text(256), inclusionProofBase64: text(2 ** 20, 4), inclusionProofSha256: hash },
    }).optional(),
  }),
});

export type Bundle = z.infer<typeof bundleSchema>;
export type Evidence = Bundle["evidence"];
export type Statement = Bundle["statement"];
export type Operation = z.infer<typeof operation>;
export type Observation = z.infer<typeof observation>;
export type Surface = z.infer<typeof surface>;
export type Artifact = z.infer<typeof artifact>;
export type Wrapper = z.infer<typeof wrapperSchema>;
export type Envelope = z.infer<typeof envelope>;
export type Attestation = z.infer<typeof attestationSchema>;
