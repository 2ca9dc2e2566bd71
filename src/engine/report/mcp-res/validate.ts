// Whether an evidence file is consistent, and who signed it. Whether it is true, no validator can tell.
import { visit } from "jsonc-parser";
import type { z } from "zod/v3";
import { nestsDeeper, objectOf } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { type Defect, defect, defectOf } from "./rules.js";
import { AUTHENTICITIES, type Bundle, bundleSchema, type Wrapper, wrapperSchema } from "./schema.js";
import { opened } from "./signature.js";

/** No bundle is a quarter as deep. */
const MOST_DEPTH = 40;
/** An earlier version of the format let a file vouch for itself with these. */
const SELF_ASSERTION = /"(actualRuntime|protocolMessagesExchanged|privacyScanPassed|cleanupCompleted)":/;

export type Validation =
  | { defects: Defect[] }
  | {
      bundle: Bundle;
      /** `isGiven`: its key is one of those that the reader gave. */
      signers: Array<{ keyId: string; isGiven: boolean }>;
    };

/** Plain JSON, in which no key comes twice: two readers could take that for two things. Nothing of it is quoted. */
export function parseEvidence(text: string, name: string): unknown {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new UserError(`${name} is not JSON. Name a file that --report mcp-res=PATH wrote.`);
  }
  if (nestsDeeper(value, MOST_DEPTH)) throw new UserError(`${name} nests too deep to be an MCP-RES file.`);
  const open: Array<Set<string>> = [];
  visit(text, {
    onObjectBegin: () => void open.push(new Set()),
    onObjectEnd: () => void open.pop(),
    onObjectProperty(key, _offset, _length, line) {
      if (open.at(-1)?.has(key))
        throw new UserError(`${name}:${line + 1}: a key comes twice, so the file has two readings.`);
      open.at(-1)?.add(key);
    },
  });
  return value;
}

function shapeDefect({ issues }: z.ZodError, isWrapper: boolean): Defect {
  const at = (field: string): boolean => issues.some(({ path }) => path[0] === "authenticity" && path.at(-1) === field);
  if (at("signatures")) return defect("ATTESTATION_SIGNATURE_MISSING", "An envelope has no signature, or too many.");
  if (at("algorithm")) return defect("ATTESTATION_ALGORITHM_UNSUPPORTED", "A signature is not Ed25519.");
  const [{ path = [], code = "" } = {}] = issues;
  const problem =
    code === "unrecognized_keys" ? "has a key that the format lacks" : "is missing, or not as the format has it";
  const message = `It is no MCP-RES v0.2 file: ${named(path.join(".")) || "the whole"} ${problem}.`;
  return defect(isWrapper ? "ATTESTATION_SCHEMA_INVALID" : "SCHEMA_INVALID", message);
}

const UNSIGNED = defect("ATTESTATION_SIGNATURE_MISSING", "It is not signed.");

function checkSignatures({ bundle, authenticity }: Wrapper, keyIds: readonly string[]): Validation {
  const refused = (name: string, message: string): Validation => ({ defects: [defect(name, message)] });
  const { claimedClassification: claimed, envelopes } = authenticity;
  if (envelopes.length === 0)
    return claimed === "UNSIGNED_INTEGRITY_ONLY" && keyIds.length === 0
      ? { bundle, signers: [] }
      : { defects: [UNSIGNED] };
  const attested = envelopes.map((envelope) => opened(envelope, bundle));
  const predicates = attested.filter((one) => "signerKeyFingerprint" in one);
  const broken = attested.find((one) => "code" in one);
  if (broken) return { defects: [broken] };
  const signers = predicates.map(({ signerKeyFingerprint: keyId }) => ({ keyId, isGiven: keyIds.includes(keyId) }));
  if (new Set(signers.map(({ keyId }) => keyId)).size < signers.length)
    return refused("ATTESTATION_DUPLICATE_SIGNER", "One key has signed it twice.");
  if (keyIds.length > 0 && !signers.some(({ isGiven }) => isGiven))
    return refused("ATTESTATION_UNTRUSTED_SIGNER", "It is signed, but not by the key that was given.");
  const level = AUTHENTICITIES.indexOf(claimed);
  if (level > AUTHENTICITIES.indexOf("SIGNED") && !signers.every(({ isGiven }) => isGiven))
    return refused(
      "ATTESTATION_UNTRUSTED_SIGNER",
      `It claims to be ${claimed}, which holds only with each signer's key given as --key.`,
    );
  const isLogged = predicates.some(({ transparencyReference }) => transparencyReference);
  const earned = isLogged ? "TRANSPARENCY_RECORDED" : signers.length > 1 ? "WITNESSED" : "SIGNED_WITH_IDENTITY";
  if (level === 0 || level > AUTHENTICITIES.indexOf(earned))
    return refused(
      "AUTHENTICITY_CLASSIFICATION_OVERCLAIM",
      `It claims to be ${claimed}, which its signatures do not bear out.`,
    );
  return { bundle, signers };
}

/** With `keyIds`, it must be signed by one of those keys. */
export function validateEvidence(document: unknown, keyIds: readonly string[] = []): Validation {
  if ("authenticity" in objectOf(document)) {
    const { data, error } = wrapperSchema.safeParse(document);
    if (!data) return { defects: [shapeDefect(error, true)] };
    const inner = defectOf(data.bundle);
    if (inner) return { defects: [defect("ATTESTED_EVIDENCE_INVALID", "The bundle inside is not valid."), inner] };
    return checkSignatures(data, keyIds);
  }
  const { data: bundle, error } = bundleSchema.safeParse(document);
  if (!bundle && SELF_ASSERTION.test(JSON.stringify(document)))
    return { defects: [defect("SELF_ASSERTED_CLAIM", "It asserts what only an observation may show.")] };
  if (!bundle) return { defects: [shapeDefect(error, false)] };
  const found = defectOf(bundle) ?? (keyIds.length > 0 ? UNSIGNED : undefined);
  return found ? { defects: [found] } : { bundle, signers: [] };
}
