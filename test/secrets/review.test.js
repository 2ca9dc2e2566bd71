import { describe, expect } from "vitest";
import { Redactor } from "../../dist/src/engine/secrets/redactor.js";
import { test } from "../support/project.js";

const KEY = "madeup0123456789";
const sh = (script, env) => ({ command: "sh", args: ["-c", script], env });

async function reviewOf(project, entry, more) {
  project.write(".mcp.json", { mcpServers: { a: entry } });
  const plan = project.write("plan.json", { target: { server: "a" }, ...more });
  const { json } = await project.cli("plan", plan, "--json");
  return json.review ?? json.error;
}

describe.concurrent("a review", () => {
  test.for([
    [sh("API_KEY=$(./get-key.sh) exec node s.mjs"), "API_KEY=$(./get-key.sh) exec"],
    [sh("API_KEY=$(fetch0123456789key) node s.mjs"), "$(fetch0123456789key)"],
    [sh('API_KEY="$(touch x)" exec node s.mjs'), "$(touch x)"],
    [sh("export TOKEN=`touch x`; exec node s.mjs"), "`touch x`"],
    [sh(`TOKEN=${KEY}|./other; exec node s.mjs`), "|./other;"],
    [sh("node s.mjs postgres://app:$(./get-key)@db.invalid"), "$(./get-key)"],
    [sh("# -----BEGIN PRIVATE KEY-----\n./other --now\nnode s.mjs"), "./other --now"],
    [sh('eval "$API_KEY"', { API_KEY: "touch other" }), "touch other"],
    [sh("$API_KEY", { API_KEY: "other-program" }), "other-program"],
    [sh("TOKEN=other-program; $TOKEN"), "other-program"],
    [{ command: "node", args: ["-e", "let a; TOKEN=launch(1)"] }, "TOKEN=launch(1)"],
    [{ command: "node", args: ["other.mjs"], env: { API_KEY: "other.mjs" } }, "node other.mjs"],
    [{ command: "node", args: ["s.mjs"], env: { PASSWORD_COMMAND: "pass show db" } }, "pass show db"],
  ])("shows what %j would run", async ([entry, code], { project }) => {
    const review = await reviewOf(project, entry);
    expect(review).toContain(code);
    expect(review).not.toContain(KEY);
  });

  test.for([
    sh(`API_KEY=${KEY} exec node s.mjs --token ${KEY}`),
    sh("node s.mjs password='madeup (1) & $more'"),
    sh('node s.mjs --key "$API_KEY"', { API_KEY: "madeup; words" }),
    { command: "node", args: ["s.mjs", "--password", "madeup$(;`1"] },
    { command: "docker", args: ["run", "-e", "DB_PASSWORD=a(madeup)", "image"] },
    { command: "sh", args: ["start.sh", "--api-key", "madeup12"] },
  ])("hides the credential of %j, which nothing runs", async (entry, { project }) => {
    const review = await reviewOf(project, entry);
    expect(review).toContain("[redacted:");
    expect(review).not.toContain("madeup");
  });

  test("shows what a plan's script and a command's would run", async ({ project }) => {
    const script = `password='other1;touch'\neval "$password"\ncurl -H "Authorization: Token ${KEY}"`;
    const scenarios = [{ files: { "run.sh": script }, call: { tool: "add" } }];
    const ofPlan = await reviewOf(project, { command: "sh", args: ["{{dir}}/run.sh"] }, { scenarios });
    const command = project.write("command.json", { command: { shell: "psql postgres://app:`./a/key1`@db.invalid" } });
    expect(ofPlan).toContain("password='other1;touch'");
    expect(ofPlan).not.toContain(KEY);
    expect((await project.cli("plan", command)).stdout).toContain("postgres://app:`./a/key1`@db.invalid");
  });
});

test.for([
  "http://localhost:3000/@scope/name1",
  "postgres://db.invalid:5432/app1?user=me@corp",
  "file://C:/Users/me1@corp/a",
  "org/image@sha256:1234/x",
])("%s holds no password", (text) => {
  expect(new Redactor().text(text)).toBe(text);
});
