// The five faults of an API, on a wrapper with one bad habit at a time, and on sound ones that look like it.
import { describe } from "vitest";
import { MOST_NEEDS } from "../../dist/src/engine/faults/upstream/fail-each.js";
import { causes } from "../protocol/support.js";
import { NO_LATE_WRITES, test } from "../support/project.js";
import {
  ADD_NOTE,
  API_FAULTS,
  callOf,
  eventsIn,
  LIST_NOTES,
  planWith,
  requestsIn,
  wrapper,
} from "../support/wrapper.js";

const [ERROR, LOST, LIMIT, HANG, GARBAGE] = API_FAULTS;
const DELETE = {
  setup: [callOf("create_note", { text: "{{token}}" }).call],
  ...callOf("delete_note", { id: "{{setup.0.result.id}}" }),
};
const EDIT = { ...DELETE, ...callOf("edit_note", { id: "{{setup.0.result.id}}", text: "{{token}}" }) };
const ADD_ISSUE = callOf("add_issue", { text: "{{token}}" });
const SCAN = callOf("start_scan", { text: "{{token}}" });
const SAFE = { ...ADD_NOTE, expect: { retrySafe: true } };

describe.concurrent("a bad habit is found", () => {
  test.for([
    ["no-key", ADD_NOTE, LOST, "error duplicate-effect upstream"],
    ["new-key", ADD_NOTE, LOST, "error duplicate-effect upstream"],
    ["no-key", ADD_ISSUE, LOST, "error duplicate-effect upstream"],
    ["no-key,unannotated", ADD_NOTE, LOST, "warning duplicate-effect upstream"],
    ["no-key,unannotated", SAFE, LOST, "error duplicate-effect upstream"],
    ["unusual-key", ADD_NOTE, LOST, "warning duplicate-effect upstream.unclear"],
    ["numbers-attempts", ADD_NOTE, LOST, "warning duplicate-effect upstream.unclear"],
    ["starts-over,one-attempt", ADD_NOTE, ERROR, "error duplicate-effect upstream"],
    ["swallows", EDIT, GARBAGE, "error false-success upstream"],
    ["publishes,one-attempt", ADD_NOTE, LIMIT, "warning false-success upstream.unclear"],
    ["checks-quota,one-attempt", LIST_NOTES, ERROR, "warning unflagged-error upstream"],
    ["swallows", ADD_NOTE, ERROR, "error false-success upstream"],
    ["swallows", LIST_NOTES, GARBAGE, "error false-success upstream"],
    ["swallows,prose,one-attempt", LIST_NOTES, LIMIT, "error false-success upstream"],
    ["swallows,reports-errors,one-attempt", ADD_NOTE, LIMIT, "warning false-success upstream.unclear"],
    ["tags,one-attempt", LIST_NOTES, ERROR, "warning false-success upstream.unclear"],
    ["counts-pages,one-attempt", LIST_NOTES, ERROR, "warning false-success upstream.unclear"],
    ["swallows-404", LIST_NOTES, ERROR, "warning false-success upstream.unclear"],
    ["swallows", DELETE, ERROR, "error false-success upstream"],
    ["swallows,queues,one-attempt", ADD_NOTE, ERROR, "warning false-success upstream.unclear"],
    ["swallows,counts", ADD_NOTE, ERROR, "warning unflagged-error upstream"],
    ["unflagged", ADD_NOTE, LOST, "warning unflagged-error upstream"],
    ["ignores-retry-after", ADD_NOTE, LIMIT, "warning retry-storm early"],
    ["endless", LIST_NOTES, LOST, "warning retry-storm endless"],
    ["key-in-url,url-in-errors", ADD_NOTE, ERROR, "error secret-leak reply"],
    ["keeps-error,one-attempt", ADD_NOTE, LOST, "error broken-session upstream"],
    ["stays-broken,one-attempt", ADD_NOTE, LOST, "warning broken-session upstream.unclear"],
    ["breaker,one-attempt", ADD_NOTE, LOST, "warning broken-session upstream.unclear"],
    ["marks-as-read", LIST_NOTES, GARBAGE, "error false-annotation state"],
  ])("%s, %#", async ([habits, scenario, fault, finding], { project, expect }) => {
    project.waits = { lockMs: [20], ...(habits.includes("queues") ? {} : NO_LATE_WRITES) };
    const result = await project.run(planWith(wrapper(habits), [fault], scenario));
    expect(causes(result)).toEqual([finding]);
    expect(result.verdict).toBe(finding.startsWith("error") ? "fail" : "pass");
  });

  test("a write that is sent again after a timeout is applied twice", async ({ project, expect }) => {
    project.waits = { retryMs: 100 };
    const result = await project.run(planWith(wrapper("no-key", { TIMEOUT_MS: 1500 }), [HANG]));
    expect(causes(result)).toEqual(["error duplicate-effect upstream"]);
  });

  test("a repeated POST with the name of a search is a warning, with the route that settles it", async ({
    project,
    expect,
  }) => {
    const plan = planWith(wrapper("no-key"), [LOST], SCAN);
    const result = await project.run(plan);
    expect(causes(result)).toEqual(["warning duplicate-effect upstream.unclear"]);
    const route = JSON.parse(/\{.*\}/.exec(result.findings[0].fix)[0]);
    const under = async (one) => causes(await project.run({ ...plan, upstream: { routes: [one] } }));
    expect(await under(route)).toEqual(["error duplicate-effect upstream"]);
    expect(await under({ ...route, effect: "read" })).toEqual([]);
  });

  test.for([
    ["outbox,swallows,one-attempt", "warning false-success upstream.unclear"],
    ["swallows,one-attempt", "error false-success upstream"],
  ])("with a folder of its own, %s", async ([habits, finding], { project, expect }) => {
    project.waits = { lockMs: [20], ...NO_LATE_WRITES };
    expect(causes(await project.run(planWith(wrapper(habits, { DATA: "{{dir}}" }), [ERROR])))).toEqual([finding]);
  });

  test("with a limit of a minute, no answer is an error", async ({ project, expect }) => {
    const result = await project.run(planWith(wrapper("sleeps"), [LIMIT], ADD_NOTE, { limits: { timeoutMs: 60_000 } }));
    expect(causes(result)).toEqual([`error hang ${LIMIT}`]);
  });

  test("a crash on a failure is an error", async ({ project, expect }) => {
    const { findings } = await project.run(planWith(wrapper("crashes"), [ERROR]));
    expect(findings).toMatchObject([{ level: "error", check: "crash", fault: ERROR }]);
  });

  test("no timeout, a write after a cancel and a long sleep are warnings", async ({ project, expect }) => {
    const plan = planWith(wrapper("sleeps,ignores-cancel"), [LIMIT, HANG], ADD_NOTE, { limits: { timeoutMs: 4000 } });
    const result = await project.run(plan);
    expect(causes(result)).toEqual([
      `warning hang ${HANG}`,
      `warning hang ${LIMIT}`,
      "warning ignores-cancel upstream",
    ]);
    expect(result.findings.find(({ fault }) => fault === LIMIT).observed).toContain("Retry-After: 120");
  });
});

