// Judging, on histories that are written out: orders and timings that a real server cannot be made to show on demand.
import { describe, expect, test } from "vitest";
import { Tokens } from "../dist/src/engine/base/tokens.js";
import { learn } from "../dist/src/engine/oracle/baseline.js";
import { judge } from "../dist/src/engine/run/judge.js";

const tokens = new Tokens();
const scenario = {
  name: "s",
  files: {},
  setup: [],
  call: { tool: "t", arguments: {} },
  observe: { tool: "o" },
  expect: {},
};
const OK = { result: { content: [{ type: "text", text: "ok" }] } };
const REPLIES = { ok: OK, error: { error: { code: 1, message: "no" } }, none: undefined };

/** `show` renders the calls that have been applied, in that order. `script` sends calls and reads states. */
function historyOf(label, show, script) {
  const by = show.fromFile ? "files" : "query";
  const history = { label, scenario, dir: "/d", events: [], calls: [], serverInfo: { tools: [], capabilities: {} } };
  const token = tokens.forTrial();
  const add = (event) => history.events.push({ ...event, seq: history.events.length + 1, at: 0 });
  const callOf = (n) => history.calls.find((call) => call.n === n);
  const read = (label, applied, judged) => {
    const text = JSON.stringify(show(applied.map((n) => ({ n, token: token("call", n) }))));
    add({
      kind: "state",
      label,
      by,
      judged,
      after: history.events.length,
      parts: [{ name: "o", role: "data", text }],
    });
  };
  const send = (outcomes) => {
    const sent = Object.entries(outcomes).map(([key, outcome]) => {
      const n = Number(key);
      if (!callOf(n))
        history.calls.push({
          role: "call",
          n,
          token: token("call", n),
          text: token("call", n),
          arguments: {},
          expected: {},
          attempts: [],
        });
      const attempt = { seq: add({ kind: "fired" }) };
      callOf(n).attempts.push(attempt);
      return [attempt, REPLIES[outcome]];
    });
    for (const [attempt, reply] of sent) attempt.reply = reply && { ...reply, seq: add({ kind: "fired" }) };
  };
  read("before", []);
  script(send, read);
  return history;
}

function judged(show, fault, rounds, applied) {
  const inSeries = (control, order) =>
    historyOf({ control }, show, (send, read) => {
      for (const [index, n] of order.entries()) {
        send({ [n]: "ok" });
        read(control === "once" ? "after" : `step-${index + 1}`, order.slice(0, index + 1));
      }
    });
  const controls = {
    once: inSeries("once", [1]),
    twice: inSeries("twice", [1, 1]),
    series: inSeries("series", [1, 2, 3]),
    reversed: inSeries("reversed", [3, 2, 1]),
  };
  const history = historyOf({ fault }, show, (send, read) => {
    for (const round of rounds) send(round);
    read("after", applied, true);
  });
  const { violations, otherwise } = judge(history, learn(controls), controls);
  return violations[0]?.check.name ?? otherwise;
}

const noise = () => ({ id: Math.random().toString(36).slice(2), at: new Date().toISOString(), score: Math.random() });
const STORES = {
  list: (calls) => calls.map(({ token }) => ({ ...noise(), token })),
  last: (calls) => ({ ...noise(), token: calls.at(-1)?.token }),
  counter: (calls) => ({ ...noise(), count: calls.length }),
  sum: (calls) => `Total: ${calls.reduce((total, { n }) => total + n, 0)} at ${Date.now()}`,
  toggle: (calls) => ({ ...noise(), done: calls.length % 2 === 1 }),
  setting: (calls) => ({ ...noise(), volume: calls.at(-1)?.n ?? 0 }),
};
STORES.money = (calls) =>
  `bob: ${(700 + 200 * calls.length).toLocaleString("en-US", { style: "currency", currency: "USD" })}`;
// A 0 among the applied calls stands for a transfer of which only the debit was saved.
STORES.transfer = (calls) => ({ alice: 100 - 10 * calls.length, bob: 50 + 10 * calls.filter(({ n }) => n > 0).length });
STORES["transfer file"] = Object.assign((calls) => STORES.transfer(calls), { fromFile: true });
const ALL = [{ 1: "ok", 2: "ok", 3: "ok" }];
const KILLED = [{ 1: "ok" }, { 2: "ok" }, { 3: "none" }];
const RETRIED = [{ 1: "ok" }, { 1: "ok" }];

describe("a state is held against the controls", () => {
  test.for([
    ["list", "race", ALL, [3, 1, 2], "pass"],
    ["list", "race", ALL, [3, 1], "lost-write"],
    ["list", "race", ALL, [1, 2, 2, 3], "damaged-state"],
    ["list", "race", [{ 1: "ok", 2: "error", 3: "none" }], [1], "pass"],
    ["list", "race", [{ 1: "ok", 2: "error", 3: "none" }], [3, 1], "pass"],
    ["list", "race", [{ 1: "ok", 2: "error", 3: "none" }], [1, 2], "failed-but-applied"],
    ["list", "kill", KILLED, [1, 2], "pass"],
    ["list", "kill", KILLED, [2, 3], "lost-write"],
    ["last", "race", ALL, [3, 2, 1], "pass"],
    ["last", "race", ALL, [], "lost-write"],
    ["last", "kill", KILLED, [1, 2], "pass"],
    ["last", "kill", KILLED, [1], "lost-write"],
    ["counter", "race", ALL, [1, 2, 3], "pass"],
    ["counter", "race", ALL, [1, 2], "lost-write"],
    ["counter", "race", ALL, [1, 2, 3, 3], "inconclusive"],
    ["counter", "kill", KILLED, [1, 2, 3], "pass"],
    ["counter", "lost-reply", RETRIED, [1], "pass"],
    ["counter", "lost-reply", RETRIED, [1, 1], "duplicate-effect"],
    ["sum", "race", ALL, [2, 3, 1], "pass"],
    ["sum", "race", ALL, [3], "lost-write"],
    ["sum", "race", [{ 1: "ok", 2: "error", 3: "ok" }], [1, 3], "inconclusive"],
    ["money", "race", ALL, [1, 2, 3], "pass"],
    ["money", "race", ALL, [1], "lost-write"],
    ["transfer", "kill", KILLED, [1, 2, 0], "damaged-state"],
    ["transfer file", "kill", KILLED, [1, 2, 0], "damaged-state"],
    ["transfer file", "kill", KILLED, [1, 2], "pass"],
    ["toggle", "lost-reply", RETRIED, [1, 1], "duplicate-effect"],
    ["setting", "race", ALL, [3, 1, 2], "pass"],
    ["setting", "lost-reply", RETRIED, [1, 1], "pass"],
  ])("%s under %s, answered %j, with %j applied: %s", ([store, fault, rounds, applied, verdict]) => {
    expect(judged(STORES[store], fault, rounds, applied)).toBe(verdict);
  });
});
