// States with no token to follow, or whose numbers and records are easy to misread. Each is judged sound and broken.
import { describe, expect, test } from "vitest";
import { sha256 } from "../dist/src/engine/base/json.js";
import { Simulation, showing, verdictOf, violationsIn } from "./support/histories.js";

const sum = (calls) => calls.reduce((total, { amount }) => total + amount, 0);
const fixed = (amount) => ({ arguments: { amount } });
const KEYED = { arguments: { key: "{{token}}", amount: 175 }, annotations: { idempotentHint: true } };

const STORES = {
  counter: showing((calls) => ({ count: calls.length }), { arguments: {} }),
  transfer: showing((calls) => ({ alice: 1000 - sum(calls), bob: 50 + sum(calls) }), fixed(10)),
  "balance as large as a clock": showing((calls) => ({ balance: 2e9 + sum(calls) }), KEYED),
  "hours and minutes": showing((calls) => `Worked: ${Math.floor(sum(calls) / 60)}h ${sum(calls) % 60}m`, fixed(25)),
  "rounded points": showing(
    (calls) => ({
      receipts: [...new Set(calls.map(({ token }) => token))],
      points: calls.reduce((points, { amount }) => points + Math.floor(amount / 50), 0),
    }),
    KEYED,
  ),
  tickets: showing((calls) =>
    calls.map(({ token, id, swapped }, index) => ({
      id: id ?? index + 1,
      title: `About ${token}`,
      body: `More on ${(swapped && calls.find((one) => one.swapped && one.token !== token)?.token) || token}`,
    })),
  ),
};

const ALL = { answers: ["ok", "ok", "ok"] };

describe("under a fault", () => {
  test.for([
    ["balance as large as a clock", "lost-reply", { applied: [1], retried: [1] }, "fail", "error duplicate-effect"],
    ["balance as large as a clock", "race", { ...ALL, applied: [1, 3] }, "fail", "error lost-write"],
    ["balance as large as a clock", "race", { ...ALL, applied: [1, 3, 2] }, "pass"],
    ["hours and minutes", "race", { ...ALL, applied: [2] }, "fail", "error lost-write"],
    ["hours and minutes", "race", { ...ALL, applied: [2, 1, 3] }, "pass"],
    ["rounded points", "lost-reply", { applied: [1], retried: [1] }, "fail", "error duplicate-effect"],
    ["rounded points", "race", { ...ALL, applied: [2, 1, 3] }, "pass"],
    ["tickets", "race", { ...ALL, applied: [2, 1, 3] }, "pass"],
    ["tickets", "race", { ...ALL, applied: [1, { n: 2, swapped: true }, { n: 3, swapped: true }] }, "fail"],
    ["tickets", "race", { ...ALL, applied: [1, { n: 2, id: 1 }, 3] }, "inconclusive"],
  ])("%s under %s, %j: %s", ([store, fault, schedule, verdict, violation]) => {
    const simulation = new Simulation(STORES[store]);
    const judgement = simulation.judge(simulation.under(fault, schedule));
    expect(verdictOf(judgement)).toBe(verdict);
    if (violation) expect(violationsIn(judgement)).toEqual([violation]);
  });

  test.for(["counter", "transfer"])("a %s that took unanswered calls and a retry was only repeated", (store) => {
    const simulation = new Simulation(STORES[store]);
    const schedule = { variant: "after-request", answers: ["ok", "none", "none"], applied: [1, 2, 3], retried: [3] };
    expect(violationsIn(simulation.judge(simulation.under("kill", schedule)))).toEqual(["warning duplicate-effect"]);
  });
});

test("the stray file of a killed call is not taken for the repeat of an earlier one", () => {
  const simulation = new Simulation({
    ...KEYED,
    byFiles: true,
    open() {
      const [files, index] = [{}, new Set()];
      return {
        apply({ token }, { unlisted }) {
          files[`${sha256(token).slice(0, 16)}.json`] = JSON.stringify({ token, amount: 175 });
          if (!unlisted) index.add(token);
        },
        files: () => ({ ...files, "index.json": JSON.stringify([...index]) }),
      };
    },
  });
  const history = simulation.write({ fault: "kill", variant: "after-request" }, (trial) => {
    const [retried, killed] = [trial.nextCall(), trial.nextCall()];
    trial.call(retried);
    trial.call(retried);
    trial.send(killed);
    trial.apply([{ n: 2, unlisted: true }]);
    trial.kill("after-request");
    trial.readAfterRestart();
  });
  expect(violationsIn(simulation.judge(history))).toEqual(["warning damaged-state"]);
});

describe("with no fault", () => {
  const violationsOf = (show) => [...new Set(new Simulation(showing(show)).judgeControls().flatMap(violationsIn))];

  test.for([
    ["three copies of a record", (calls) => calls.flatMap(({ token }) => [{ token }, { token }, { token }])],
    [
      "two copies with an id each",
      (calls) => calls.flatMap(({ token }) => [1, 2].map(() => ({ id: crypto.randomUUID(), token }))),
    ],
  ])("%s are a duplicate", ([, show]) => {
    expect(violationsOf(show)).toEqual(["error duplicate-effect"]);
  });

  test("two records of one call that say different things are none", () => {
    const legs = ({ token }) => ["debit", "credit"].map((side) => ({ token, side }));
    expect(violationsOf((calls) => calls.flatMap(legs))).toEqual([]);
  });

  test("a list that overwrites its last slot loses writes, and is no register", () => {
    const full = (calls) => (calls.length > 2 ? [calls[0], calls.at(-1)] : calls).map(({ token }) => ({ token }));
    expect(violationsOf(full)).toEqual(["error lost-write"]);
  });

  test.for(Object.keys(STORES))("the controls of %s pass", (store) => {
    expect(new Simulation(STORES[store]).judgeControls().flatMap(violationsIn)).toEqual([]);
  });
});
