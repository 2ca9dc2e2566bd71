// The part of a store that travels in a bundle.

import { z } from "zod/v3";
import type { RunRow } from "../../../../store/runs.js";
import type { Store } from "../../../../store/store.js";
import type { TrialRow } from "../../../../store/trials.js";
import { arrayOf, type JsonObject, objectOf } from "../../base/json.js";
import { count } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { validate } from "../../base/validate.js";
import { type Finding, failsRun } from "../../model/finding.js";
import { refuseNewer } from "../../plan/plan.js";
import { failingIn, healthyFor } from "../../query/compare/trials.js";
import { storedFindings } from "../../query/run.js";
import { evidenceDigest } from "../../run/evidence-digest.js";

const FORMAT = "shakedown-evidence";
const VERSION = 1;
const ATTACHMENTS = ["source", "case", "minimized", "tools", "contract", "origin", "shard", "environment"];

/** Where an imported run keeps its `omittedChains`, so that it can be bundled again. */
const OMITTED = "omitted-chains";

const id = (prefix: string): z.ZodString => z.string().regex(new RegExp(`^${prefix}_\\w{1,32}$`));
const text = z.string();
const open = z.object({}).passthrough();
const words = z.array(text);

const event = z.object({ seq: z.number().int(), at: z.number(), kind: text, body: text, hash: text });
const trial = z.object({
  id: id("t"),
  label: open,
  verdict: z.enum(["pass", "fail", "inconclusive", "skipped"]).nullable(),
  reason: text.nullable(),
  ms: z.number().int().nullable(),
  /** Null where the events were left out. */
  chain: text.nullable(),
  events: z.array(event),
});
const finding = z
  .object({
    id: id("f"),
    check: text,
    level: z.enum(["error", "warning"]),
    fingerprint: text,
    trials: words,
    faults: words,
    rounds: z.object({ seen: z.number(), of: z.number() }).passthrough(),
    proof: z.object({ trial: text, events: z.array(z.number()) }).passthrough(),
  })
  .passthrough();
const run = z.object({
  id: id("r"),
  kind: text,
  digest: text,
  title: text,
  plan: open,
  status: z.enum(["finished", "stopped", "interrupted"]),
  verdict: text.nullable(),
  summary: z
    .object({ details: words, notTested: z.array(open), tools: z.array(open), gone: words })
    .partial()
    .passthrough(),
  evidence: text.nullable(),
  startedAt: z.number().int(),
  seenAt: z.number().int(),
  attachments: open,
  findings: z.array(finding),
  trials: z.array(trial),
  /** By trial, the chains whose events were left out. The first release did not write them. */
  omittedChains: z.record(text).optional(),
});
const evidenceSchema = z.object({ format: z.literal(FORMAT), version: z.literal(VERSION), runs: z.array(run) });

/** The trials whose events are worth their size: each finding's proof, a healthy one, and one for each revision. */
function chosenIn(store: Store, { id: run, kind }: RunRow, findings: readonly Finding[]): Set<string | undefined> {
  const failing = findings.map((one) => failingIn(store, run, one));
  const bySteps = new Map<string | undefined, TrialRow>();
  for (const one of kind === "bisect" ? store.trials.each(run) : [])
    if (bySteps.get(one.label.step)?.verdict !== "fail") bySteps.set(one.label.step, one);
  const healthy = failing.map((one) => one && healthyFor(store, one));
  return new Set([...failing, ...healthy, ...bySteps.values()].map((one) => one?.id));
}

/** `undefined` for a run that was imported without them. */
function omittedChainsOf(store: Store, run: string, chosen: ReadonlySet<unknown>): JsonObject | undefined {
  const earlier = objectOf(store.runs.attachment(run, OMITTED));
  const chains = [...store.trials.each(run)]
    .filter(({ id, verdict, chain }) => verdict !== null && (chain === null || !chosen.has(id)))
    .map(({ id, chain }) => [id, chain ?? earlier[id]]);
  return chains.every(([, chain]) => chain !== undefined) ? Object.fromEntries(chains) : undefined;
}

