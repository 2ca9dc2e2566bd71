import { describe } from "vitest";
import { found } from "../support/plans.js";
import { NO_LATE_WRITES, test } from "../support/project.js";
import { BY_FILES, BY_TOKEN, BY_TOTAL, expectOf, FORMATS, SHELVE, shelf, titled, twinsIn } from "../support/shelf.js";

const [WARNING, ERROR] = ["warning lost-write", "error lost-write"];

const IN_TURN = {
  ...SHELVE,
  setup: [SHELVE.call],
  call: { tool: "add", arguments: { ...SHELVE.call.arguments, kind: "{{setup.n.token}}" } },
};

const LOGGED_IN = { ...SHELVE, setup: [{ tool: "login" }] };

const OTHERS = [
  ["corrupt-store", { DAMAGED: "refuse", FORMAT: "sqlite" }],
  ["corrupt-store", { DAMAGED: "refuse-late" }],
  ["corrupt-store", { DAMAGED: "error", FORMAT: "files" }],
  ["corrupt-store", { DAMAGED: "salvage", FORMAT: "lines" }],
  ["corrupt-store", { DAMAGED: "salvage", FORMAT: "files" }, undefined, BY_FILES],
  ["corrupt-store", { DAMAGED: "aside" }, undefined, BY_FILES],
  ["corrupt-store", { DAMAGED: "empty" }, WARNING, BY_FILES],
  ["corrupt-store", { DAMAGED: "empty" }, WARNING, BY_TOKEN],
  ["corrupt-store", { DAMAGED: "empty" }, WARNING, BY_TOTAL],
  ["corrupt-store", { DAMAGED: "aside" }, undefined, BY_TOTAL],
  // Each call replaces the one before, so the write would have overwritten a sound store too.
  ["corrupt-store", { DAMAGED: "empty", KEEP: "1" }],
  ["corrupt-store", { DAMAGED: "glue", FORMAT: "lines" }, WARNING, SHELVE, /cannot be read back/],
  ["corrupt-store", { DAMAGED: "crash" }, "warning crash"],
  ["corrupt-store", { LOGIN: "1", DAMAGED: "refuse-late" }, undefined, LOGGED_IN],
  ["corrupt-store", { LOGIN: "1", DAMAGED: "glue", FORMAT: "lines" }, WARNING, LOGGED_IN, /cannot be read back/],

  ["upgrade", { OLD: "ignores" }, ERROR],
  ["upgrade", { OLD: "ignores" }, ERROR, BY_TOKEN],
  ["upgrade", { OLD: "drops-amount" }, ERROR, SHELVE, /shows "7" 0 times/],
  ["upgrade", { OLD: "drops-first" }, ERROR, BY_FILES],
  ["upgrade", { OLD: "drops-incomplete" }, WARNING, SHELVE, /kind is missing/],
  ["upgrade", { OLD: "fails" }, "error damaged-state", SHELVE, /Reading it fails/],
  ["upgrade", { OLD: "refuses" }, "error damaged-state", SHELVE, /does not start/],
  ["upgrade", {}, undefined, BY_FILES],
  ["upgrade", {}, undefined, BY_TOKEN],
  ["upgrade", { OLD: "drops-amount" }, ERROR, BY_TOTAL, /shows "21" 0 times/],
  ["upgrade", {}, undefined, BY_TOTAL],
  ["upgrade", { KEEP: "2" }],
  ["upgrade", { LOGIN: "1" }, undefined, LOGGED_IN],

  ["growth", {}, undefined, BY_FILES],
  ["growth", { PAGE: "100" }, undefined, BY_TOKEN],
  ["growth", { PAGE: "20", SAYS: "cursor" }],
  ["growth", { PAGE: "20", STYLE: "text" }, WARNING],
  ["growth", { CUT: "4000" }, WARNING, SHELVE, /does not say so/],
  ["growth", { QUOTA: "40", LONGEST: "3000" }],
  ["growth", { LONGEST: "20" }],
  ["growth", { KEEP: "100" }, WARNING, SHELVE, /dropped with no word/],
  ["growth", { KEEP: "100" }, undefined, { ...SHELVE, expect: { model: "bounded" } }],
  ["growth", { KEEP: "1", CHUNKS: "1" }, "error garbled-text"],
  // Each call may replace an earlier one, as it would with a key in place of the kind.
  ["growth", { KEEP: "100" }, undefined, IN_TURN],
  ["growth", { WRAP: "255" }, ERROR],
];

describe.concurrent("a store's bug is found, and its twin passes", () => {
  test.for(titled([...FORMATS.slice(1).flatMap(twinsIn), ...OTHERS]))("%s", ([, row], { project, expect }) =>
    expectOf({ project, expect }, row),
  );
});

describe.concurrent("nothing is claimed of what was never stored", () => {
  test("a store that the previous version cannot read itself", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const target = { ...shelf({ DAMAGED: "error" }), previous: { env: { VERSION: "1", GARBLES: "1" } } };
    const result = await project.run({ target, scenarios: [SHELVE], faults: ["upgrade"] });
    expect([result.verdict, found(result)]).toEqual(["inconclusive", []]);
    expect(result.reason).toMatch(/target\.previous shows nothing/);
  });

  test.for([
    [{ DROPS: "100" }, "skipped"],
    [{}, "pass"],
  ])("a long text that the observer repeats when asked for it: %j", async ([env, verdict], { project, expect }) => {
    const { run } = await project.run({
      target: shelf({ QUOTA: "12", ...env }),
      scenarios: [BY_TOKEN],
      faults: ["growth"],
    });
    expect((await project.items(run, "trials")).find(({ variant }) => variant === "large text").verdict).toBe(verdict);
  });
});
