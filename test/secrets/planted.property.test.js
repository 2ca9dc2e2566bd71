import fc from "fast-check";
import { describe, expect } from "vitest";
import { FORMATS } from "../../dist/src/engine/report/list.js";
import { secretsIn, secretsInArguments } from "../../dist/src/engine/secrets/names.js";
import { Redactor } from "../../dist/src/engine/secrets/redactor.js";
import { RunRedactor } from "../../dist/src/engine/trial/run-redactor.js";
import { filesIn, IN_ANY_TEXT, keyring, leaks, plantings, scriptOf, settingsOf } from "../support/planted-secrets.js";
import { test } from "../support/project.js";
import { connect, shakedown } from "../traffic/support.js";

const SEED = 20_261_225;
const [ofRun, ofProxy] = fc.sample(plantings, { seed: SEED, numRuns: 2 });

const reports = (name) => [...FORMATS.keys()].flatMap((format) => ["--report", `${format}=out/${name}.${format}`]);
const wordsOf = (secrets) => settingsOf(secrets, IN_ANY_TEXT).flatMap(([, value]) => ["--option", value]);
const passed = (secrets) => IN_ANY_TEXT.map((kind) => secrets[kind]);

/**
 * A CLI and a server on one project, whose every reply is kept. The server holds the store open, so that its log is
 * still there at the end. `expectNoLeak` looks at all files but the user's own.
 */
async function watched(project) {
  const replies = [];
  const { raw } = await project.connect();
  return {
    async cli(...args) {
      const ended = await project.cli(...args);
      replies.push(ended.stdout, ended.stderr);
      return ended;
    },
    async call(name, input) {
      const reply = await raw(name, input);
      replies.push(JSON.stringify(reply));
      expect(reply.isError, reply.content[0].text).toBeUndefined();
      return reply.structuredContent;
    },
    expectNoLeak(planting, own, written) {
      const files = { ...filesIn(project.root), ...filesIn(project.home), replies: replies.join("\n") };
      for (const name of written) expect(files[name]?.length, name).toBeGreaterThan(0);
      for (const [name, bytes] of Object.entries(files))
        expect(leaks(planting, [bytes]).length > 0 && [name, leaks(planting, [bytes])]).toEqual(
          own.includes(name) && [name, expect.any(Array)],
        );
    },
  };
}

