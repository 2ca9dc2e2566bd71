import { cpSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { Project, ROOT, test } from "../support/project.js";
import { approved } from "./support.js";

/** Another folder with its own store, and a copy of the bundle at `got`. */
function elsewhere(project, folder) {
  const other = new Project();
  project.defer(() => other.remove());
  cpSync(project.path(folder), other.path("got"), { recursive: true });
  return other;
}

async function failing(project) {
  project.write("rules.sh", '! grep -q poison "$1"');
  project.write("items.json", ["apple", "poison"]);
  return approved(project, "repeat", "--times", "3", "--input", "items.json", "--", "sh", "rules.sh", "{{input}}");
}

describe.concurrent("bundle", () => {
  test("made in one folder, it reproduces in another, and its evidence imports", async ({ project }) => {
    const { run, findings } = await failing(project);
    const small = await approved(project, "minimize", run);
    const { call } = await project.connect();
    const made = await call("bundle", { id: run, out: "out" });
    expect(made).toMatchObject({ minimized: true, runs: [run, small.run], source: ["rules.sh"] });
    expect(JSON.parse(project.read("out/input.json"))).toEqual(["poison"]);
    const written = (name) => statSync(project.path(`out/${name}`)).mtimeMs;
    expect(written("manifest.json")).toBe(Math.max(...readdirSync(project.path("out")).map(written)));

    const other = elsewhere(project, "out");
    const [, ...replay] = JSON.parse(other.read("got/manifest.json")).replay.split(" ");
    const replayed = await other.start(replay, { cwd: other.path("got") }).ended;
    expect(replayed).toMatchObject({ code: 1, stdout: expect.stringMatching(/^REPRODUCED.*bundle's own copy/s) });
    other.write("rules.sh", "true");
    expect(await approved(other, "verify", "got")).toMatchObject({ verdict: "not-reproduced" });

    expect((await other.cli("import", "got", "--json")).json.runs).toMatchObject([{ added: true }, { added: true }]);
    expect((await other.cli("import", "got", "--json")).json.runs).toMatchObject([{ added: false }, { added: false }]);
    expect(await other.items(findings[0].id, "proof")).toEqual(await project.items(findings[0].id, "proof"));
    expect(other.leftovers()).toEqual([]);
  });

  test("an MCP finding travels with its imports, and its approval does not", async ({ project }) => {
    for (const name of ["server.mjs", "orders.mjs"]) project.write(name, readFileSync(join(ROOT, "demo", name)));
    const { findings } = await project.run(JSON.parse(readFileSync(join(ROOT, "demo/plan.json"), "utf8")));
    const { folder, digest } = (await project.cli("bundle", findings[0].id, "--json")).json;
    const other = elsewhere(project, folder);
    expect((await other.cli("verify", "got")).code).toBe(2);
    expect((await other.cli("verify", "got", "--approve", digest)).code).toBe(1);
    expect((await other.cli("import", "got")).code).toBe(0);
    expect(await other.cli("regress", findings[0].id)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("not approved"),
    });

    other.write("got/source/orders.mjs.copy", "changed");
    for (const args of [
      ["import", "got"],
      ["verify", "got", "--yes"],
    ])
      expect(await other.cli(...args)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining("does not match its hash"),
      });
  });

  test("stays in the project, follows no link out, and overwrites nothing that differs", async ({ project }) => {
    const { run } = await failing(project);
    const bundle = async (...args) => (await project.cli("bundle", run, ...args)).code;
    symlinkSync(project.tmp, project.path("link"));
    project.write("../tmp/private.txt", "private");
    expect(await bundle("--out", "../away")).toBe(2);
    expect(await bundle("--out", "link/away")).toBe(2);
    expect(await bundle("--out", "a", "--file", "link/private.txt")).toBe(2);
    expect(readdirSync(project.tmp)).toEqual(["private.txt"]);

    project.write("data/.env", "A=1");
    symlinkSync(project.path("link/private.txt"), project.path("data/linked.txt"));
    expect(await bundle("--out", "b", "--file", "data")).toBe(0);
    expect(readdirSync(project.path("b/source"))).toEqual(["rules.sh.copy"]);
    expect(await bundle("--out", "b", "--file", "data")).toBe(0);

    const { file } = await approved(project, "regress", run);
    expect((await project.cli("bundle", file, "--json")).json).toMatchObject({ runs: [], source: ["rules.sh"] });

    project.write("c/README.md", "mine");
    expect(await bundle("--out", "c")).toBe(2);
    expect([project.read("c/README.md"), existsSync(project.path("c/regression.json"))]).toEqual(["mine", false]);
  });
});