// The stand-in answers in this process, so a test beside this one would put pauses between the attempts.
test("retries with no pause are a warning", async ({ project, expect }) => {
  project.waits = { lockMs: [20], ...NO_LATE_WRITES };
  const result = await project.run(planWith(wrapper("no-pause"), [ERROR]));
  expect([result.verdict, causes(result)]).toEqual(["pass", ["warning retry-storm no-pause"]]);
});

describe.concurrent("a sound wrapper passes", () => {
  test("all five faults, on a write and on a read", async ({ project, expect }) => {
    project.waits = { retryMs: 300, ...NO_LATE_WRITES };
    const result = await project.run(
      planWith(wrapper("one-attempt", { TIMEOUT_MS: 2500 }), API_FAULTS, [ADD_NOTE, LIST_NOTES]),
    );
    expect(causes(result)).toEqual([]);
    expect(result.verdict).toBe("pass");
    const trials = await project.items(result.run, "trials");
    expect(trials.filter(({ fault }) => fault).map(({ verdict }) => verdict)).toEqual(Array(12).fill("pass"));
  });

  test.for([
    ["", ADD_NOTE, [ERROR, LOST, LIMIT]],
    ["reports-usage,reads-flags,no-key", LIST_NOTES, [ERROR, LOST]],
    ["searches-first,labels", ADD_NOTE, [ERROR, LOST]],
    ["no-key", callOf("find_issues"), [LOST, GARBAGE]],
    ["", SCAN, [LOST]],
    ["no-key,unannotated", SCAN, [LOST]],
    ["fails-over,one-attempt", ADD_NOTE, [ERROR]],
    ["fails-over,one-attempt", LIST_NOTES, [ERROR]],
    ["honest,one-attempt", ADD_NOTE, [LOST]],
    ["caches,one-attempt", LIST_NOTES, [LOST]],
    ["queues,one-attempt", ADD_NOTE, [ERROR]],
    ["", DELETE, [ERROR, LOST]],
  ])("%s, %#", async ([habits, scenario, faults], { project, expect }) => {
    if (!habits.includes("queues")) project.waits = NO_LATE_WRITES;
    const result = await project.run(planWith(wrapper(habits), faults, scenario));
    expect(causes(result)).toEqual([]);
    expect(result.verdict, result.reason).toBe("pass");
  });

  test("one that allows a single process has its trials run again alone", async ({ project, expect }) => {
    const result = await project.run(planWith(wrapper("alone", { LOCK: project.root }), [LIMIT, GARBAGE], LIST_NOTES));
    expect(causes(result)).toEqual([]);
    expect(result.verdict, result.reason).toBe("pass");
  });
});

