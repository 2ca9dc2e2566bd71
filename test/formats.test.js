// The files in test/formats were written by earlier versions. They are never made again: every later one must open them as they are.
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe } from "vitest";
import { sqliteDriver } from "../dist/store/driver.js";
import { claude, conversations, hook } from "./capture/support.js";
import { ROOT, test } from "./support/project.js";

const testOf = (folder) =>
  test.extend({
    kept: async ({ project }, use) => {
      cpSync(join(ROOT, "test/formats", folder), project.root, { recursive: true });
      for (const name of ["server.mjs", "orders.mjs"]) cpSync(join(ROOT, "demo", name), project.path(name));
      await use(JSON.parse(project.read("expected.json")));
    },
  });

describe.concurrent("format 1 still opens", () => {
  const formats = testOf("1");

  formats("a store", async ({ project, kept, expect }) => {
    const inspect = async (...args) => (await project.cli("inspect", ...args, "--store", "evidence.db", "--json")).json;
    const run = await inspect(kept.run);
    expect(run).toMatchObject({ verdict: "fail", evidence: kept.evidence, findings: [{ check: "duplicate-effect" }] });
    expect((await inspect(run.findings[0].id)).items.map(({ kind }) => kind)).toContain("state");
    expect((await inspect(run.items[0].id)).altered).toBeUndefined();
    expect(await inspect("orders")).toMatchObject({
      chain: "intact",
      items: expect.arrayContaining([expect.objectContaining({ tool: "place_order" })]),
    });
  });

  formats("a store is migrated whole, and then takes a conversation", async ({ project, kept: _, expect }) => {
    const tables = ["approvals", "runs", "trials", "findings", "attachments", "recordings", "events"];
    const read = () => {
      const sqlite = new (sqliteDriver())(project.path("evidence.db"));
      const rows = tables.map((table) => sqlite.prepare(`SELECT * FROM ${table}`).all());
      const version = sqlite.pragma("user_version", { simple: true });
      sqlite.close();
      return { version, rows };
    };
    const before = read();
    await project.cli("status", "--store", "evidence.db");
    expect([before.version, read()]).toMatchObject([1, { version: 2, rows: before.rows }]);
    await hook(project, "claude-code --store evidence.db", claude.failing("make"));
    expect(await conversations(project, "--store", "evidence.db")).toMatchObject([{ failed: 1 }]);
  });

  formats("a regression, under the digest that its test pinned", async ({ project, kept, expect }) => {
    expect((await project.cli("verify", "regression.json", "--approve", kept.digest, "--json")).json.verdict).toBe(
      "reproduced",
    );
  });

  formats("a lock file", async ({ project, kept: _, expect }) => {
    expect((await project.cli("diff", "orders.lock", "--", process.execPath, "server.mjs")).code).toBe(0);
  });

  formats("a bundle", async ({ project, kept, expect }) => {
    expect((await project.cli("import", "bundle")).code).toBe(0);
    expect((await project.cli("inspect", kept.run, "--json")).json.findings[0].check).toBe("duplicate-effect");
  });
});

describe.concurrent("the formats that came with store 2 still open", () => {
  const formats = testOf("2");
  const stored = (project, ...args) => project.cli(...args, "--store", "evidence.db", "--json");

  formats("a store's run, with what an export needs", async ({ project, kept, expect }) => {
    expect((await stored(project, "inspect", kept.run)).json).toMatchObject({
      verdict: "fail",
      evidence: kept.evidence,
    });
    await stored(project, "report", kept.run, "--report", "mcp-res=again.json");
    const { subject } = JSON.parse(project.read("evidence.json")).bundle.evidence;
    expect(JSON.parse(project.read("again.json")).evidence.subject).toEqual(subject);
  });

  formats("its conversation, its inbox, and shakedown.json", async ({ project, kept: _, expect }) => {
    const found = await conversations(project, "--store", "evidence.db");
    expect(found).toMatchObject([{ failed: 1 }, { failed: 1 }]);
    const review = (await stored(project, "review", ...found.map(({ id }) => id))).json;
    expect(review.sourceOfTruth).toMatchObject([{ file: "spec.yaml", insteadOfCode: true }]);
    expect((await stored(project, "status")).stdout).toContain("spec.yaml");
  });

  formats("a recording's tags, in the store and in a .vcr file", async ({ project, kept: _, expect }) => {
    expect((await stored(project, "inspect", "env=test")).json.items).toMatchObject([{ name: "orders", calls: 1 }]);
    await project.cli("import", "orders.vcr");
    expect((await project.cli("inspect", "env=test")).stdout).toContain("orders · import · 1 tool call");
  });

  formats("a regression, under the digest that its test pinned", async ({ project, kept, expect }) => {
    const { json } = await project.cli("verify", "regression.json", "--approve", kept.digest, "--json");
    expect(json.verdict).toBe("reproduced");
  });

  formats("an accepted file, with its limit", async ({ project, kept: _, expect }) => {
    const { json } = await project.cli("run", "plan.json", "--yes", "--json");
    expect(json).toMatchObject({ verdict: "pass", findings: [{ accepted: "Known." }] });
  });

  formats("a learnt plan", async ({ project, kept: _, expect }) => {
    const { json } = await project.cli("run", "learnt.json", "--yes", "--json", "--fault", "lost-reply");
    expect(json.findings).toMatchObject([{ check: "duplicate-effect" }]);
  });

  formats("a signed MCP-RES report", async ({ project, kept: _, expect }) => {
    const { json } = await project.cli("validate", "evidence.json", "--key", "public.pem", "--json");
    expect(json).toMatchObject({ valid: true, result: "FAIL", signers: [{ trusted: true }] });
  });

  formats("a bundle", async ({ project, kept, expect }) => {
    expect((await project.cli("import", "bundle")).code).toBe(0);
    expect((await project.cli("inspect", kept.run, "--json")).json.findings[0].check).toBe("duplicate-effect");
  });
});
