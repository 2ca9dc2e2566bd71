import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { describe } from "vitest";
import { sha256 } from "../dist/src/engine/base/json.js";
import { fixture, found } from "./support/plans.js";
import { Project, test } from "./support/project.js";

const BINARY = Buffer.from([0, 255, 128, 10, 13]);

/** It serves only if its folder is a whole copy, and then changes that copy through a link. */
const SERVER = `
import assert from "node:assert";
import fs from "node:fs";
process.chdir(process.env.DATA);
assert.deepEqual([...fs.readFileSync("deep/blob")], ${JSON.stringify([...BINARY])});
assert.deepEqual(fs.readdirSync(".empty"), []);
assert.equal(fs.readFileSync("{{token}} \${HOME}.txt", "utf8"), "{{dir}}");
fs.appendFileSync("link", "!");
assert.match(fs.readFileSync("deep/marks", "utf8"), /^\\?!/);
await import("./cards.mjs");
`;

function planWithVault(project) {
  project.write("vault/deep/blob", BINARY);
  project.write("vault/deep/marks", "?");
  project.write("vault/{{token}} ${HOME}.txt", "{{dir}}");
  project.write("vault/card.md", "tag: work\r\n");
  mkdirSync(project.path("vault/.empty"));
  symlinkSync(project.path("vault/deep/marks"), project.path("vault/link"));
  project.write("cards.mjs", readFileSync(fixture("cards.mjs")));
  const args = [project.write("server.mjs", SERVER)];
  return {
    target: { command: process.execPath, args, env: { DATA: "{{dir}}", BUG: "crlf" }, template: "vault" },
    faults: [],
  };
}

const planned = async (project, plan) => (await project.cli("plan", project.write("p.json", plan), "--json")).json;

describe.concurrent("target.template", () => {
  test("is copied whole into a survey's folder, and the original is left alone", async ({ project, expect }) => {
    const result = await project.run(planWithVault(project));
    expect([result.verdict, project.read("vault/deep/marks")]).toEqual(["pass", "?"]);
  });

  test("counts in the digest by its content, and the review shows what may be run", async ({ project, expect }) => {
    const plan = planWithVault(project);
    project.write("vault/start.sh", ". {{dir}}/more.sh\n");
    project.write("vault/more.sh", "echo from the template\n");
    plan.target = { ...plan.target, command: "sh", args: ["{{dir}}/start.sh"] };
    const first = await planned(project, plan);
    expect(first.review).toMatch(
      /Copies vault into each \{\{dir\}\}: 6 files[\s\S]*\| echo from the template\n {2}NOT SHOWN: card\.md/,
    );
    project.write("vault/deep/blob", BINARY);
    expect((await planned(project, plan)).digest).toBe(first.digest);
    project.write("vault/deep/blob", Buffer.from([0, 254, 128, 10, 13]));
    expect((await planned(project, plan)).digest).not.toBe(first.digest);
  });

  test("is refused with a link that leaves it, or where it is no folder of data", async ({ project, expect }) => {
    const plan = planWithVault(project);
    symlinkSync(".", project.path("vault/here"));
    for (const to of ["../server.mjs", project.root, "../absent", "here/../server.mjs"]) {
      symlinkSync(to, project.path("vault/out"));
      expect((await planned(project, plan)).error).toMatch(/has a link that leaves it: "out"/);
      rmSync(project.path("vault/out"));
    }
    const withTemplate = async (template) => (await planned(project, { target: { ...plan.target, template } })).error;
    expect(await withTemplate("server.mjs")).toMatch(/is not a folder/);
    expect(await withTemplate(".")).toMatch(/holds the whole project/);
  });

  test("travels in a bundle, without its credentials, and cannot lead out of {{dir}} there", async ({
    project,
    expect,
  }) => {
    const call = { tool: "update", arguments: { owner: "{{token}}" } };
    project.write("vault/.env", "A=b");
    const result = await project.run({ ...planWithVault(project), scenarios: [{ call, observe: { tool: "read" } }] });
    expect(found(result)).toEqual(["error garbled-text"]);
    const made = await project.cli("bundle", result.findings[0].id, "--out", "out");
    expect(made.stdout).toMatch(/\.env of the template may hold a credential/);

    const other = new Project();
    project.defer(() => other.remove());
    cpSync(project.path("out"), other.path("b"), { recursive: true });
    const manifest = JSON.parse(other.read("b/manifest.json"));
    const replay = () =>
      other.cli("verify", "b/manifest.json", "--approve", manifest.replay.split(" ").at(-1), "--json");
    expect((await replay()).stdout).toMatch(/"verdict": ?"reproduced"/);
    expect(existsSync(other.path("vault"))).toBe(false);

    const list = other.read("b/template.json").replace('"deep/marks"\n', '"../marks"\n');
    other.write("b/template.json", list);
    other.write("b/manifest.json", { ...manifest, files: { ...manifest.files, "template.json": sha256(list) } });
    expect((await replay()).stdout).toMatch(/is a link that leaves it/);
  });
});
