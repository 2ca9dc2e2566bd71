// A run as an MCP-RES bundle.
import { sha256 } from "../../base/json.js";
import type { HashedFile } from "../../model/provenance.js";
import type { ToolSummary } from "../../model/summary.js";
import { MAX_PLAN_BYTES } from "../../plan/plan.js";
import { surfacesOf } from "./coverage.js";
import {
  artifactOf,
  classOf,
  digestOf,
  manifestDigest,
  observationArtifact,
  sealedBundle,
  statementOf,
} from "./digests.js";
import { faultsOf, observationsOf, operationsOf, pathOfObservation, plain } from "./operations.js";
import { type Artifact, type Bundle, type Evidence, LIMITS, type Observation, STANDARD, versionOf } from "./schema.js";
import type { ToldRun } from "./told-run.js";

/** Our own. A run covers none of the format's profiles wholly, so it claims none. */
const PROFILE = { id: "mcp-res/shakedown-run/v1", version: "1.0.0" };
const SOURCE = "source/shakedown-report.json";

/** Under names that the format allows, each once, and sorted by those. */
function renamed(files: readonly HashedFile[]): HashedFile[] {
  const names = files.map(({ name }) => name.replace(/[^\w./-]/g, "_").slice(-240));
  return files
    .map((file, at) => ({ ...file, name: `${names[at]}${names.indexOf(names[at] ?? "") < at ? `.${at}` : ""}` }))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Of one file, its hash. Of several, the hash of what `sha256sum` prints for them. */
function codeHash(files: readonly HashedFile[]): string {
  const [only, second] = files;
  return only && !second ? only.sha256 : sha256(files.map((file) => `${file.sha256}  ${file.name}\n`).join(""));
}

function codeArtifacts(files: readonly HashedFile[]): Artifact[] {
  return files
    .filter(({ bytes }) => bytes <= LIMITS.bytes)
    .map(({ name, ...file }) => ({ path: `subject/${name}`, mediaType: "application/octet-stream", ...file }));
}

/** By what the tools that were called say of themselves. */
function sideEffectsOf(tools: readonly ToolSummary[]): Evidence["scenario"]["descriptor"]["sideEffectModel"] {
  if (tools.length === 0) return "UNKNOWN";
  if (tools.every(({ claims }) => claims.readOnly)) return "READ_ONLY";
  return tools.every(({ claims }) => claims.readOnly || claims.idempotent) ? "IDEMPOTENT" : "SIDE_EFFECTING";
}

/** The whole run is one repetition, however many rounds it had: they were not independent of each other. */
function repetitionOf({ result, findings, runner }: ToldRun, seed: number, ms: number): Evidence["trialSummary"] {
  return {
    ...{
      schemaVersion: versionOf("trial-summary"),
      plannedTrials: 1,
      completedTrials: 1,
      seeds: [seed],
      processCount: 1,
    },
    counts: {
      success: Number(result === "PASS"),
      failure: Number(result === "FAIL"),
      incomplete: Number(result === "INCOMPLETE"),
    },
    distinctOutcomeHashes: [digestOf({ result, findings: findings.map(({ fingerprint }) => fingerprint).sort() })],
    durationMs: { minimum: ms, median: ms, p95: ms },
    environments: [`${runner.os} ${runner.architecture}, Node ${runner.node}`],
    stopRule: "One run of the plan.",
    classification: result === "INCOMPLETE" ? "INCOMPLETE" : "SINGLE_OBSERVATION",
  };
}

/** `source` is the run's JSON report, which has its findings in words and the hash of all its events. */
export function bundleOf(run: ToldRun, source: string): Bundle {
  const { row, runner, revision: protocolRevision, server, ending, section } = run;
  const seed = Number(BigInt.asUintN(32, BigInt(run.limits.seed)));
  const ms = ending.startedMs + ending.ms;
  const tool = { name: "mcp-shakedown", version: runner.version, sha256: sha256(`mcp-shakedown@${runner.version}`) };
  const files = renamed(run.files);
  const identity = {
    subjectType: "MCP_SERVER" as const,
    name: plain(server.name || section.target, 128),
    version: plain(server.version || "unknown", 96),
    artifactSha256: codeHash(files),
  };
  const identityDigest = digestOf(identity);

  const [operations, seen] = [operationsOf(run), observationsOf(run)];
  const observed = seen.map(({ name, ...own }): [Observation, Artifact] => {
    const path = pathOfObservation(name);
    const unhashed = {
      ...{ schemaVersion: versionOf("observation"), id: `obs-${name}`, strength: "INTEGRITY_BOUND" as const },
      ...{ producer: tool, subjectRef: identityDigest, operationRef: null, startedOffsetMs: 0 },
      durationMs: Math.min(ms, LIMITS.operationMs),
      ...{ ...own, artifactRefs: [path, SOURCE] },
    };
    const artifact = observationArtifact(path, unhashed);
    return [{ ...unhashed, observationSha256: artifact.sha256 }, artifact];
  });
  const supporting = [artifactOf(SOURCE, source), ...codeArtifacts(files), ...observed.map(([, artifact]) => artifact)];
  const sources = { observations: observed.map(([observation]) => observation), sourceEvidenceRefs: [SOURCE] };

  const descriptor = {
    ...{ standardVersion: STANDARD, profileId: PROFILE.id, profileVersion: PROFILE.version, protocolRevision },
    ...{ subjectIdentityDigest: identityDigest, configurationProfileDigest: row.digest, deterministicSeed: seed },
    operationClass: run.trials.some(({ label }) => label.scenario) ? "tools/call" : "tools/list",
    ...{ faults: faultsOf(run, operations, seed), recoveryPolicies: [], validatorPolicy: tool },
    sideEffectModel: sideEffectsOf(section.tools),
    resourceLimits: {
      ...{ inputBytes: MAX_PLAN_BYTES, retries: run.limits.retries },
      ...{ events: LIMITS.events, concurrency: LIMITS.concurrency, scenarioDurationMs: LIMITS.operationMs },
    },
  } satisfies Evidence["scenario"]["descriptor"];
  const evidence: Evidence = {
    ...{ schemaVersion: versionOf("evidence-envelope"), standardVersion: STANDARD, profile: PROFILE, protocolRevision },
    evidenceClassClaim: classOf(sources, supporting),
    subject: { ...identity, identityDigest },
    scenario: { fingerprint: digestOf(descriptor), descriptor },
    run: {
      ...{
        id: row.id,
        startedAt: new Date(row.startedAt).toISOString(),
        finishedAt: new Date(row.seenAt).toISOString(),
      },
      monotonicDurationMs: ms,
      environment: {
        runner: tool,
        os: runner.os,
        architecture: runner.architecture,
        environmentDigest: digestOf(runner),
      },
    },
    operations,
    ...sources,
    coverage: { schemaVersion: versionOf("observation-coverage"), surfaces: surfacesOf(run, seen) },
    trialSummary: repetitionOf(run, seed, ms),
    supportingArtifactManifestDigest: manifestDigest(supporting),
  };
  return sealedBundle(
    evidence,
    statementOf(evidence, { result: run.result, verifiedAt: new Date().toISOString() }),
    supporting,
  );
}
