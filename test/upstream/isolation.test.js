// Without forward, nothing of a target's reaches the real API, and the target has nothing that would let it.
import { createServer } from "node:net";
import { describe } from "vitest";
import { hasNetworkNamespaces } from "../../dist/src/engine/process/network-namespace.js";
import { causes } from "../protocol/support.js";
import { environmentAs, runAs } from "../support/platforms.js";
import { NO_LATE_WRITES, test } from "../support/project.js";
import { ADD_NOTE, callOf, planWith, realApi, replyIn, requestsIn, wrapper } from "../support/wrapper.js";

const confined = hasNetworkNamespaces();

async function environmentIn(project, target, given) {
  const reply = JSON.parse(
    await replyIn(project, await project.run(planWith(target, [], callOf("environment", given)))),
  );
  return { ...reply, ...JSON.parse(reply.given.split(" ").reverse().join("")) };
}

/** Stands for a database: it speaks first, and no HTTP. */
async function greeter(project) {
  const server = createServer((socket) => socket.on("error", () => {}).end("hello"));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  project.defer(() => server.close());
  return server.address().port;
}

describe.concurrent("beside a stand-in", () => {
  test("credentials are made up in the likeness of the real ones, and HOME is scratch", async ({ project, expect }) => {
    project.env.NOTES_TOKEN = "nt_live_0123456789abcdef0123";
    const { API_TOKEN, HOME } = await environmentIn(project, wrapper());
    expect(API_TOKEN).toMatch(/^nt_live_[0-9a-f]{20}$/);
    expect(API_TOKEN).not.toBe(project.env.NOTES_TOKEN);
    expect(HOME.startsWith(project.tmp)).toBe(true);
    expect(project.leftovers()).toEqual([]);
  });

  test("so are those of an envFile and of a host's entry", async ({ project, expect }) => {
    const { command, args } = wrapper();
    const real = "a1b2c3d4e5f6a7b8c9d0";
    project.write(".mcp.json", { mcpServers: { notes: { command, args, env: { API_TOKEN: real } } } });
    for (const target of [
      { server: "notes" },
      { command, args, envFile: project.write(".env", `API_TOKEN=${real}\n`) },
    ]) {
      const { API_TOKEN } = await environmentIn(project, target);
      expect([API_TOKEN.length, API_TOKEN === real]).toEqual([real.length, false]);
    }
  });

  test("a made-up value that is not used as a credential is only a warning in a reply", async ({ project, expect }) => {
    project.env.TOKEN_SYMBOL = "USDC";
    const plan = planWith(wrapper("", { TOKEN_SYMBOL: "${TOKEN_SYMBOL}" }), [], callOf("get_price"));
    expect(causes(await project.run(plan))).toEqual(["warning secret-leak reply"]);
  });

  test("a variable that is no credential must still be set", async ({ project, expect }) => {
    const result = await project.run(planWith(wrapper("", { TEAM: "${TEAM}" }), []));
    expect(result).toMatchObject({ code: 2, error: expect.stringMatching(/environment: TEAM\./) });
  });

  test.skipIf(!confined)(
    "the target has only loopback, and of this machine's ports only its database",
    async ({ project, expect }) => {
      const port = await greeter(project);
      project.env.DATABASE_URL = `postgres://app:s3cretpassw0rd@localhost:${port}/notes`;
      const target = wrapper("", { DATABASE_URL: "${DATABASE_URL}" });
      expect(await environmentIn(project, target, { port })).toMatchObject({
        interfaces: ["lo"],
        greeting: "hello",
        DATABASE_URL: project.env.DATABASE_URL,
      });
      expect((await project.cli("plan", "plan.json")).stdout).toMatch(
        new RegExp(`network namespace.*${port}[^]*made-up values: NOTES_TOKEN`),
      );
    },
  );

  test.skipIf(!confined).for([
    ["TUNNEL", "socks5://127.0.0.1:PORT/{{trial}}"],
    ["MAIL", "smtp://127.0.0.1:PORT"],
    ["ALL_PROXY", "127.0.0.1:PORT"],
    ["PROXY_PORT", "PORT"],
    ["JAVA_OPTS", "-DsocksProxyPort=PORT"],
  ])("%s=%s is no database", async ([name, value], { project, expect }) => {
    const target = wrapper("", { [name]: value.replace("PORT", "4555"), PREFIX: "{{trial}}" });
    const { review } = (await project.cli("plan", project.write("plan.json", planWith(target, [])), "--json")).json;
    expect(review).toContain("ports of this machine: 5432, 3306, 6379, 27017.");
  });

  test("of the passwords, only a database's stay real", async ({ project, expect }) => {
    const names = ["JIRA_PASSWORD", "PGPASSWORD", "APP_DB_PASS", "STORE_PASSWORD", "STORE_MAIL_PASSWORD"];
    for (const [index, name] of names.entries()) project.env[name] = `real${index}passw0rd${index}`;
    const passed = Object.fromEntries(names.map((name) => [name, `\${${name}}`]));
    project.write("plan.json", planWith(wrapper("", { ...passed, STORE_HOST: "localhost", PREFIX: "{{trial}}" }), []));
    const { review } = (await project.cli("plan", "plan.json", "--json")).json;
    expect(review).toContain("made-up values: JIRA_PASSWORD, STORE_MAIL_PASSWORD, NOTES_TOKEN.");
    expect(review).toContain("stay real, for its database: PGPASSWORD, APP_DB_PASS, STORE_PASSWORD.");
  });

  test.skipIf(!confined)("a client that ignores us reaches nothing, and the run stops", async ({ project, expect }) => {
    const api = await realApi(project);
    const { command, args, env } = wrapper("one-attempt", { API: api.url });
    const target = { command: "env", args: ["-u", "NODE_OPTIONS", command, ...args], env };
    const result = await project.run(planWith(target, undefined));
    expect(result).toMatchObject({
      verdict: "inconclusive",
      reason: expect.stringMatching(/^The stand-in saw no request from add_note/),
    });
    expect(api.requests).toEqual([]);
    expect((await project.items(result.run, "trials")).filter(({ verdict }) => verdict === "pass")).toEqual([]);
  });

  test("with no namespace the review says so, and an API on this machine is still answered by us", async ({
    project,
    expect,
  }) => {
    const api = await realApi(project);
    const env = environmentAs(project, "linux");
    const result = await runAs(project, env, planWith(wrapper("no-key", { API: api.url }), ["upstream-lost-reply"]));
    expect(causes(result)).toEqual(["error duplicate-effect upstream"]);
    expect(api.requests).toEqual([]);
    expect((await project.start(["plan", "plan.json"], { env }).ended).stdout).toMatch(
      /NOT CONFINED.*may reach the real API/,
    );
  });

  test("prepare has the real HOME, and the review says so", async ({ project, expect }) => {
    const script = project.write("prepare.cjs", 'require("fs").writeFileSync("home.txt", process.env.HOME)');
    await project.run(planWith({ ...wrapper(), prepare: [process.execPath, script, "{{dir}}"] }, []));
    expect(project.read("home.txt")).toBe(project.home);
    expect((await project.cli("plan", "plan.json", "--json")).json.review).toMatch(
      /Before each trial.*\n.*\n {2}NOT CONFINED: that runs with your real HOME, files and network/,
    );
  });

  test("a call that makes no request stops the run", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const result = await project.run(planWith(wrapper(), undefined, callOf("local")));
    expect(result).toMatchObject({ code: 3, reason: expect.stringMatching(/saw no request from local/) });
  });

  test("an HTTP target is reached on its port", async ({ project, expect }) => {
    const target = { ...wrapper("no-key", { PORT: "{{port}}" }), url: "http://127.0.0.1:{{port}}/mcp" };
    const result = await project.run(planWith(target, ["upstream-lost-reply"]));
    expect(causes(result)).toEqual(["error duplicate-effect upstream"]);
  });

  test("requests stand between the frames that caused them, redacted", async ({ project, expect }) => {
    const result = await project.run(planWith(wrapper("key-in-url"), []));
    const [trial] = await project.items(result.run, "trials");
    const frames = await project.items(trial.id, "frames");
    const at = frames.findIndex(({ kind }) => kind === "upstream");
    expect([frames[at - 1].message.method, frames[at + 1].message.id]).toEqual([
      "tools/call",
      frames[at - 1].message.id,
    ]);
    expect((await requestsIn(project, result))[0]).toMatchObject({
      url: "https://api.notes.test/v1/notes?key=[redacted:NOTES_TOKEN]",
      headers: { authorization: "Bearer [redacted:NOTES_TOKEN]" },
    });
  });

  test("a body past the limit ends the trial", async ({ project, expect }) => {
    const result = await project.run(
      planWith(wrapper("one-attempt"), [], callOf("upload", { bytes: 17 * 1024 * 1024 })),
    );
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("limit of 16 MiB") });
    expect(result.reason).not.toContain("saw no request");
  });
});

test("by default the five faults, lost-reply and cancel run, and none that can harm local data", async ({
  project,
  expect,
}) => {
  const { command, args } = wrapper();
  const flags = [
    "--tool",
    "add_note",
    "--args",
    JSON.stringify(ADD_NOTE.call.arguments),
    "--json",
    "--",
    command,
    ...args,
  ];
  const { review, isolated } = (await project.cli("plan", "--upstream", ...flags)).json;
  expect(isolated).toBe(false);
  expect(review).toMatch(
    /Faults: lost-reply, cancel, .*upstream-error, upstream-lost-reply, upstream-rate-limit, upstream-hang, upstream-garbage\./,
  );
  expect(review).toMatch(/Left out on real data unless named: two-processes, kill, disk-full/);
  expect((await project.cli("plan", ...flags)).json.review).not.toContain("upstream");
});
