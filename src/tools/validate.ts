import { resolve } from "node:path";
import { readText } from "../engine/base/document.js";
import { count, named, quote, visible } from "../engine/base/quote.js";
import { UserError } from "../engine/base/user-error.js";
import { keyIdOf, readPublicKey } from "../engine/report/mcp-res/keys.js";
import type { Defect } from "../engine/report/mcp-res/rules.js";
import { type Bundle, LIMITS } from "../engine/report/mcp-res/schema.js";
import { parseEvidence, validateEvidence } from "../engine/report/mcp-res/validate.js";
import type { Context, Reply } from "./tool.js";

const MOST_LISTED = 5;

type Signer = { keyId: string; isGiven: boolean };

export interface Validated {
  valid: boolean;
  diagnostics: Defect[];
  /** What a valid file says of its run: `PASS`, `FAIL` or `INCOMPLETE`. */
  result?: string;
  subject?: { name: string; version: string; sha256: string };
  signers?: Array<{ keyId: string; trusted: boolean }>;
  proves?: string[];
  doesNotProve?: string[];
}

/** One for each trial of a fault. */
const faultsIn = ({ operations }: Bundle["evidence"]): string[] =>
  operations.flatMap(({ kind, faultId }) => (kind === "FAULT_CASE" ? (faultId ?? "unnamed") : []));

function meaningOf(
  { evidence, statement }: Bundle,
  signers: readonly Signer[],
): { proves: string[]; doesNotProve: string[] } {
  const [given, others] = [signers.filter(({ isGiven }) => isGiven), signers.filter(({ isGiven }) => !isGiven)];
  const failed = evidence.operations.filter(({ outcome }) => outcome === "FAIL").length;
  const unseen = evidence.observations.flatMap(({ outcome, reasonCode }) =>
    outcome === "NOT_OBSERVED" ? reasonCode : [],
  );
  return {
    proves: [
      "Its hashes match its content, and it keeps the format's rules.",
      ...given.map(({ keyId }) => `The holder of the key that you gave (${keyId}) signed it as it is.`),
      ...others.map(({ keyId }) => `It is as it was when the key ${keyId}, which comes in the file, signed it.`),
    ],
    doesNotProve: [
      signers.length === 0 &&
        "Who wrote it, or that nobody changed it: it is not signed, and anyone can hash it afresh.",
      signers.length > 0 && given.length === 0 && "Who signed it: anyone can make a key. Give the signer's with --key.",
      "That the run took place as it is told. A signer vouches for that, and no hash can.",
      statement.result === "PASS" &&
        failed > 0 &&
        `That its PASS is deserved: it lists ${count(failed, "operation")} that failed.`,
      faultsIn(evidence).length === 0 && "That the server stands any fault: it lists no trial of one.",
      unseen.length > 0 && `What it says was not observed: ${unseen.join(", ")}.`,
      "That the server is reliable beyond the operations that it lists, or with other code or packages.",
      "Anything about the files that its manifest lists and it does not carry.",
    ].filter((line) => line !== false),
  };
}

export function validate(
  { file, keys }: { file: string; keys: readonly string[] },
  { workspace }: Context,
): Reply<Validated> {
  const { root } = workspace;
  if (/\n|PRIVATE KEY/.test(file)) throw new UserError("Give the name of a file, and not its content.");
  const keyIds = keys.map((key) => keyIdOf(readPublicKey(root, key)));
  const checked = validateEvidence(parseEvidence(readText(resolve(root, file), file, LIMITS.bytes), file), keyIds);
  if ("defects" in checked) {
    const lines = [`INVALID  ${file}`, ...checked.defects.map(({ code, message }) => `${message} (${code})`)];
    return { data: { valid: false, diagnostics: checked.defects }, text: lines.map(visible).join("\n") };
  }
  const { bundle, signers } = checked;
  const [{ subject, run, operations }, { result }] = [bundle.evidence, bundle.statement];
  const hashed = bundle.integrity.artifacts.flatMap(({ path }) => /^subject\/(.+)/.exec(path)?.[1] ?? []);
  const more = hashed.length > MOST_LISTED ? ` and ${hashed.length - MOST_LISTED} more that its manifest lists` : "";
  const listed = hashed.slice(0, MOST_LISTED).join(", ") + more;
  const [controls, faults] = [operations.filter(({ kind }) => kind === "CLEAN_CONTROL"), faultsIn(bundle.evidence)];
  const meaning = meaningOf(bundle, signers);
  const lines = [
    `VALID  ${file} · MCP-RES v0.2 · ${signers.length === 0 ? "not signed" : "signed"}`,
    `It says ${result} of ${quote(subject.name)} ${named(subject.version)}, from ${run.id} at ${run.startedAt}.`,
    `It lists ${count(controls.length, "control")}, and ${count(faults.length, "trial")} of a fault${faults.length > 0 ? `: ${[...new Set(faults)].join(", ")}` : ""}.`,
    `The subject's hash is ${subject.artifactSha256}${hashed.length > 0 ? `, of ${listed}` : ""}.`,
    ...["", "This proves:", ...meaning.proves.map((line) => `- ${line}`)],
    ...["It does not prove:", ...meaning.doesNotProve.map((line) => `- ${line}`)],
  ];
  return {
    data: {
      ...{ valid: true, diagnostics: [], result },
      subject: { name: subject.name, version: subject.version, sha256: subject.artifactSha256 },
      signers: signers.map(({ keyId, isGiven }) => ({ keyId, trusted: isGiven })),
      ...meaning,
    },
    text: lines.map(visible).join("\n"),
  };
}
