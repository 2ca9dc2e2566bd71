import { describe, expect } from "vitest";
import { found } from "../support/plans.js";
import { filesIn, keyring } from "../support/planted-secrets.js";
import { NO_LATE_WRITES, test } from "../support/project.js";
import { connect, shakedown } from "../traffic/support.js";

const KEY = "live_madeup0123456789";
const ADD = { call: { tool: "add", arguments: { text: "{{token}}" } }, observe: { tool: "list" } };
const stored = (project) => Object.values(filesIn(project.path(".shakedown"))).join("");

describe.concurrent("redaction changes no verdict", () => {
  test.for([
    ["token", "%", "duplicates", ["error duplicate-effect lost-reply"]],
    ["url", "postgres://app:%@db.invalid/app", undefined, []],
  ])("a call's token is found in a field %s that holds %s", async ([FIELD, frame, BUG = "", findings], { project }) => {
    project.waits = NO_LATE_WRITES;
    const target = keyring(project, { frame }, { FIELD, BUG });
    const result = await project.run({ target, scenarios: [ADD], faults: ["lost-reply"] });
    expect(found(result)).toEqual(findings);
    expect(result.states[0].models).toContainEqual(expect.objectContaining({ part: expect.stringContaining(FIELD) }));
  });

  test.for([
    ["is required", "required"],
    ["ist erforderlich", "erforderlich"],
    [KEY, '"password":"live_'],
  ])("an expectation reads a password field that holds %s", async ([complaint, replyContains], { project }) => {
    const target = keyring(project, { complaint }, { FIELD: "password" });
    const scenario = { call: { tool: "add" }, expect: { replyContains } };
    expect(await project.run({ target, scenarios: [scenario], faults: [] })).toMatchObject({ verdict: "pass" });
    expect(stored(project)).not.toContain("madeup");
  });

  test("a state that holds a numeric credential is still read as JSON", async ({ project }) => {
    project.waits = NO_LATE_WRITES;
    const target = keyring(project, { listed: { apiKey: 918273645546, at: 19182736455461 } }, { BUG: "duplicates" });
    const call = { tool: "add", arguments: { text: "{{token}}", secret: 554637281934 } };
    const result = await project.run({ target, scenarios: [{ ...ADD, call }], faults: ["lost-reply"] });
    expect(found(result)).toEqual(["error duplicate-effect lost-reply"]);
    expect(result.states[0].models).toContainEqual(expect.objectContaining({ part: "entries.text" }));
    expect(stored(project)).toContain("19182736455461");
    // Nor is it given away doubled, by the control that varies numbers.
    expect(stored(project)).not.toMatch(/(?<!\d)918273645546|554637281934|1109274563868/);
  });

  test("a value that the state has shown does not seem to change once a reply calls it a token", async ({
    project,
  }) => {
    const target = keyring(project, { listed: { owner: KEY }, added: { token: KEY } });
    const { run } = await project.run({ target, scenarios: [ADD], faults: [] });
    const [{ id }] = await project.items(run, "trials");
    const frames = JSON.stringify(await project.items(id, "frames")).replaceAll("\\", "");
    expect(new Set(frames.match(/"owner":"[^"]*"/g))).toEqual(new Set([`"owner":"${KEY}"`]));
    expect(frames).toContain('"token":"[redacted:token field ');
  });

  test("redacted tokens lead to their own pages, in a replay and in a plan", async ({ project }) => {
    const { command, args } = keyring(project);
    const turn = async (server, order) => {
      const { call, close } = await connect(project, server);
      const { pages } = JSON.parse(await call("pages"));
      const read = [];
      for (const at of order) read.push(await call("page", pages[at]));
      await close();
      return { read, tokens: pages.map(({ token }) => token) };
    };
    const live = await turn(shakedown("proxy", "--name", "book", "--", command, ...args), [0, 1, 2]);
    expect(live.tokens.filter((token) => stored(project).includes(token))).toEqual([]);
    const from = ["--from", "book#3", "--fault", "none"];
    expect((await project.cli("plan", ...from)).stdout).toContain(
      'calls page {"token":"{{setup.0.result.pages.1.token}}"}',
    );
    expect((await project.cli("run", ...from, "--yes", "--json")).json.verdict).toBe("pass");
    expect((await turn(shakedown("replay", "book"), [2, 0, 1, 0])).read).toEqual([
      "Page 2",
      "Page 0",
      "Page 1",
      "Page 0",
    ]);
  });
});
