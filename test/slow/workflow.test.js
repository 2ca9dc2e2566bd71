// Whole investigations, through the MCP tools alone.
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { commit, demo, stateOf } from "../investigation/support.js";
import { ROOT, test } from "../support/project.js";

const SOUND = "export const total = (items) => items.reduce((sum, item) => sum + item.price, 0);\n";
const FLAKY = `export const total = (items) =>
  items.reduce((sum, item) => sum + (item.price < 0 && process.env.TRIAL % 2 === 0 ? 0 : item.price), 0);\n`;
const SPEC = `import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { total } from "./cart.js";

test("adds up", () => {
  const items = JSON.parse(readFileSync(process.env.ITEMS, "utf8"));
  expect(total(items)).toBe(items.reduce((sum, item) => sum + item.price, 0));
});
`;

test.concurrent("a flaky vitest test: baseline, compare, minimize, bisect, verify", async ({ project }) => {
  mkdirSync(project.path("node_modules"));
  symlinkSync(join(ROOT, "node_modules/vitest"), project.path("node_modules/vitest"));
  const files = { ".gitignore": "node_modules\n", "package.json": { type: "module" }, "cart.test.js": SPEC };
  const good = commit(project, "Add the cart", { ...files, "cart.js": SOUND });
  const culprit = commit(project, "Cache prices", { "cart.js": FLAKY });
  commit(project, "Add notes", { "notes.md": "notes" });
  const { call, run } = await project.connect({ spawned: true });

  const baseline = await run({
    command: {
      run: "node node_modules/vitest/vitest.mjs run cart --pool=threads --reporter=junit --outputFile={{report}}".split(
        " ",
      ),
      env: { ITEMS: "{{input}}", TRIAL: "{{n}}", HOME: "{{dir}}" },
      input: { json: [{ price: 3 }, { price: -2 }] },
      failure: { test: "adds up" },
      times: 4,
      concurrency: 2,
    },
  });
  expect(baseline).toMatchObject({ verdict: "fail", trials: { pass: 2, fail: 2 }, rate: { estimate: 0.5 } });
  const [{ id }] = baseline.findings;

  const compared = await call("compare", { a: baseline.run });
  expect(compared).toMatchObject({ a: { verdict: "pass" }, b: { verdict: "fail" }, first: { channel: "test" } });
  expect(compared.first.b[0]).toContain("expected 3 to be 1");

  const small = await run({ minimize: { id, repeats: 2 } });
  expect(small).toMatchObject({ verdict: "minimized", complete: true });
  expect(small.minimized).toEqual({ json: [{ price: -2 }] });

  const before = stateOf(project);
  expect(await run({ bisect: { id: small.run, good, repeats: 2 } })).toMatchObject({ firstBad: culprit });
  expect(stateOf(project)).toEqual(before);

  const regression = await call("regress", { finding: small.findings[0].id, waitMs: 160_000 });
  expect(regression).toMatchObject({ verdict: "reproduced", source: { changed: false } });
  const verify = () => call("verify", { file: regression.file, waitMs: 160_000 });

  project.write("cart.js", "export const total = (items) => items.sum();\n");
  expect(await verify()).toMatchObject({
    verdict: "inconclusive",
    reason: expect.stringMatching(/another way.*TypeError/),
  });
  project.write("cart.js", FLAKY);
  project.write("cart.test.js", SPEC.replace('test("', 'test.skip("'));
  expect(await verify()).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("was skipped") });
  project.write("cart.test.js", SPEC);
  project.write("cart.js", SOUND);
  const fixed = await verify();
  expect(fixed).toMatchObject({ verdict: "not-reproduced", source: { changed: true, files: ["cart.js"] } });
  expect(fixed.missChance).toBeLessThanOrEqual(0.01);
  expect(fixed.trials.pass).toBe(JSON.parse(project.read(regression.file)).command.times);
  expect(project.leftovers()).toEqual([]);
});

test.concurrent("an MCP finding, in a history with a revision that cannot start", async ({ project }) => {
  const server = demo("server.mjs");
  const good = commit(project, "Add orders", { "server.mjs": server, "orders.mjs": demo("orders-fixed.mjs") });
  commit(project, "Add notes", { "notes.md": "one" });
  const broken = commit(project, "Half a refactoring", { "server.mjs": `${server}\nconst (` });
  commit(project, "Finish it", { "server.mjs": server });
  const culprit = commit(project, "Simplify placeOrder", { "orders.mjs": demo("orders.mjs") });
  commit(project, "More notes", { "notes.md": "two" });
  const { call, run } = await project.connect({ spawned: true });

  const order = (orderId) => ({ tool: "place_order", arguments: { orderId, item: "mug" } });
  const plan = JSON.parse(demo("plan.json"));
  Object.assign(plan.scenarios[0], { files: { "unused.txt": "text" }, setup: [order("a"), order("b")] });
  plan.scenarios[0].call.arguments.note = "fragile";
  const baseline = await run(plan);
  const [{ id, check }] = baseline.findings;
  expect(check).toBe("duplicate-effect");

  const compared = await call("compare", { a: id });
  expect(compared).toMatchObject({ a: { control: "once" }, b: { fault: "lost-reply" }, first: { channel: "state" } });
  expect(compared.first.b.join()).toContain("kettle");

  const small = await run({ minimize: { id } });
  expect(small.minimized.scenario).toMatchObject({ setup: [] });
  expect(small.minimized.scenario.files).toEqual({});
  expect(small.minimized.scenario.call.arguments).toEqual({ orderId: "{{token}}", item: "kettle" });

  const bisected = await run({ bisect: { id, good, repeats: 1 } });
  expect(bisected).toMatchObject({ verdict: "found", firstBad: culprit, skipped: [broken] });

  const { file, verdict } = await call("regress", { finding: small.run });
  expect(verdict).toBe("reproduced");
  expect(JSON.parse(project.read(file)).scenario.setup).toEqual([]);
  project.write("orders.mjs", demo("orders.mjs").replace("const orders =", "process.exit(9);\nconst orders ="));
  expect((await call("verify", { file })).verdict).toBe("inconclusive");
  project.write("orders.mjs", demo("orders-fixed.mjs"));
  project.write("server.mjs", server.replaceAll("place_order", "order"));
  expect((await call("verify", { file })).verdict).toBe("inconclusive");
  const untested = await call("compare", { a: baseline.run, b: (await run(plan)).run });
  expect(untested.counts).toMatchObject({ gone: 0, notTested: 1 });

  project.write("server.mjs", server);
  expect(await call("verify", { file })).toMatchObject({
    verdict: "not-reproduced",
    source: { files: ["orders.mjs"] },
  });
  const candidate = await run(plan);
  expect(await call("compare", { a: baseline.run, b: candidate.run })).toMatchObject({ new: [], gone: [{ id }] });
  expect(await call("compare", { a: candidate.run, b: baseline.run })).toMatchObject({ new: [{ id }], gone: [] });
  expect(await call("compare", { a: baseline.run, b: small.run })).toMatchObject({ unchanged: [{ check }] });
});
