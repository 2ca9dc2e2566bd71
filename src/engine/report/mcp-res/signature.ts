// A signature is a DSSE envelope around an in-toto statement that names a bundle by its digests.
import { createPublicKey, type KeyObject, sign, verify } from "node:crypto";
import { canonical, parseJson, sha256 } from "../../base/json.js";
import { keyIdOf, spkiOf } from "./keys.js";
import { type Defect, defect } from "./rules.js";
import {
  type Attestation,
  attestationSchema,
  type Bundle,
  type Envelope,
  IN_TOTO,
  versionOf,
  type Wrapper,
} from "./schema.js";

/** DSSE's pre-authentication encoding. */
function signedBytes(payload: Buffer): Buffer {
  const { payloadType } = IN_TOTO;
  return Buffer.concat([Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${payload.length} `), payload]);
}

/** `own` is what the signer adds. All else follows from the bundle. */
function attestationOf(
  { evidence, statement, integrity }: Bundle,
  own: Omit<Attestation["predicate"], keyof Bound>,
): Attestation {
  const { scenarioFingerprint, executionInstanceDigest, validator } = statement;
  const bound: Bound = {
    ...{ evidenceBundleDigest: integrity.bundleDigest, profile: evidence.profile },
    ...{ scenarioFingerprint, executionInstanceDigest, validator },
  };
  return {
    _type: IN_TOTO.statement,
    subject: [{ name: evidence.subject.name, digest: { sha256: evidence.subject.artifactSha256 } }],
    predicateType: IN_TOTO.predicateType,
    predicate: { ...own, ...bound },
  };
}

type Bound = Pick<
  Attestation["predicate"],
  "evidenceBundleDigest" | "profile" | "scenarioFingerprint" | "executionInstanceDigest" | "validator"
>;

/** It claims only that this key signed it. Whose key that is, a reader must know from elsewhere. */
export function signed(bundle: Bundle, key: KeyObject): Wrapper {
  const keyid = keyIdOf(key);
  const [signerIdentity, algorithm] = [`sha256:${keyid}`, "Ed25519" as const];
  const attestation = attestationOf(bundle, {
    ...{ signerIdentity, signerKeyFingerprint: keyid, signatureAlgorithm: algorithm },
    ...{ signingTime: bundle.statement.verifiedAt, trustPolicyId: "none" },
  });
  const payload = Buffer.from(canonical(attestation));
  const sig = sign(null, signedBytes(payload), key).toString("base64");
  const envelope = {
    ...{
      schemaVersion: versionOf("dsse-envelope"),
      payloadType: IN_TOTO.payloadType,
      payload: payload.toString("base64"),
    },
    signatures: [{ keyid, sig, algorithm, publicKeySpkiBase64: spkiOf(key).toString("base64"), signerIdentity }],
  };
  return {
    schemaVersion: versionOf("attested-conformance-bundle"),
    bundle,
    authenticity: { schemaVersion: versionOf("authenticity"), claimedClassification: "SIGNED", envelopes: [envelope] },
  };
}

/** Node decodes any text as base64, so one that does not come back as it was is none. */
function fromBase64(text: string): Buffer | undefined {
  const bytes = Buffer.from(text, "base64");
  return bytes.toString("base64") === text ? bytes : undefined;
}

function isSignedBy(spki: Buffer, payload: Buffer, signature: Buffer): boolean {
  try {
    const key = createPublicKey({ key: spki, format: "der", type: "spki" });
    return (
      key.asymmetricKeyType === "ed25519" &&
      spkiOf(key).equals(spki) &&
      verify(null, signedBytes(payload), key, signature)
    );
  } catch {
    return false;
  }
}

/** What an envelope attests of this bundle, if it does. */
export function opened({ payload: encoded, signatures }: Envelope, bundle: Bundle): Attestation["predicate"] | Defect {
  const [signature, second] = signatures;
  if (!signature || second) return defect("ATTESTATION_DUPLICATE_SIGNER", "An envelope has more than one signature.");
  const [payload, spki, sig] = [encoded, signature.publicKeySpkiBase64, signature.sig].map(fromBase64);
  if (spki && sha256(spki) !== signature.keyid)
    return defect("ATTESTATION_IDENTITY_MISMATCH", "A signature comes with another key than it names.");
  if (!payload || !spki || !sig || !isSignedBy(spki, payload, sig))
    return defect("ATTESTATION_SIGNATURE_INVALID", "A signature does not fit what it signs, or its key.");
  const attestation = attestationSchema.safeParse(parseJson(payload.toString())).data;
  if (!attestation || !payload.equals(Buffer.from(canonical(attestation))))
    return defect("ATTESTATION_SCHEMA_INVALID", "What is signed is no attestation in canonical form.");
  const { predicate } = attestation;
  if (canonical(attestationOf(bundle, predicate)) !== canonical(attestation))
    return defect("ATTESTATION_BINDING_MISMATCH", "A signature is of another bundle than this.");
  if (predicate.signerKeyFingerprint !== signature.keyid || predicate.signerIdentity !== signature.signerIdentity)
    return defect("ATTESTATION_IDENTITY_MISMATCH", "A signature names another signer than what it signs does.");
  const { inclusionProofBase64, inclusionProofSha256 } = predicate.transparencyReference ?? {};
  if (inclusionProofBase64 && sha256(fromBase64(inclusionProofBase64) ?? "") !== inclusionProofSha256)
    return defect("TRANSPARENCY_REFERENCE_INVALID", "The proof of its entry in a log does not match its hash.");
  return predicate;
}
