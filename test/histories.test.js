// Judging, on histories that are written out: orders and timings that a real server cannot be made to show on demand.
import { describe, expect, test } from "vitest";
import { FACTS } from "../dist/src/engine/model/coverage.js";
import { Simulation, showing, verdictOf, violationsIn } from "./support/histories.js";

const noise = () => ({ id: Math.random().toString(36).slice(2), at: new Date().toISOString(), score: Math.random() });
const dollars = (amount) => amount.toLocaleString("en-US", { style: "currency", currency: "USD" });
const transfer = (calls) => ({
  alice: 100 - calls.reduce((total, { amount }) => total + amount, 0),
  bob: 50 + calls.reduce((total, { amount, debitOnly }) => total + (debitOnly ? 0 : amount), 0),
});
const PLAIN = { arguments: {} };
const NUMBERED = { arguments: { amount: "{{n}}" } };
const STORES = {
  list: showing((calls) => calls.map(({ token }) => ({ ...noise(), token }))),
  set: showing((calls) => [...new Set(calls.map(({ token }) => token))]),
  last: showing((calls) => ({ ...noise(), token: calls.at(-1)?.token })),
  counter: showing((calls) => ({ ...noise(), count: calls.length }), PLAIN),
  sum: showing(
    (calls) => `Total: ${calls.reduce((total, { amount }) => total + amount, 0)} at ${Date.now()}`,
    NUMBERED,
  ),
  toggle: showing((calls) => ({ ...noise(), done: calls.length % 2 === 1 }), PLAIN),
  setting: showing((calls) => ({ ...noise(), volume: calls.at(-1)?.amount ?? 0 }), NUMBERED),
  money: showing((calls) => `bob: ${dollars(700 + 200 * calls.length)}`, PLAIN),
  transfer: showing(transfer, { arguments: { amount: 10 } }),
  "transfer file": showing(transfer, { arguments: { amount: 10 }, byFiles: true }),
};

const ALL = { answers: ["ok", "ok", "ok"] };
const MIXED = { answers: ["ok", "error", "none"] };
const KILLED = { variant: "after-request", answers: ["ok", "ok", "none"] };
const DEBIT = { n: 3, debitOnly: true };

function judged(store, fault, schedule) {
  const simulation = new Simulation(STORES[store]);
  return simulation.judge(simulation.under(fault, schedule));
}

describe("a state is held against the controls", () => {
  test.for([
    ["list", "race", ALL, [3, 1, 2], "pass"],
    ["list", "race", ALL, [3, 1], "error lost-write"],
    ["list", "race", ALL, [1, 2, 2, 3], "error damaged-state"],
    // These states are legal, and a race with one acknowledged call proves nothing.
    ["list", "race", MIXED, [1], "inconclusive"],
    ["list", "race", MIXED, [3, 1], "inconclusive"],
    ["list", "race", MIXED, [1, 2], "warning failed-but-applied"],
    ["list", "race", { answers: ["ok", "error", "none", "ok"] }, [4, 1], "pass"],
    ["list", "race", { answers: ["ok", "error", "none", "ok"] }, [3, 4, 1], "pass"],
    ["list", "two-processes", ALL, [2, 3, 1], "pass"],
    ["list", "two-processes", ALL, [1, 3], "error lost-write"],
    ["list", "kill", KILLED, [1, 2], "pass"],
    ["list", "kill", KILLED, [2, 3], "error lost-write"],
    ["last", "race", ALL, [3, 2, 1], "pass"],
    ["last", "race", ALL, [], "error lost-write"],
    ["last", "kill", KILLED, [1, 2], "pass"],
    ["last", "kill", KILLED, [1], "error lost-write"],
    ["counter", "race", ALL, [1, 2, 3], "pass"],
    ["counter", "race", ALL, [1, 2], "error lost-write"],
    ["counter", "race", ALL, [1, 2, 3, 3], "inconclusive"],
    ["counter", "kill", KILLED, [1, 2, 3], "pass"],
    ["counter", "lost-reply", { retried: [] }, [1], "pass"],
    ["counter", "lost-reply", { retried: [1] }, [1], "warning duplicate-effect"],
    ["sum", "race", ALL, [2, 3, 1], "pass"],
    ["sum", "race", ALL, [3], "error lost-write"],
    // Each call's own amount is known, so the sum of any two is.
    ["sum", "race", { answers: ["ok", "error", "ok"] }, [1, 3], "pass"],
    ["money", "race", ALL, [1, 2, 3], "pass"],
    ["money", "race", ALL, [1], "error lost-write"],
    ["transfer", "kill", KILLED, [1, 2, DEBIT], "error damaged-state"],
    ["transfer file", "kill", KILLED, [1, 2, DEBIT], "error damaged-state"],
    ["transfer file", "kill", KILLED, [1, 2], "pass"],
    ["toggle", "lost-reply", { retried: [1] }, [1], "warning duplicate-effect"],
    ["setting", "race", ALL, [3, 1, 2], "pass"],
    ["setting", "lost-reply", { retried: [1] }, [1], "pass"],
  ])("%s under %s, %j, with %j applied: %s", ([store, fault, schedule, applied, result]) => {
    const judgement = judged(store, fault, { ...schedule, applied });
    // That is about the replies, and these rows are about the state.
    const [first] = violationsIn(judgement).filter((one) => one !== "warning refuses-overlap");
    expect(first ?? verdictOf(judgement)).toBe(result);
  });

  test.for(Object.keys(STORES))("the controls of %s pass", (store) => {
    for (const judgement of new Simulation(STORES[store]).judgeControls())
      expect(judgement).toEqual({ violations: [] });
  });
});

