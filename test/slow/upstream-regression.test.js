import { cpSync } from "node:fs";
import { fixture } from "../support/plans.js";
import { Project, test } from "../support/project.js";
import { ADD_NOTE, planWith, wrapper } from "../support/wrapper.js";

test("a regression of an upstream finding reproduces, also from a bundle, and verifies its fix", async ({
  project,
  expect,
}) => {
  cpSync(fixture("wrapper"), project.path("wrapper"), { recursive: true });
  const become = (habits) =>
    project.write("server.mjs", `process.env.HABITS = "${habits}"; await import("./wrapper/server.mjs");`);
  const entry = {
    request: { method: "POST", url: "https://api.notes.test/v1/notes" },
    response: { status: 201, content: { text: '{"id":41}' } },
  };
  // Larger than all the code that a bundle takes.
  const comment = " ".repeat(17 * 1024 * 1024);
  const upstream = { har: project.write("api.har", { log: { entries: [entry], comment } }) };
  become("no-key");
  const { findings } = await project.run(
    planWith({ ...wrapper(), args: ["server.mjs"] }, ["upstream-lost-reply"], ADD_NOTE, { upstream }),
  );
  const { id } = findings.find(({ check }) => check === "duplicate-effect");
  const { verdict, file } = (await project.cli("regress", id, "--yes", "--json")).json;
  expect(verdict).toBe("reproduced");

  const elsewhere = new Project();
  project.defer(() => elsewhere.remove());
  const { folder } = (await project.cli("bundle", id, "--json")).json;
  cpSync(project.path(folder), elsewhere.path("bundle"), { recursive: true });
  expect((await elsewhere.cli("verify", "bundle", "--yes", "--json")).json.verdict).toBe("reproduced");

  become("one-attempt,keeps-error");
  project.waits = { lockMs: [20] };
  expect((await project.cli("verify", file, "--yes", "--json")).json.reason).toMatch(/fails in another way/);
  become("");
  expect((await project.cli("verify", file, "--yes", "--json")).json.verdict).toBe("not-reproduced");
});
