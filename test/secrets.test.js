import { readdirSync, readFileSync, statSync } from "node:fs";
import { describe } from "vitest";
import { ADD, fixture, ledger, notes, POST, planOf } from "./support/plans.js";
import { NO_LATE_WRITES, test } from "./support/project.js";

// Put together here, so that no scanner takes this file for a leak.
const base64url = (text) => Buffer.from(text).toString("base64url");
const PLANTED = {
  variable: "plain words from a variable",
  env: 'quo"ted-in-env',
  envFile: "kept-in-a-dot-env",
  header: "sent-in-a-header",
  flag: "after-a-flag-77",
  json: "inside-json-88",
  url: "url-password-99",
  github: ["ghp", "A1b2".repeat(9)].join("_"),
  jwt: [base64url('{"alg":"HS256"}'), base64url('{"sub":"nobody"}'), "c2lnbmF0dXJlLXBhcnQ"].join("."),
  pem: "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSj",
};

/** Echoes all that it was given, and more that only it knows, a few bytes at a time; then serves. */
const ECHO = `
const pem = ["-----BEGIN", "PRIVATE KEY-----\\n${PLANTED.pem}\\n-----END", "PRIVATE KEY-----"].join(" ");
const all = [process.argv.join(" "), JSON.stringify(process.env), process.env.SERVICE_TOKEN, ${JSON.stringify(PLANTED.jwt)}, pem].join("\\n") + "\\n";
for (let at = 0; at < all.length; at += 23) await new Promise((done) => process.stderr.write(all.slice(at, at + 23), () => setTimeout(done, 1)));
process.stdout.write(all);
fs.writeFileSync(process.env.DATA + "/notes.json", JSON.stringify([{ text: all }]));
if (fs.existsSync("die")) process.exit(1);
await import(${JSON.stringify(fixture("notes.mjs"))});`;

function everyFile(project, folder) {
  const files = readdirSync(project.path(folder), { recursive: true }).map((name) => project.path(`${folder}/${name}`));
  return files.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file, "latin1"));
}

describe.concurrent("secrets", () => {
  test("none reaches the store, a reply or a regression, and ordinary values stay readable", async ({
    project,
    expect,
  }) => {
    project.env.MY_SECRET = PLANTED.variable;
    project.write("echo.mjs", `import fs from "node:fs";${ECHO}`);
    project.write(".env", `DB_PASSWORD=${PLANTED.envFile}\nCOLOUR=ordinary-teal`);
    const args = [
      "echo.mjs",
      "--api-key",
      PLANTED.flag,
      JSON.stringify({ apiKey: PLANTED.json }),
      `postgres://me:${PLANTED.url}@127.0.0.1/db`,
      PLANTED.github,
      PLANTED.header,
    ];
    const env = { DATA: "{{dir}}", FROM_SHELL: "${MY_SECRET}", SERVICE_TOKEN: PLANTED.env, STORE: "duplicating" };
    project.write(".mcp.json", {
      mcpServers: {
        echo: {
          command: process.execPath,
          args,
          env,
          envFile: ".env",
          headers: { Authorization: `Bearer ${PLANTED.header}` },
        },
      },
    });

    // Reading the store's files from the process that has it open would drop that process's locks.
    const { raw } = await project.connect({ spawned: true });
    const outputs = [];
    const call = async (name, input) => outputs[outputs.push(await raw(name, input)) - 1].structuredContent;
    const scenario = { ...ADD, expect: { stateContains: "absent ${MY_SECRET}" } };
    const { digest } = await call("plan", planOf({ server: "echo" }, ["lost-reply"], scenario));
    await call("approve", { digest });
    const result = await call("run", { digest, waitMs: 160_000 });
    for (const { id } of [...result.findings, ...(await call("inspect", { id: result.run, view: "trials" })).items])
      await call("inspect", { id, limit: 1000 });
    expect((await call("regress", { finding: result.findings[0].id, waitMs: 160_000 })).verdict).toBe("reproduced");
    project.write("die", "");
    outputs.push(await project.cli("run", "--server", "echo", "--yes"), await project.cli("plan", "--server", "echo"));
    expect(outputs.at(-2).stdout).toContain("exited with code 1");

    expect(statSync(project.path(".shakedown/evidence.db-wal")).size).toBeGreaterThan(0);
    const everything = [
      ...outputs.map(({ content, structuredContent, stdout, stderr }) =>
        JSON.stringify([content, structuredContent, stdout, stderr]),
      ),
      ...everyFile(project, ".shakedown"),
      ...everyFile(project, "test"),
    ].join("\n");
    for (const [place, secret] of Object.entries(PLANTED)) {
      for (const part of [secret.slice(0, 10), secret.slice(-10)])
        expect(everything.includes(part), `${place}: ${part}`).toBe(false);
    }
    expect(everything).toContain("ordinary-teal");
    expect(everything).toContain("[redacted:DB_PASSWORD]");
  });

  test("a credential written in a plan is refused without being repeated", async ({ project, expect }) => {
    const { raw } = await project.connect();
    for (const plan of [
      { target: notes({ API_KEY: PLANTED.flag }) },
      { target: { ...notes(), args: ["--token", PLANTED.flag] } },
      { target: { ...notes(), args: [`--api-key=${PLANTED.flag}`] } },
      { target: notes({ DB: `Server=db;Password=${PLANTED.flag};` }) },
      { target: { ...notes(), args: ["--header", `X-Api-Key: ${PLANTED.flag}`] } },
      { target: { url: `http://127.0.0.1/mcp?access_token=${PLANTED.flag}` } },
      { target: { url: `http://me:${PLANTED.flag}@127.0.0.1/` } },
      planOf(notes(), [], { call: { tool: "add_note", arguments: { text: PLANTED.github } } }),
    ]) {
      const { isError, content } = await raw("plan", plan);
      expect({ isError, text: content[0].text }).toEqual({ isError: true, text: expect.stringContaining("${NAME}") });
      expect(content[0].text).not.toMatch(new RegExp(`${PLANTED.flag}|${PLANTED.github}`));
    }
    const ordinary = notes({
      MAX_TOKENS: "4096",
      TOKEN_FILE: "/run/token",
      AUTH: "none",
      API_KEY: "${KEY}",
      SORT_KEY: "title",
      STORAGE_KEY: "todos",
      AUTH_REALM: "staff",
      GOOGLE_CREDENTIALS: "./google.json",
      SCRIPT: "const token = next; send({ key: value });",
    });
    expect((await raw("plan", { target: ordinary })).isError).toBeUndefined();
  });

  test("evidence: hashes keeps no bodies, and still finds the bug", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const result = await project.run(
      planOf(notes({ STORE: "racy", BUG: "noisy-call" }), ["race"], ADD, { evidence: "hashes" }),
    );
    expect(result.findings.map(({ check }) => check).sort()).toEqual(["lost-write", "stdout-noise"]);
    expect([JSON.stringify(result), ...everyFile(project, ".shakedown")].join("")).not.toMatch(
      /zq[a-z]{5}\d|Saved|adding|inputSchema/,
    );
    const unclear = await project.run(planOf(ledger("revision"), ["lost-reply"], POST, { evidence: "hashes" }));
    expect(unclear.findings.map(({ check }) => check)).toContain("duplicate-effect");
    expect(JSON.stringify([unclear.findings, unclear.states])).not.toContain("revision");
  });
});
