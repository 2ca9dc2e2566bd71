import { describe, expect as expectNow } from "vitest";
import { FAULT_NAMES } from "../dist/src/engine/model/plan.js";
import { Store } from "../dist/store/store.js";
import { ADD, entries, fixture, found, IN_MEMORY, notes, peer, planOf } from "./support/plans.js";
import { alive, test } from "./support/project.js";
import { API_FAULTS, planWith, wrapper } from "./support/wrapper.js";

const adds = (log) => log.filter(({ line }) => line?.includes('"name":"add_note"'));
const saw = (log, text) => log.some(({ line }) => line?.includes(text));
const byProcess = (log) =>
  [...new Set(log.map(({ pid }) => pid))].map((pid) => log.filter((entry) => entry.pid === pid));
const textsOf = (log) => adds(log).map(({ line }) => /"text":"(\w+)/.exec(line)?.[1]);
const retried = (log) =>
  byProcess(log).some((own) => saw(own, "notifications/cancelled") && new Set(textsOf(own)).size < adds(own).length);
const beginsWithFourth = (log) => byProcess(log).some((own) => textsOf(own)[0]?.endsWith("c004"));

/** For each fault, how the server's own log shows that it arrived. No control does any of this. */
const REACHED = {
  "lost-reply": retried,
  stall: (log) =>
    retried(log) && log.some(({ signal }) => signal === "SIGCONT") && log.some(({ lines }) => lines === 3),
  cancel: (log) =>
    byProcess(log).some((own) => own.filter(({ line }) => line?.includes("notifications/cancelled")).length === 2),
  race: (log) => log.some(({ lines }) => lines === 8),
  "two-processes": (log) => byProcess(log).filter((own) => adds(own).length === 4).length >= 2,
  kill: (log) => byProcess(log).filter((own) => !own.some(({ stdin, signal }) => stdin || signal)).length >= 3,
  "disk-full": (log) => byProcess(log).some((own) => adds(own).length === 2 && !own.some(({ stdin }) => stdin)),
  "stdin-close": (log) => byProcess(log).some((own) => !saw(own, "tools/call") && own.some(({ stdin }) => stdin)),
  "pipes-close": (log) => log.some(({ stdout }) => stdout === "EPIPE"),
  signal: (log) => ["SIGTERM", "SIGINT"].every((name) => log.some(({ signal }) => signal === name)),
  garbage: (log) => ["this is not JSON", "shakedown/unknown", "987654"].every((text) => saw(log, text)),
  "split-bytes": (log) =>
    log.some(({ partial }) => partial) && log.some(({ lines }) => lines === 3) && saw(log, "é漢🙂"),
  "slow-reader": (log) =>
    byProcess(log).some((own) => own.filter(({ line }) => line?.includes("tools/list")).length > 4),
  "unanswered-request": (log) => saw(log, '"roots":{}') && !saw(log, '"id":"roots"'),
  "bad-arguments": (log) => log.filter(({ failed }) => failed === "text must be a string").length === 2,
  "awkward-text": (log) => saw(log, "$$100 $&"),
  // Three calls make the store, so only a process that meets it damaged, or as another version left it, begins with the fourth.
  "corrupt-store": beginsWithFourth,
  upgrade: beginsWithFourth,
  growth: (log) => adds(log).length > 260 && saw(log, "漢🙂"),
  oversized: (log) => log.some(({ size }) => size > 11 * 1024 * 1024),
  soak: (log) => adds(log).length > 100 && log.some(({ size }) => size > 128 * 1024),
  "stream-cut": (log) => log.some(({ cut }) => cut === "POST"),
  // Two processes for the control, which restarts; one for the terminated session; two for the restarted one.
  "session-expiry": (log) => byProcess(log).length === 5,
  "bad-headers": (log) => log.some(({ origin }) => origin),
  // Each process of a control has one session, and so has one to end.
  "two-sessions": (log) => byProcess(log).some((own) => own.filter(({ http }) => http === "DELETE").length > 1),
  "upstream-error": (log) => [500, 503, 404, 401, "none"].every((status) => log.some(({ api }) => api === status)),
  "upstream-lost-reply": (log) => [504, "none"].every((status) => log.some(({ api }) => api === status)),
  "upstream-rate-limit": (log) => ["1", "120"].every((wait) => log.some(({ retryAfter }) => retryAfter === wait)),
  "upstream-hang": (log) =>
    [true, false].every((by) => log.some(({ api, cancelled }) => api === "none" && cancelled === by)),
  "upstream-garbage": (log) => [/^<html/, /^\{[^}]*$/, /^$/].every((body) => log.some(({ text }) => body.test(text))),
};
function fired(project, trial) {
  const store = new Store(project.path(".shakedown/evidence.db"));
  const events = store.events.page(trial, 0, 1, ["fired"]);
  store.close();
  return events.length > 0;
}

const HTTP = ["stream-cut", "session-expiry", "bad-headers", "two-sessions"];
const STORE = { oversized: "memory", soak: "last-wins", "stream-cut": "slow" };

test("every fault is in the table", () => expectNow(Object.keys(REACHED)).toEqual(FAULT_NAMES));

describe.concurrent("a fault reaches a sound server, which passes, and leaves nothing behind", () => {
  test.for(FAULT_NAMES)("%s", async (fault, { project, expect }) => {
    const env = { LOG: project.path("log"), ASKS: "1", STORE: STORE[fault] ?? "atomic" };
    // A server that is not scheduled between the pieces reads them as one.
    const limits = fault === "split-bytes" ? { repeat: 4 } : {};
    const scenario = env.STORE === "memory" ? IN_MEMORY : ADD;
    const onStdio = { ...notes(env), previous: fault === "upgrade" ? {} : undefined };
    project.waits = { retryMs: 100 };
    const wrapping = planWith(wrapper("one-attempt", { LOG: env.LOG, TIMEOUT_MS: 2500 }), [fault]);
    const result = await project.run(
      API_FAULTS.includes(fault)
        ? wrapping
        : planOf(HTTP.includes(fault) ? peer("1", "http", env) : onStdio, [fault], scenario, { limits }),
    );
    expect(found(result)).toEqual([]);
    expect(result).toMatchObject({ verdict: "pass", trials: { inconclusive: 0 } });
    // A trial that missed is skipped and aimed again, so it is each case that must have passed.
    const trials = (await project.items(result.run, "trials")).filter((one) => one.fault === fault);
    const passed = trials.filter(({ verdict }) => verdict === "pass");
    // On a busy machine a control seems long, and has a middle that this quick call then lacks.
    const cases = (list) => new Set(list.map(({ variant }) => variant).filter((variant) => variant !== "midway"));
    expect(cases(passed)).toEqual(cases(trials));

    const log = entries(project.read("log"));
    expect(REACHED[fault](log)).toBe(true);
    expect(fired(project, passed[0].id)).toBe(true);
    expect(alive(log.map(({ pid }) => pid))).toEqual([]);
    expect(project.leftovers()).toEqual([]);
  });
});

test("no fault passes where it could not fire", async ({ project, expect }) => {
  const result = await project.run(planOf(notes({ BUG: "crash-on-call" }), FAULT_NAMES));
  const passed = (await project.items(result.run, "trials")).filter(({ verdict }) => verdict === "pass");
  expect(passed.map(({ fault, variant }) => [fault, variant])).toEqual([
    ["stdin-close", "idle"],
    ["garbage", undefined],
  ]);
});

test("a cancel lands on a quick call that was slow in the control", async ({ project, expect }) => {
  const result = await project.run(planOf(notes({ STORE: "slow-once", COUNTER: project.path("count") }), ["cancel"]));
  expect([result.verdict, result.reason, found(result)]).toEqual(["pass", undefined, []]);
});

test("split-bytes answers a request of the target's only once its own frames are whole", async ({
  project,
  expect,
}) => {
  const target = { command: process.execPath, args: [fixture("interrupts.mjs")] };
  const scenarios = [{ call: { tool: "echo", arguments: { text: "{{token}}" } } }];
  const result = await project.run({ target, scenarios, faults: ["split-bytes"] });
  expect(result).toMatchObject({ verdict: "pass", findings: [] });
  const { id } = (await project.items(result.run, "trials")).find(({ fault }) => fault);
  expect(JSON.stringify(await project.items(id, "frames"))).toContain("ping-1");
});
