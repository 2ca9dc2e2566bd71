import { cpSync, existsSync } from "node:fs";
import { describe } from "vitest";
import { ADD, entries, notes, planOf } from "./support/plans.js";
import { Project, test } from "./support/project.js";

const logged = (project, env) => notes({ LOG: project.path("log"), ...env });

describe.concurrent("the gate", () => {
  test("run refuses before approval and after any change, and plan writes nothing", async ({ project, expect }) => {
    const { call } = await project.connect();
    const entry = logged(project);
    const config = (changes) => project.write(".mcp.json", { mcpServers: { notes: { ...entry, ...changes } } });
    const planFile = (call = ADD.call) => project.write("plan.json", planOf({ server: "notes" }, [], { ...ADD, call }));
    config({});
    const { digest } = await call("plan", { file: planFile() });
    await expect(call("run", { digest })).rejects.toThrow(/not approved/);
    await expect(call("run", { digest: "0".repeat(64) })).rejects.toThrow(/not approved/);
    await call("inspect", {});
    expect(existsSync(project.path(".shakedown"))).toBe(false);

    await call("approve", { digest });
    for (const changes of [
      { command: "sh" },
      { args: [...entry.args, "-x"] },
      { env: { ...entry.env, MORE: "1" } },
      { cwd: ".." },
    ]) {
      config(changes);
      await expect(call("run", { digest })).rejects.toThrow(/has changed/);
    }
    config({});
    planFile({ tool: "add_note", arguments: { text: "other" } });
    await expect(call("run", { digest })).rejects.toThrow(/has changed/);
    expect(project.read("log")).toBe("");

    planFile();
    expect((await call("run", { digest })).verdict).toBe("pass");
  });

  test("the CLI needs --yes, the digest, or a stored approval", async ({ project, expect }) => {
    const file = project.write("plan.json", planOf(logged(project), []));
    const { digest } = (await project.cli("plan", file, "--json")).json;
    expect(await project.cli("run", file)).toMatchObject({ code: 2, stderr: expect.stringContaining(digest) });
    expect((await project.cli("run", file, "--approve", digest, "--fault", "race")).code).toBe(2);
    expect((await project.cli("approve", "1".repeat(64), file)).code).toBe(2);
    expect(project.read("log")).toBe("");
    expect((await project.cli("run", file, "--approve", digest)).code).toBe(0);
    expect((await project.cli("run", file)).code).toBe(2);
    expect((await project.cli("approve", digest, file)).code).toBe(0);
    expect((await project.cli("run", file)).code).toBe(0);
  });

  test("a copy of the project has the same digest and none of its approvals", async ({ project, expect }) => {
    const copy = new Project();
    project.defer(() => copy.remove());
    const planIn = (own) => own.write("plan.json", planOf(logged(own), []));
    const { digest } = (await project.cli("plan", planIn(project), "--json")).json;
    await project.cli("approve", digest, "plan.json");
    cpSync(project.root, copy.root, { recursive: true });
    expect((await copy.cli("plan", planIn(copy), "--json")).json.digest).toBe(digest);
    expect((await copy.cli("run", "plan.json")).code).toBe(2);
  });

  test("auto shows the person the review, and a decline is final", async ({ project, expect }) => {
    const asked = [];
    const answers = ["cancel", "accept", "decline"];
    const { call } = await project.connect({
      elicit: ({ params }) => asked.push(params.message) && { action: answers.shift(), content: {} },
    });
    const first = await call("plan", planOf(notes(), []));
    await expect(call("approve", { digest: first.digest })).rejects.toThrow(/nothing is approved/);
    expect((await call("approve", { digest: first.digest })).by).toBe("elicitation");
    expect(asked[1]).toContain(first.review);

    const plan = planOf(notes(), ["race"]);
    const { digest } = await call("plan", plan);
    await expect(call("approve", { digest })).rejects.toThrow(/declined/);
    await expect(call("approve", { digest })).rejects.toThrow(/declined/);
    await expect(call("run", { digest })).rejects.toThrow(/declined/);
    await expect((await project.connect()).call("approve", { digest, plan })).rejects.toThrow(/declined/);
    expect(asked).toHaveLength(3);
  });

  test("client never elicits, and person takes no client's word", async ({ project, expect }) => {
    const input = { file: project.write("plan.json", planOf(notes(), [])) };
    const lenient = await project.connect({ args: ["--approval", "client"], elicit: () => ({ action: "decline" }) });
    const { digest } = await lenient.call("plan", input);
    expect((await lenient.call("approve", { digest })).by).toBe("client");

    const strict = await project.connect({ args: ["--approval", "person"] });
    await expect(strict.call("run", { digest })).rejects.toThrow(/not approved/);
    await expect(strict.call("approve", { digest, plan: input })).rejects.toThrow(/only from a person/);
    await project.cli("approve", digest);
    expect((await strict.call("run", { digest })).verdict).toBe("pass");

    const inline = await strict.call("plan", planOf(notes(), [], ADD, { seed: 2 }));
    await expect(strict.call("approve", { digest: inline.digest })).rejects.toThrow(
      `shakedown approve ${inline.digest}`,
    );
    await expect(strict.call("run", { digest: inline.digest })).rejects.toThrow(/not approved/);
    expect((await project.cli("approve", inline.digest)).code).toBe(0);
    expect((await strict.call("run", { digest: inline.digest })).verdict).toBe("pass");
  });

  test("on real data an approval covers one run, harmful faults stay out, and a regression needs its own", async ({
    project,
    expect,
  }) => {
    project.write("data/notes.json", [{ text: "mine" }]);
    const { call } = await project.connect();
    const { digest, review } = await call(
      "plan",
      planOf(logged(project, { DATA: project.path("data"), STORE: "duplicating" })),
    );
    expect(review).toMatch(/^REAL DATA.*left behind/);
    await call("approve", { digest });
    const result = await call("run", { digest, waitMs: 160_000 });
    expect(JSON.stringify((await call("inspect", { id: result.run, view: "not-tested" })).items)).toMatch(/race.*kill/);
    const ran = (await project.items(result.run, "trials")).filter(({ verdict }) => verdict !== "skipped");
    expect(ran.map(({ fault }) => fault).join()).not.toMatch(/race|stall|cancel|signal|pipes-close|kill|disk-full/);
    expect(entries(project.read("log")).some(({ signal }) => signal)).toBe(false);
    expect(project.read("data/notes.json")).toContain("mine");
    await expect(call("run", { digest })).rejects.toThrow(/used up/);
    await expect(call("regress", { finding: result.findings[0].id })).rejects.toThrow(/Wrote .* real data/);
  });

  test("the review's counts are never exceeded", async ({ project, expect }) => {
    const plan = planOf(logged(project), undefined, { ...ADD, setup: [{ tool: "peek" }] }, { limits: { retries: 3 } });
    const { review } = (await project.cli("plan", project.write("plan.json", plan), "--json")).json;
    expect((await project.run(plan)).verdict).toBe("pass");
    const made = (tool) => entries(project.read("log")).filter(({ line }) => line?.includes(`"name":"${tool}"`)).length;
    const promised = (pattern) => Number(pattern.exec(review)[1]);
    expect(made("add_note")).toBeGreaterThan(50);
    expect(made("add_note")).toBeLessThanOrEqual(promised(/at most (\d+) times: /));
    expect(made("peek")).toBeLessThanOrEqual(promised(/once a trial \(at most (\d+)/));
    expect(made("list_notes")).toBeLessThanOrEqual(promised(/list_notes \{\}, at most (\d+)/));
  });
});