describe("a log of requests beside the data", () => {
  /** A total that knows a repeat by its key, and a file with a line for each request. */
  const target = {
    byFiles: true,
    annotations: { idempotentHint: true },
    arguments: { key: "{{token}}", amount: 7 },
    open() {
      const [amounts, requests] = [new Map(), []];
      const total = () => [...amounts.values()].reduce((sum, amount) => sum + amount, 0);
      return {
        request: (call) => requests.push(`${JSON.stringify(call.arguments)}\n`),
        apply: ({ token, arguments: given }) => amounts.set(token, given.amount),
        files: () => ({ total: JSON.stringify({ total: total() }), requests: requests.join("") }),
      };
    },
  };

  test.for([
    ["race", { answers: ["ok", "error", "ok", "none"], applied: [3, 1] }, "pass"],
    ["race", { ...ALL, applied: [3, 1] }, "fail"],
    ["kill", { ...KILLED, applied: [1, 2], retried: [3] }, "pass"],
    ["lost-reply", { applied: [1], retried: [1] }, "pass"],
  ])("does not speak for it under %s, %j: %s", ([fault, schedule, verdict]) => {
    const simulation = new Simulation(target);
    expect(verdictOf(simulation.judge(simulation.under(fault, schedule)))).toBe(verdict);
  });
});

describe("a pass is earned from coverage", () => {
  const whole = { ...ALL, applied: [1, 2, 3] };
  const inFlight = { ...KILLED, applied: [1, 2, 3] };

  test.for([
    ["race", { answers: ["ok", "error", "error"], applied: [1] }, "overlapped", true],
    ["two-processes", { answers: ["ok", "error", "ok"], applied: [1, 3] }, "overlapped-across-processes", true],
    ["kill", { ...whole, variant: "after-request" }, "killed-in-flight", true],
    // A write may be too quick for any kill to fall inside it.
    ["kill", { ...whole, variant: "first-change" }, "killed-in-write", true, "skipped"],
    ["kill", { ...inFlight, variant: "after-reply" }, "killed-after-reply", false],
    ["lost-reply", { applied: [1] }, "retried", false],
    ["lost-reply", { applied: [1], retried: [1], restarts: false }, "state-read-after-restart", false],
    ["race", { ...whole, restarts: false }, "state-read-after-restart", false],
    ["kill", { ...inFlight, restarts: false }, "state-read", false],
  ])("%s, %j, lacks %s", ([fault, schedule, fact, missed, verdict = "inconclusive"]) => {
    expect(judged("set", fault, schedule)).toMatchObject({
      untested: { verdict, reason: FACTS[fact] },
      missed,
    });
  });

  test.for([
    ["race", whole],
    ["two-processes", whole],
    ["lost-reply", { applied: [1], retried: [1] }],
    ["kill", inFlight],
    ["kill", { ...inFlight, variant: "first-change", retried: [3] }],
    ["kill", { ...whole, variant: "after-reply" }],
  ])("%s, %j, passes, and with only its own word that it fired does not", ([fault, schedule]) => {
    expect(judged("set", fault, schedule)).toEqual({ violations: [] });

    const simulation = new Simulation(STORES.set);
    const history = simulation.write({ fault, variant: schedule.variant }, (trial) => {
      for (const _ of ALL.answers) {
        trial.call();
        trial.record({ kind: "fired", detail: "The fault landed." });
      }
      trial.settle("after");
      trial.readAfterRestart();
    });
    // A write can be too quick for a kill by timing.
    const verdict = schedule.variant === "first-change" ? "skipped" : "inconclusive";
    expect(simulation.judge(history)).toMatchObject({ violations: [], untested: { verdict } });
  });
});

describe.for(["crash", "hang"])("a %s answers a fault only once that has acted", (check) => {
  const session = 1;
  const ACTS = {
    "corrupt-store": (trial) => trial.record({ kind: "damage", name: "state.json", sizes: [9, 0], held: [], left: [] }),
    oversized: (trial) => trial.call(Object.assign(trial.nextCall(), { mutation: { kind: "oversized", detail: "" } })),
    "unanswered-request": (trial) =>
      trial.record({ kind: "received", session, message: { jsonrpc: "2.0", id: "r", method: "roots/list" } }),
  };
  const failing = (fault, before) => {
    const simulation = new Simulation(STORES.set);
    const history = simulation.write({ fault }, (trial) => {
      before(trial);
      const call = trial.nextCall();
      trial.send(call);
      if (check === "crash") trial.record({ kind: "exit", session, code: 1, signal: null });
      const why = check === "crash" ? "closed" : "timeout";
      trial.record({ kind: "silence", session, id: call.attempts[0].id, method: "tools/call", why, ms: 1000 });
    });
    const judgement = simulation.judge({ ...history, ended: { verdict: "inconclusive", reason: "No answer." } });
    return [violationsIn(judgement).filter((one) => one.endsWith(check)), judgement.untested?.verdict];
  };

  test.for(Object.entries(ACTS))("%s", ([fault, act]) => {
    expect(failing(fault, (trial) => trial.call())).toEqual([[`error ${check}`], "inconclusive"]);
    expect(failing(fault, act)).toEqual([[`warning ${check}`], undefined]);
  });

  test("any other, which has not before the first reading", () => {
    const unread = ({ history }) => history.events.pop();
    expect(failing("growth", unread)).toEqual([[`error ${check}`], "inconclusive"]);
    expect(failing("growth", () => {})).toEqual([[`error ${check}`], undefined]);
  });
});
