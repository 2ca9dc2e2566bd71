// The whole loop on published servers, through real clients.
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { found } from "../support/plans.js";
import { CLI, launch, published, ROOT, test } from "../support/project.js";
import { CREATE, EDIT, filesystem, memory } from "../support/published.js";

const errors = (result) => found(result).filter((finding) => finding.startsWith("error"));

describe.concurrent("through an SDK client", () => {
  test.for([
    ["memory", memory, CREATE],
    ["filesystem", filesystem, EDIT],
  ])("%s loses writes in a race, and inspect shows the frames", async ([, server, scenario], { project, expect }) => {
    const { call } = await project.connect({ spawned: true });
    const { digest, review } = await call("plan", {
      target: server("2026.8.31"),
      scenarios: [scenario],
      faults: ["race"],
    });
    expect(review).toContain(scenario.call.tool);
    await call("approve", { digest });
    const progress = [];
    const result = await call(
      "run",
      { digest, waitMs: 160_000 },
      { onprogress: (step) => progress.push(step.progress) },
    );
    expect(errors(result)).toEqual(["error lost-write race"]);
    expect(progress).toEqual([...new Set(progress)].sort((a, b) => a - b));
    expect(progress.length).toBeGreaterThan(1);

    const { items } = await call("inspect", { id: result.findings[0].id, limit: 100 });
    const tokens = items
      .filter(({ kind }) => kind === "sent")
      .map((frame) => /zq\w{13}/.exec(JSON.stringify(frame))[0]);
    const replies = items.filter(({ kind }) => kind === "received");
    const state = JSON.stringify(items.find(({ kind }) => kind === "state"));
    expect(new Set(tokens).size).toBe(8);
    expect(replies.filter((frame) => !JSON.stringify(frame).includes("isError"))).toHaveLength(8);
    expect(tokens.filter((token) => state.includes(token)).length).toBeLessThan(8);
  });

  test("from drafts alone, the race in memory is found", async ({ project, expect }) => {
    const { call, run } = await project.connect({ spawned: true });
    const target = memory("2026.8.31");
    const survey = await run({ target, faults: [] });
    const { items } = await call("inspect", { id: survey.run, view: "scenarios", limit: 100 });
    expect(items).toHaveLength(9);
    const scenarios = items.map(({ scenario }) => scenario);
    expect((await call("plan", { target, scenarios })).digest).toMatch(/^[0-9a-f]{64}$/);

    const result = await run({
      target,
      scenarios: scenarios.filter(({ name }) => /create_entities|add_observations|delete_entities/.test(name)),
      faults: ["race"],
    });
    expect(errors(result)).toEqual(Array(3).fill("error lost-write race"));
  });
});

test("a kill finding becomes a regression that follows the config entry's server", async ({ project, expect }) => {
  const install = (version) => {
    rmSync(project.path("server.js"), { force: true });
    if (version) symlinkSync(published(`memory-${version}`), project.path("server.js"));
  };
  project.installShakedown();
  symlinkSync(join(ROOT, "node_modules/vitest"), project.path("node_modules/vitest"));
  const vitest = () =>
    launch(process.execPath, [join(ROOT, "node_modules/vitest/vitest.mjs"), "run"], {
      cwd: project.root,
      env: project.env,
    }).ended;
  project.write(".mcp.json", { mcpServers: { memory: { ...memory("2026.7.4"), args: [project.path("server.js")] } } });
  install("2026.7.4");

  const { call, run } = await project.connect({ spawned: true });
  // The window is microseconds wide, and the tests share their cores.
  const result = await run({
    target: { server: "memory" },
    scenarios: [CREATE],
    faults: ["kill"],
    limits: { repeat: 3 },
  });
  expect(errors(result)[0]).toMatch(/(lost-write|damaged-state) kill/);
  const made = await call("regress", { finding: result.findings[0].id, waitMs: 160_000 });
  expect(made.verdict).toBe("reproduced");
  expect(project.read(made.file) + project.read(made.test)).not.toContain(project.root);
  expect(await vitest()).toMatchObject({ code: 1, stderr: expect.stringContaining("REPRODUCED") });

  install("2026.8.31");
  expect(await vitest()).toMatchObject({ code: 0 });
  const [latest] = (await call("inspect", {})).items;
  expect(latest).toMatchObject({ kind: "regression", verdict: "not-reproduced" });
  expect((await call("inspect", { id: latest.id })).reason).toContain("kill landed");

  install(undefined);
  expect(await call("verify", { file: made.file })).toMatchObject({
    verdict: "inconclusive",
    reason: expect.stringContaining("exited with code 1"),
  });
}, 400_000);

test("the loop works call by call through the Inspector's CLI, whose lint is clean", async ({ project, expect }) => {
  const manifest = join(ROOT, "node_modules/@modelcontextprotocol/inspector/package.json");
  const bin = join(manifest, "..", JSON.parse(readFileSync(manifest, "utf8")).bin["mcp-inspector"]);
  const inspector = (...args) =>
    launch(process.execPath, [bin, "--cli", process.execPath, CLI, "serve", ...args, "--format", "json"], {
      cwd: project.root,
      env: { ...project.env, HOME: project.tmp },
    }).ended;
  const call = async (name, input) =>
    (await inspector("--method", "tools/call", "--tool-name", name, "--tool-args-json", JSON.stringify(input))).json
      .result.structuredContent;

  const lint = await inspector("--method", "tools/list", "--strict");
  expect(lint).toMatchObject({ code: 0, stderr: "" });
  expect(lint.json.schemaFindings ?? []).toEqual([]);

  const plan = { target: memory("2026.8.31"), scenarios: [CREATE], faults: ["race"] };
  const { digest } = await call("plan", plan);
  expect(await call("approve", { digest, plan })).toMatchObject({ approved: true, by: "client" });
  const [finding] = (await call("run", { digest, waitMs: 55_000 })).findings;
  expect(finding.check).toBe("lost-write");
  expect((await call("inspect", { id: finding.id })).items.length).toBeGreaterThan(0);
  const { file, verdict } = await call("regress", { finding: finding.id, waitMs: 55_000 });
  expect(verdict).toBe("reproduced");
  expect((await call("verify", { file, waitMs: 55_000 })).verdict).toBe("reproduced");
});
