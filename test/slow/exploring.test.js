// What `check` learns of tools that a guess from the schema does not get to work.
import { join } from "node:path";
import { describe } from "vitest";
import { textFitting } from "../../dist/src/engine/plan/draft/pattern.js";
import { check } from "../support/check.js";
import { fixture } from "../support/plans.js";
import { ROOT, test } from "../support/project.js";

const depot = (fault, only, ...env) => [
  ...["--fault", fault, ...[`ONLY=${only}|get_all`, ...env].flatMap((one) => ["--env", one])],
  ...["--", process.execPath, fixture("depot.mjs")],
];
const scenariosOf = ({ plan }) => Object.fromEntries(plan.scenarios.map((one) => [one.name, one]));
const errorsOn = ({ findings }) =>
  findings
    .flatMap((one) => [one, ...(one.also ?? [])])
    .filter(({ level }) => level === "error")
    .map(({ scenario }) => scenario);

describe.concurrent("exploring", () => {
  test("chains ids in prose, a deposit before a withdrawal, and two records for one call", async ({
    project,
    expect,
  }) => {
    const learnt = scenariosOf(await check(project, depot("none", "account|deposit|withdraw|introduce")));
    expect(learnt.open_account.observe.tool).toBe("get_all");
    expect(learnt.withdraw.setup).toMatchObject([
      { tool: "open_account" },
      { tool: "deposit", arguments: { account: "{{setup.0.result.id}}", cents: 1000 } },
    ]);
    expect(learnt.introduce.call.arguments).toEqual({ from: "{{setup.0.result.id}}", to: "{{setup.1.result.id}}" });
  });

  test("fits patterns, passes a number on, and takes each action of a tool apart", async ({ project, expect }) => {
    const learnt = scenariosOf(await check(project, depot("none", "book|annotate|todo")));
    expect(learnt.book.call.arguments).toMatchObject({ room: "{{token}}", day: "2030-01-02" });
    expect(learnt["book contested"].call.arguments.room).not.toContain("{{");
    expect(learnt.annotate.call.arguments.booking).toBe("{{setup.n.result.id}}");
    expect(learnt["todo add"].call).toEqual({ tool: "todo", arguments: { action: "add", text: "{{token}}" } });
    expect(learnt["todo list"].expect).toEqual({ succeeds: true });
  });

  test("gives each call an id of its own, where the tool takes one that nothing made", async ({ project, expect }) => {
    const server = ["--env", "ORDERS_FILE=orders.json", "--", process.execPath, join(ROOT, "demo/server.mjs")];
    const learnt = scenariosOf(await check(project, ["--fault", "none", ...server]));
    expect(learnt.place_order.call.arguments.orderId).toBe("{{token}}");
  });

  test("races calls on a stock that lasts, and for the last one", async ({ project, expect }) => {
    const result = await check(project, depot("race", "receive|ship", "BUG=1"));
    expect(errorsOn(result)).toEqual(expect.arrayContaining(["ship", "ship contested"]));
    expect(result.toolCount).toEqual({ tested: 3, of: 3 });
  });

  test("a kill in the sale of the last one is judged", async ({ project, expect }) => {
    const result = await check(project, depot("kill", "receive|ship"));
    expect([result.verdict, Object.keys(scenariosOf(result))]).toEqual([
      "pass",
      expect.arrayContaining(["ship contested"]),
    ]);
  });

  test.for(["^[A-Z]{3}-\\d{4}$", "^#[0-9a-f]{6}$", "^\\+\\d+$", "^(low|high)_x*$"])(
    "makes text for %s",
    (pattern, { expect }) => expect(textFitting(pattern)).toMatch(new RegExp(pattern)),
  );

  test("makes none for a pattern that would take for ever", ({ expect }) =>
    expect(textFitting("^((a{999}){999}){999}$")).toBeUndefined());
});
