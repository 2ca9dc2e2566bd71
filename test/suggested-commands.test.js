import { execFileSync } from "node:child_process";
import { expect } from "vitest";
import { keyring } from "./support/planted-secrets.js";
import { test } from "./support/project.js";

/** The arguments that a shell makes of the first command in a text. */
function pasted(text) {
  const [, words] = /shakedown (.*? --store '[^']*')/.exec(text);
  return execFileSync("sh", ["-c", `printf '%s\\n' ${words}`], { encoding: "utf8" })
    .trim()
    .split("\n");
}

test("suggested commands work as pasted after --cwd and --store", async ({ project }) => {
  const scenarios = [{ call: { tool: "list" }, expect: { replyContains: "absent" } }];
  project.write("my app/plan.json", { target: keyring(project), scenarios, faults: [] });
  const flags = ["--cwd", "my app", "--store", "my store/e.db"];
  const refused = await project.cli("run", "plan.json", ...flags);
  expect((await project.cli(...pasted(refused.stderr))).stdout).toContain("Digest:");

  const { next, findings } = (await project.cli("run", "plan.json", "--yes", "--json", ...flags)).json;
  const [regress, inspect] = next.split(", or ");
  expect((await project.cli(...pasted(inspect))).stdout).toContain(findings[0].id);
  expect((await project.cli(...pasted(regress), "--yes", "--json")).json.verdict).toBe("reproduced");
  const { replay } = (await project.cli("bundle", findings[0].id, "--json", ...flags)).json;
  expect((await project.cli(...pasted(replay), "--json")).json.verdict).toBe("reproduced");
});