describe.concurrent("secrets planted in every place and encoding", () => {
  test("are found by the search, and not after a trial's or a recording's redaction", () => {
    const property = fc.property(fc.noShrink(plantings), (planting) => {
      const { inConfig, inArguments } = planting;
      const given = [
        ...settingsOf(inConfig).flatMap(([name, value]) => secretsIn(name, value)),
        ...secretsInArguments(wordsOf(inArguments)),
      ];
      const { structured, texts, log } = scriptOf(planting, [...Object.values(inConfig), ...passed(inArguments)]);
      const events = [
        { kind: "received", message: { result: { structured, texts } } },
        ...log.map((text) => ({ kind: "stderr", text })),
      ];
      expect(leaks(planting, [JSON.stringify(events)]).length).toBeGreaterThan(200);
      const [ofTrial, redactor] = [new RunRedactor(given), new Redactor(given)];
      for (const redact of [(event) => ofTrial.event(event, { calls: [] }), (event) => redactor.traffic(event)])
        expect(leaks(planting, [JSON.stringify(events.map(redact))])).toEqual([]);
    });
    fc.assert(property, { seed: SEED, numRuns: 10 });
  });

  test("are in nothing that a run stores, reports, exports or replies", async ({ project }) => {
    const { inConfig, inEnvFile, inArguments, inPlan, password } = ofRun;
    const given = [...Object.values(inConfig), ...Object.values(inEnvFile), ...passed(inArguments), ...passed(inPlan)];
    const { command, args, env } = keyring(project, scriptOf(ofRun, [...given, password]));
    const lines = settingsOf(inEnvFile).map(([name, value]) => `FILE_${name}="${value}"`);
    const entry = {
      command,
      args: [...args, ...wordsOf(inArguments)],
      envFile: project.write(".env", lines.join("\n")),
    };
    project.write(".mcp.json", { mcpServers: { keys: { ...entry, env: Object.fromEntries(settingsOf(inConfig)) } } });
    const inline = settingsOf(inPlan, IN_ANY_TEXT).map(([name, value]) => [`PLAN_${name}`, value]);
    const plan = {
      target: { server: "keys", env: { ...env, ...Object.fromEntries(inline) } },
      scenarios: [
        {
          setup: [{ tool: "login", arguments: { password: password.value, secret: ofRun.numbers.inPlan.value } }],
          call: { tool: "reveal" },
          expect: { replyContains: `Not ${password.value}` },
        },
      ],
      faults: [],
    };

    const { cli, call, expectNoLeak } = await watched(project);
    const { digest } = await call("plan", plan);
    await call("approve", { digest });
    const { run, findings } = await call("run", { digest, waitMs: 160_000 });
    const { id: finding } = findings.find(({ check }) => check === "expectation");
    for (const { id } of [{ id: finding }, ...(await call("inspect", { id: run, view: "trials" })).items])
      await call("inspect", { id, limit: 1000 });
    await call("inspect", { id: run, view: "plan" });
    // It reproduces only if the login got the very password, and its secret as a number.
    const { verdict, file } = await call("regress", { finding, waitMs: 160_000 });
    expect(verdict).toBe("reproduced");
    await cli("report", run, ...reports("run"));
    await cli("bundle", finding, "--out", "out/bundle");
    await cli("run", project.write("plan.json", plan), "--yes", "--shard", "1/1", "--bundle", "out/shard");
    expectNoLeak(
      ofRun,
      [".env", ".mcp.json", "plan.json"],
      [
        ...[".shakedown/evidence.db", ".shakedown/evidence.db-wal", ".shakedown/evidence.db-vault", file],
        ...["out/bundle/regression.json", "out/bundle/evidence.json", "out/shard/evidence.json"],
        ...[...FORMATS.keys()].map((format) => `out/run.${format}`),
      ],
    );
  });

  test("are in nothing that a proxy records, or that is made of its recording", async ({ project }) => {
    const { inConfig, inArguments, password } = ofProxy;
    const given = [...Object.values(inConfig), ...passed(inArguments), password];
    const { command, args, env } = keyring(project, scriptOf(ofProxy, given));
    const { cli, call, expectNoLeak } = await watched(project);
    await call("approve", { digest: (await call("plan", { target: { command } })).digest });

    const login = { password: password.value, secret: ofProxy.numbers.inPlan.value };
    const proxy = shakedown("proxy", "--name", "keys", "--", command, ...args, ...wordsOf(inArguments));
    const live = await connect(project, proxy, { env: { ...env, ...Object.fromEntries(settingsOf(inConfig)) } });
    expect(await live.call("login", login)).toBe(`Welcome, ${password.value}`);
    expect(leaks(ofProxy, [JSON.stringify(await live.raw("reveal"))]).length).toBeGreaterThan(150);
    await live.close();

    expect((await cli("export", "keys", "out/keys.vcr")).stdout).toContain("Secrets are redacted");
    await cli("report", "keys", ...reports("keys"));
    await cli("plan", "--from", "keys#2");
    await call("inspect", { id: "keys", limit: 1000 });
    const replayed = await connect(project, shakedown("replay", "out/keys.vcr"));
    expect(await replayed.call("login", login)).toMatch(/^Welcome, \[redacted:password/);
    expect(leaks(ofProxy, [JSON.stringify(await replayed.raw("reveal"))])).toEqual([]);
    await replayed.close();
    // MCP-RES has no way to tell of a recording.
    const written = [...FORMATS.keys()].filter((format) => format !== "mcp-res").map((format) => `out/keys.${format}`);
    expectNoLeak(ofProxy, [], [".shakedown/evidence.db-wal", "out/keys.vcr", ...written]);
  });
});