/** Every trial's verdict, and the events of the chosen ones. No approval and no seal leaves the store. */
export function evidenceOf(store: Store, runs: readonly RunRow[]): JsonObject {
  const exported = runs.map((row) => {
    const { seq: _seq, seal: _seal, approvedBy: _by, ...kept } = row;
    const findings = storedFindings(store, row.id);
    const chosen = chosenIn(store, row, findings);
    const trials = [...store.trials.each(row.id)].map(({ id, label, verdict, reason, ms, chain }) => {
      const events = chosen.has(id) ? [...store.events.each(id)].map(({ stream: _, ...rest }) => rest) : [];
      return { id, label, verdict, reason, ms, chain: chosen.has(id) ? chain : null, events };
    });
    const attachments = Object.fromEntries(ATTACHMENTS.map((name) => [name, store.runs.attachment(row.id, name)]));
    return { ...kept, attachments, findings, trials, omittedChains: omittedChainsOf(store, row.id, chosen) };
  });
  return { format: FORMAT, version: VERSION, runs: exported };
}

export interface Imported {
  run: string;
  kind: string;
  findings: string[];
  /** False where the store had it already. */
  added: boolean;
  /** Whether its trials and findings match its evidence hash. False where it lacks what that check takes. */
  verified: boolean;
}

/** Refuses a run that does not match its evidence hash. Returns false where that cannot be told. */
function verifyRun(one: z.infer<typeof run>, what: string): boolean {
  const refuse = (problem: string): UserError =>
    new UserError(`${what}: ${one.id} ${problem}. Nothing was imported. Get a fresh copy.`);
  // The hash leaves out the run's verdict, which follows from what it holds.
  if (one.verdict === "pass" && one.findings.some(failsRun)) throw refuse("is given as a pass, and has an error");
  if (one.verdict === "pass" && one.kind === "plan" && one.trials.some(({ verdict }) => verdict === "inconclusive"))
    throw refuse("is given as a pass, and has an inconclusive trial");
  if (one.trials.some(({ chain, verdict, events }) => verdict !== null && chain === null && events.length > 0))
    throw refuse("has events that no hash covers");
  // A run whose process died has no hash, and no verdict.
  if (one.evidence === null && one.verdict === null) return false;
  const trials = one.trials.map((each) => ({ ...each, chain: each.chain ?? one.omittedChains?.[each.id] ?? null }));
  if (!one.omittedChains && trials.some(({ chain, verdict }) => verdict !== null && chain === null)) return false;
  if (evidenceDigest(one.digest, trials, one.findings) === one.evidence) return true;
  throw refuse("does not match its evidence hash: a trial or a finding was changed, added or removed");
}

/** Adds the runs of some bundles to a store: all of them, or none. */
export function importEvidence(
  open: () => Store,
  documents: ReadonlyArray<{ document: JsonObject; what: string }>,
): Imported[] {
  const runs = documents.flatMap(({ document, what }) => {
    refuseNewer(document, VERSION, what);
    return validate(evidenceSchema, document, what).runs.map((one) => ({
      ...one,
      what,
      verified: verifyRun(one, what),
    }));
  });
  const store = open();
  const clash = (name: string): UserError =>
    new UserError(`This store has another ${name}. Nothing was imported. Choose another store with --store.`);
  return store.transaction(() =>
    runs.map(({ attachments, findings, trials, omittedChains, what, verified, ...row }): Imported => {
      const imported = { run: row.id, kind: row.kind, findings: findings.map((one) => one.id), verified };
      const existing = store.runs.get(row.id);
      if (existing && (existing.digest !== row.digest || existing.evidence !== row.evidence)) throw clash(row.id);
      if (existing) return { ...imported, added: false };
      const kept = count(trials.filter(({ events }) => events.length > 0).length, "trial");
      const unchecked = verified ? "" : " Its evidence hash could not be checked.";
      const details = [
        ...arrayOf(row.summary.details),
        `Imported from a bundle, with the events of ${kept}.${unchecked}`,
      ];
      store.runs.import({ ...row, summary: { ...row.summary, details } });
      for (const name of ATTACHMENTS) if (attachments[name]) store.runs.attach(row.id, name, attachments[name]);
      if (omittedChains) store.runs.attach(row.id, OMITTED, omittedChains);
      for (const { events, ...one } of trials) {
        if (store.trials.get(one.id) || store.events.get(one.id, 1)) throw clash(one.id);
        store.trials.create(one.id, row.id, one.label);
        store.trials.finish(one.id, one);
        store.events.append(events.map((each) => ({ ...each, stream: one.id })));
        if (store.events.firstAltered(one.id, one.chain ?? undefined) !== undefined)
          throw new UserError(`${what}: the events of ${one.id} do not match their hashes. Nothing was imported.`);
      }
      for (const body of findings) {
        if (store.findings.get(body.id)) throw clash(body.id);
        store.findings.put({ id: body.id, run: row.id, body });
      }
      return { ...imported, added: true };
    }),
  );
}
