// Lets a fault act in the middle of a call: at one of its steps, at a progress notification, or after a share of its time.
import { objectOf } from "../base/json.js";
import { spread } from "../base/lists.js";
import { TOKEN } from "../base/tokens.js";
import { within } from "../base/wait.js";
import { type Call, eventsOf } from "../model/history.js";
import { isSameStep, type Point, type TracedStep } from "../model/step.js";
import type { Baseline } from "../oracle/baseline.js";
import { pointText } from "../oracle/points.js";
import type { PendingCall } from "./caller.js";
import type { WaitingStep } from "./stepper.js";
import { untilStored } from "./steps.js";
import type { Trial } from "./trial.js";

export type Moment = Point | { progress: number } | { share: number };

/** A call that is over sooner has no middle that a cancel or a signal could find by the clock. */
export const LONG_CALL_MS = 100;
const LOOK_MS = 2;

/** For a call that reports progress, some of its notifications. Otherwise even shares of its time. */
export function timedMoments({ progress }: Baseline, most: number): Moment[] {
  const notifications = Array.from({ length: Math.max(0, progress - 1) }, (_, index) => ({ progress: index + 1 }));
  const shares = Array.from({ length: most }, (_, index) => ({ share: (index + 1) / (most + 1) }));
  return notifications.length === 0 ? shares : spread(notifications, most);
}

/**
 * Runs `work`. If the target reaches `point` meanwhile, it waits there until `act` has ended. Returns whether it did.
 * `defer` lets the rest of its process go on.
 */
export async function atPoint(
  trial: Trial,
  point: Point,
  work: () => Promise<unknown>,
  act: (defer: () => void) => unknown,
): Promise<boolean> {
  const { stepper } = trial;
  if (!stepper) throw new Error("A workload that stops at a point must ask for tracing.");
  const aim = stepper.tracer.waits === "before" ? point.before : point.after;
  // The control's files had other ids in their names. Those of steps that this call has not reached stay unknown.
  const names = new Map<string | undefined, string | undefined>();
  // A long name is cut, and half of a secret is no longer recognised.
  const here = (name: string): string => trial.context.redactor.text(names.get(name) ?? name.replace(TOKEN, "*"));
  const renamed = (step?: TracedStep): TracedStep | undefined =>
    step && { ...step, name: here(step.name), to: step.to && here(step.to) };
  let acting: Promise<unknown> | undefined;
  const onStep = (step: WaitingStep): void => {
    for (const known of [point.after, point.before])
      if (known && isSameStep(known, step)) names.set(known.name, step.name).set(known.to, step.to);
    if (acting || !isSameStep(aim, step)) {
      step.proceed();
      return;
    }
    const { phase, index } = point;
    const where = pointText({ phase, after: renamed(point.after), before: renamed(point.before) });
    trial.historyWriter.record({ kind: "paused", phase, index, where });
    acting = (async () => {
      await act(step.defer);
      step.proceed();
    })();
    // It is awaited below.
    acting.catch(() => {});
  };
  await stepper.during(onStep, async () => {
    await work();
    await acting;
  });
  return acting !== undefined;
}

/** Sends a call, and acts when it reaches the moment. Where the call is over first, it does not act. */
export async function sendUntil(
  trial: Trial,
  call: Call,
  moment: Moment,
  act: (pending: PendingCall, defer: () => void) => unknown,
): Promise<void> {
  const { session, history, baseline } = trial;
  // An earlier write that is still on its way is no part of this call.
  await untilStored(trial);
  let pending: PendingCall | undefined;
  const send = (): PendingCall => (pending ??= trial.send(call, { optional: true }, session));
  if ("phase" in moment) {
    let reached = (): void => {};
    const arrival = new Promise<void>((resolve) => {
      reached = resolve;
    });
    const over = (): Promise<unknown> => send().answer.then(() => untilStored(trial));
    const work = (): Promise<unknown> => Promise.race([arrival, over().catch(() => {})]);
    await atPoint(trial, moment, work, (defer) => {
      reached();
      return act(send(), defer);
    });
    return;
  }
  const { answer, attempt, sent } = send();
  await sent;
  const reported = (): number =>
    eventsOf(history, "received").filter(
      ({ seq, message }) => seq > attempt.seq && objectOf(message.params).progressToken === attempt.id,
    ).length;
  if ("share" in moment && (await within(answer, moment.share * baseline.callMs, trial.signal))) return;
  while ("progress" in moment && reported() < moment.progress) if (await within(answer, LOOK_MS, trial.signal)) return;
  if (attempt.reply) return;
  const where =
    "share" in moment
      ? `after ${Math.round(100 * moment.share)}% of the call's usual time`
      : `after progress notification ${moment.progress}`;
  trial.historyWriter.record({ kind: "paused", where });
  await act(send(), () => {});
}
