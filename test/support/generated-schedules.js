// Generated stores under generated schedules: sound ones, and ones with a flaw that the state really shows.
import fc from "fast-check";
import { capacityOf, hasFilePerRecord, isIdempotent, partsOf, stores } from "./generated-stores.js";

const numbersOf = (answers, wanted) => answers.flatMap((answer, index) => (answer === wanted ? index + 1 : []));

/** `late` are the unanswered calls that were applied all the same. */
const overlapping = fc
  .record({
    fault: fc.constantFrom("race", "two-processes"),
    calls: fc.array(
      fc.record({
        answer: fc.constantFrom("ok", "ok", "ok", "ok", "error", "none"),
        late: fc.boolean(),
        turn: fc.noBias(fc.nat(99)),
      }),
      { minLength: 2, maxLength: 8 },
    ),
  })
  .map(({ fault, calls }) => ({
    fault,
    schedule: {
      answers: calls.map(({ answer }) => answer),
      applied: calls
        .map((call, index) => ({ ...call, n: index + 1 }))
        .filter(({ answer, late }) => answer === "ok" || (answer === "none" && late))
        .sort((a, b) => a.turn - b.turn)
        .map(({ n }) => n),
    },
  }));

const killed = fc
  .record({
    variant: fc.constantFrom("after-request", "first-change", "after-reply"),
    late: fc.boolean(),
    retries: fc.boolean(),
  })
  .map(({ variant, late, retries }) => ({
    fault: "kill",
    schedule: {
      variant,
      answers: ["ok", "ok", variant === "after-reply" ? "ok" : "none"],
      applied: late || variant === "after-reply" ? [1, 2, 3] : [1, 2],
      retried: retries ? [3] : undefined,
    },
  }));

const lostReply = fc.constant({ fault: "lost-reply", schedule: { answers: ["ok"], applied: [1], retried: [1] } });

const anyTrial = fc.oneof(overlapping, overlapping, killed, killed, lostReply);
const choice = fc.noBias(fc.nat(99));

/**
 * A store with several trials, which share its controls. `plant` gets a sound trial and two numbers to choose by.
 * It returns nothing where its flaw would leave a legal state.
 */
const planting = (trials, plant, claims) =>
  fc
    .tuple(stores, fc.array(fc.tuple(trials, choice, choice), { minLength: 1, maxLength: 6, size: "max" }))
    .map(([store, drawn]) => ({
      store,
      claims,
      trials: drawn.flatMap(([trial, ...choices]) => plant(store, trial, ...choices) ?? []),
    }))
    .filter(({ trials: planted }) => planted.length > 0);

export const soundCases = planting(anyTrial, (_, sound) => sound);

const pick = (all, which) => all[which % all.length];
const subsetsOf = (all) => all.reduce((sets, one) => sets.flatMap((set) => [[...set, one], set]), [[]]).slice(0, -1);
const isNumber = (part) => part === "count" || part === "balance";
const changed = (sound, schedule, rest) => ({ ...sound, schedule: { ...sound.schedule, ...schedule }, ...rest });

/** Whether files are the observer, and these two parts are not in the same one. */
function inDifferentFiles(store, a, b) {
  const isOneFile = ["list", "by id", "by token", "tables", "prose"].includes(store.layout) && !store.apart;
  const sharesNumbers = isNumber(a) && isNumber(b) && !["list", "by id", "by token", "tables"].includes(store.layout);
  return store.byFiles && a !== b && !isOneFile && !sharesNumbers;
}

/** Acknowledged calls never reach some of the parts, or any. */
function lose(store, sound, which, where, isWhole) {
  const { fault, schedule } = sound;
  const parts = partsOf(store);
  const missed = isWhole ? parts : pick(subsetsOf(parts).slice(1), where);
  const acknowledged = numbersOf(schedule.answers, "ok");
  if (!missed || acknowledged.length === 0) return undefined;
  const victim = pick(acknowledged, which);
  // A part that keeps only the newest may rightly lack any call but those, and in a race any may be the newest.
  const mayDrop = capacityOf(store) < schedule.answers.length && !missed.some(isNumber);
  const spared = fault === "kill" ? acknowledged.slice(0, -1) : acknowledged.slice(1, capacityOf(store));
  const victims = mayDrop ? acknowledged.filter((n) => !spared.includes(n)) : [victim];
  // In a sum, or among the newest, an unanswered call could stand in for the lost one.
  const isAnonymous = mayDrop || missed.every(isNumber) || store.model === "counter" || capacityOf(store) < 8;
  const only = parts.filter((part) => !missed.includes(part));
  const applied = schedule.applied
    .filter((n) => !isAnonymous || acknowledged.includes(n))
    .flatMap((n) => (victims.includes(n) ? (isWhole ? [] : { n, only }) : n));
  return changed(sound, { applied, retried: fault === "lost-reply" ? [] : schedule.retried });
}

/** The retry of a call that was applied is applied again, to some parts or to all. */
function duplicate(store, sound, _, where) {
  const { schedule } = sound;
  const n = schedule.answers.length;
  const parts = partsOf(store);
  const only = pick(subsetsOf(parts), where);
  const canRepeat = (part) =>
    isNumber(part) || (capacityOf(store) > 1 && !(part === "records" && store.layout.endsWith("by token")));
  const repeating = only.filter(canRepeat);
  if (!schedule.applied.includes(n) || repeating.length === 0) return undefined;
  const holdsOnce = (part) => !repeating.includes(part) && repeating.every((one) => inDifferentFiles(store, one, part));
  return changed(
    sound,
    { retried: [{ n, only, again: true }] },
    // A repeat in one file while another holds the call once.
    { warningAtMost: parts.some(holdsOnce) && "duplicate-effect" },
  );
}

/** The kill falls between the parts of an unanswered call. */
function tear(store, sound, _, where) {
  const { schedule } = sound;
  const only = pick(subsetsOf(partsOf(store)).slice(1), where);
  if (!only || schedule.variant === "after-reply") return undefined;
  // A stray file left by an unacknowledged call. It is more than that if a retry takes it for the whole write.
  const misleads = schedule.retried && isIdempotent(store);
  const isOwnFile = hasFilePerRecord(store) && only.join() === "records" && !misleads;
  // So is a line in a file that takes every repeat, which is all that a log of requests is.
  const isInLines = hasFilePerRecord(store)
    ? only.join() === "index"
    : ["json lines", "csv", "prose"].includes(store.layout) && !only.includes("balance");
  const isLogLine = !isIdempotent(store) && isInLines;
  const isStray = store.byFiles && (isOwnFile || isLogLine);
  return changed(sound, { applied: [1, 2, { n: 3, only }] }, { warningAtMost: isStray && "damaged-state" });
}

export const plantedCases = {
  loss: planting(anyTrial, (...given) => lose(...given, true)),
  duplicate: planting(fc.oneof(lostReply, killed), duplicate, { idempotentHint: true }),
  "half write of an acknowledged call": planting(anyTrial, (...given) => lose(...given, false)),
  "half write of a killed call": planting(killed, tear),
};
