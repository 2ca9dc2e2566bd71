// What a bundle derives from its own content. Writing and validating one both come here.
import { canonical, sha256 } from "../../base/json.js";
import { type Artifact, type Bundle, type Evidence, type Observation, type Statement, versionOf } from "./schema.js";

const OWN_PARTS = { evidence: "evidence-envelope.json", statement: "conformance-statement.json" };

export const OBSERVATION_TYPE = "application/vnd.mcp-res.observation+json";

/** For values that the schema allows, `canonical` is the format's canonical form. */
export const digestOf = (value: unknown): string => sha256(canonical(value));

export function artifactOf(path: string, text: string, mediaType: string = "application/json"): Artifact {
  return { path, mediaType, bytes: Buffer.byteLength(text), sha256: sha256(text) };
}

export function observationArtifact(path: string, observation: Omit<Observation, "observationSha256">): Artifact {
  return artifactOf(path, canonical({ ...observation, observationSha256: undefined }), OBSERVATION_TYPE);
}

const byPath = (artifacts: readonly Artifact[]): Artifact[] =>
  artifacts.toSorted((a, b) => Number(a.path > b.path) - Number(a.path < b.path));

export const manifestDigest = (artifacts: readonly Artifact[]): string => digestOf({ artifacts: byPath(artifacts) });

export const supportingIn = (artifacts: readonly Artifact[]): Artifact[] =>
  artifacts.filter(({ path }) => !Object.values(OWN_PARTS).includes(path));

export function ownArtifacts({ evidence, statement }: Pick<Bundle, "evidence" | "statement">): Artifact[] {
  return [artifactOf(OWN_PARTS.evidence, canonical(evidence)), artifactOf(OWN_PARTS.statement, canonical(statement))];
}

export const hasPassed = (observations: readonly Observation[], wanted: Observation["type"]): boolean =>
  observations.some(
    ({ type, strength, outcome }) => type === wanted && strength === "INTEGRITY_BOUND" && outcome === "PASS",
  );

/** The strongest kind of evidence that the observations support. */
export function classOf(
  { observations, sourceEvidenceRefs: sources = [] }: Pick<Evidence, "observations" | "sourceEvidenceRefs">,
  artifacts: readonly Artifact[],
): Statement["evidenceClass"] {
  const saw = (type: Observation["type"]): boolean => hasPassed(observations, type);
  const hasSource = sources.length > 0 && sources.every((source) => artifacts.some(({ path }) => path === source));
  if (saw("PROTOCOL_EXCHANGE") && saw("PROCESS_EXECUTION") && hasSource) return "GENUINE_RUNTIME";
  if (saw("FIXTURE_EXECUTION")) return saw("PROTOCOL_EXCHANGE") ? "FIXTURE_BACKED_PROTOCOL" : "FIXTURE_VERIFIED";
  return saw("INSTALLATION_EXECUTION") ? "INSTALLATION_VERIFIED" : "DOCUMENTED_ONLY";
}

/** All of a statement but its result and time follows from the evidence. */
export function statementOf(
  evidence: Evidence,
  { result, verifiedAt }: Pick<Statement, "result" | "verifiedAt">,
): Statement {
  const { standardVersion, profile, protocolRevision, subject, scenario, run, supportingArtifactManifestDigest } =
    evidence;
  return {
    ...{ schemaVersion: versionOf("conformance-statement"), standardVersion, protocolRevision, result, verifiedAt },
    ...{ profileId: profile.id, profileVersion: profile.version, evidenceClass: evidence.evidenceClassClaim },
    ...{ subjectType: subject.subjectType, subjectName: subject.name, subjectVersion: subject.version },
    scenarioFingerprint: scenario.fingerprint,
    executionInstanceDigest: digestOf({
      ...{ scenarioFingerprint: scenario.fingerprint, run, actualOutcome: result, supportingArtifactManifestDigest },
      observationDigests: evidence.observations.map(({ observationSha256 }) => observationSha256),
    }),
    stabilityClassification: evidence.trialSummary.classification,
    evidenceSha256: digestOf(evidence),
    validator: scenario.descriptor.validatorPolicy,
  };
}

export function sealedBundle(evidence: Evidence, statement: Statement, supporting: readonly Artifact[]): Bundle {
  const artifacts = byPath([...ownArtifacts({ evidence, statement }), ...supporting]);
  return {
    ...{ schemaVersion: versionOf("conformance-bundle"), statement, evidence },
    integrity: {
      ...{ schemaVersion: versionOf("integrity-manifest"), canonicalizationAlgorithm: "mcp-res-json-utf16-v1" },
      ...{ hashAlgorithm: "SHA-256", publication: "MANIFEST_LAST", complete: true },
      ...{ artifacts, bundleDigest: manifestDigest(artifacts) },
    },
  };
}