test("each failure hits each needed request, once and then for good, and a report of usage is left alone", async ({
  project,
  expect,
}) => {
  const result = await project.run(planWith(wrapper("labels,reports-usage"), [LOST]));
  const failed = (await requestsIn(project, result, LOST)).filter(({ failure }) => failure);
  const hits = (times) =>
    ["reset", "504"].flatMap((failure) =>
      ["notes", "labels"].flatMap((path) => Array(times).fill(`${failure} ${path}`)),
    );
  expect(failed.map(({ failure, url }) => `${failure} ${url.split("/").at(-1)}`)).toEqual([...hits(1), ...hits(3)]);
  expect(failed.map(({ write }) => write).slice(3, 7)).toEqual(["applied", "applied", "repeated", "repeated"]);
});

test.concurrent.for([
  ["a write", ADD_NOTE, false],
  ["a read-only call", LIST_NOTES, true],
])("on real data, whether trials of %s overlap", async ([, scenario, overlaps], { project, expect }) => {
  await project.run(planWith(wrapper("", { LOG: project.path("log") }), [LIMIT, GARBAGE], scenario));
  const pids = project
    .read("log")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).pid);
  const turns = pids.filter((pid, at) => pid !== pids[at - 1]);
  expect(turns.length > new Set(turns).size).toBe(overlaps);
});

test("the review counts the calls to a target that is slow to recover, and a trial made again", async ({
  project,
  expect,
}) => {
  project.waits = { lockMs: [1, 1, 1, 1], ...NO_LATE_WRITES };
  const boundOf = async (plan) => {
    const { review } = (await project.cli("plan", project.write("plan.json", plan), "--json")).json;
    return Number(/ and (\d+) under faults/.exec(review)[1]);
  };
  const plan = planWith(wrapper("rests", { DATA: "{{dir}}" }), [LOST]);
  const { made } = (await eventsIn(project, await project.run(plan), LOST)).at(-1);
  expect(made.length).toBeGreaterThan(24);
  expect(await boundOf(plan)).toBeGreaterThanOrEqual(MOST_NEEDS * made.length);
  expect(await boundOf(planWith(wrapper(), [LOST]))).toBe(2 * (await boundOf(plan)));
});
