import { describe, test as pure } from "vitest";
import { learn } from "../dist/src/engine/oracle/baseline.js";
import { desk, OPEN, SEARCH } from "./support/desk.js";
import { Simulation, showing, violationsIn } from "./support/histories.js";
import { found, planOf } from "./support/plans.js";
import { test } from "./support/project.js";

describe.concurrent("a real server's crossed reply is found", () => {
  test.for([
    ["another's query, from a read-only tool", { REPLY: "prose", BUG: "last-text" }, SEARCH, /the token of call/],
    ["another's id, by the files", { REPLY: "prose", IDS: "random", BUG: "last-id" }, { call: OPEN.call }, /the id of/],
  ])("%s", async ([, env, scenario, observed], { project, expect }) => {
    const result = await project.run(planOf(desk(env), ["race"], scenario));
    expect(found(result)).toEqual(["error crossed-reply race"]);
    expect(result.findings.find(({ level }) => level === "error").observed).toMatch(observed);
  });
});

const numbered = (calls) => calls.map(({ token }, index) => ({ id: index + 1, text: token }));
const STORES = {
  list: showing(numbered),
  lines: showing((calls) =>
    numbered(calls)
      .map(({ id, text }) => `TASK-${id} ${text}\n`)
      .join(""),
  ),
  map: showing((calls) => Object.fromEntries(numbered(calls).map(({ id, text }) => [`k${id}`, { text }]))),
  balance: showing((calls) => calls.map(({ token }, index) => ({ text: token, balance: 5 * index + 5 }))),
  register: showing((calls) => ({ text: calls.at(-1)?.token })),
};

/**
 * Judges a race of three calls. `reply(told, stored, own)` words each answer from the record that the caller is told of,
 * all that are stored by then, and its own. In the race, `told` and `stored` give those for each call, by their numbers.
 */
function raced(store, reply, told, stored = [3, 3, 3]) {
  const simulation = new Simulation(STORES[store]);
  const answer = (history, toldOf, storedBy) => {
    const records = numbered(history.calls);
    for (const { n, attempts } of history.calls) {
      const value = reply(records[toldOf(n) - 1], records.slice(0, storedBy(n)), records[n - 1]);
      const text = typeof value === "string" ? value : JSON.stringify(value);
      for (const attempt of attempts) attempt.reply.result = { content: [{ type: "text", text }] };
    }
    return history;
  };
  for (const control of Object.values(simulation.controls)) answer(control, Number, Number);
  const race = simulation.under("race", { answers: ["ok", "ok", "ok"], applied: [1, 2, 3] });
  simulation.baseline = learn(simulation.controls, { isolated: true });
  const judged = simulation.judge(
    answer(
      race,
      (n) => told[n - 1],
      (n) => stored[n - 1],
    ),
  );
  return violationsIn(judged)
    .filter((one) => one.endsWith("crossed-reply"))
    .map((one) => one.split(" ")[0]);
}

const [OWN, LAST, SWAPPED] = [
  [1, 2, 3],
  [3, 3, 3],
  [2, 1, 3],
];
const texts = (records) => records.map(({ text }) => text);

describe("what a reply may say of other calls", () => {
  pure.for([
    ["its token", "list", ({ text }) => `Saved ${text}.`, LAST, ["error"]],
    ["its token in capitals", "list", ({ text }) => `SAVED ${text.toUpperCase()}`, SWAPPED, ["error"]],
    ["its id", "list", ({ id }) => ({ id }), LAST, ["error"]],
    ["its id beside the right token", "list", ({ id }, _, { text }) => ({ note: { id, text } }), LAST, ["error"]],
    ["its id beside a right total", "list", ({ id }, _, own) => ({ id, total: own.id }), LAST, ["error"]],
    ["its id, labelled in prose", "list", ({ id }) => `Saved (ID: ${id})`, LAST, ["error"]],
    ["its id, which begins a line of the state", "lines", ({ id }) => `Made TASK-${id}.`, LAST, ["error"]],
    ["its id, which is a key in the state", "map", ({ id }) => ({ key: `k${id}` }), LAST, ["error"]],
    ["a bare number that may be a count", "list", ({ id }) => `Saved note ${id}.`, LAST, ["warning"]],
    ["a register's value", "register", ({ text }) => `It is now ${text}.`, LAST, ["warning"]],
    ["a register's value that no order explains", "register", ({ text }) => `It is now ${text}.`, SWAPPED, ["error"]],
  ])("%s", ([, store, reply, told, levels], { expect }) => {
    expect(raced(store, reply, told)).toEqual(levels);
    expect(raced(store, reply, OWN)).toEqual([]);
  });

  pure("another's token is crossed beside a list that does not have it yet", ({ expect }) => {
    expect(raced("list", ({ text }, all) => ({ saved: text, all: texts(all) }), LAST, OWN)).toEqual(["error"]);
  });

  pure.for([
    ["all records, the newest first", (_, all) => all.toReversed()],
    ["the newest two", (_, all) => `Recent: ${texts(all).slice(-2).join(", ")}`],
    ["the first record, as a get-or-create does", (_, [first]) => first],
    ["its own record, a total and the newest", (own, all) => ({ ...own, total: all.length, newest: all.at(-1).text })],
    ["its own id and a total", ({ id }, all) => `Saved note ${id}. You have ${all.length}.`],
    ["the newest, and all", (_, all) => ({ newest: all.at(-1).text, all: texts(all) })],
    [
      "the newest, and the older",
      (_, all) => `Newest: ${all.at(-1).text}\nOlder: ${texts(all).slice(0, -1).join(" ")}`,
    ],
    [
      "the call that it gives way to",
      (own, all) => (own === all.at(-1) ? `Saved ${own.text}` : `Busy with ${all.at(-1).text}`),
    ],
    ["a running total", (_, all) => ({ balance: 5 * all.length }), "balance"],
  ])("it may show %s", ([, reply, store = "list"], { expect }) => expect(raced(store, reply, OWN)).toEqual([]));
});
