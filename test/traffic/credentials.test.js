import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { maskVolatile } from "../../dist/src/engine/base/mask.js";
import { HistoryWriter } from "../../dist/src/engine/trial/history-writer.js";
import { RunRedactor } from "../../dist/src/engine/trial/run-redactor.js";
import { test } from "../support/project.js";
import { connect, NODE, NOTES, record, recordings, shakedown } from "./support.js";

const stored = (project) =>
  readdirSync(project.path(".shakedown"), { withFileTypes: true })
    .filter((file) => file.isFile())
    .map(({ name }) => readFileSync(project.path(`.shakedown/${name}`), "latin1"))
    .join("");

/** Wraps the notes server, with credentials in its arguments, and gives the wrapped command line. */
async function wrapped(project) {
  const args = [NOTES[1], "--api-key", "madeupKEY55xx", "--db", "postgres://u:madeupPW44@localhost/x"];
  project.write(".mcp.json", { mcpServers: { w: { command: NODE, args } } });
  await project.cli("wrap", "w", "--write");
  const entry = JSON.parse(project.read(".mcp.json")).mcpServers.w;
  return [entry.command, ...entry.args];
}

describe.concurrent("credentials", () => {
  test("a run sends back the token and id that its own setup got, and stores no token", async ({ project }) => {
    const login = join(import.meta.dirname, "fixtures/login.mjs");
    const { call, close } = await connect(project, shakedown("proxy", "--name", "login", "--", NODE, login));
    const { accessToken } = JSON.parse(await call("login"));
    await call("share", { header: `Bearer ${accessToken}`, ticketId: Number(/\d+/.exec(await call("open"))) });
    await close();
    const { json } = await project.cli("run", "--from", "login", "--yes", "--json");
    expect(json).toMatchObject({ verdict: "fail", findings: [{ check: "expectation" }] });
    expect(stored(project)).toContain("[redacted:accessToken field ");
    expect(stored(project)).not.toContain("madeupTOK");
  });

  test("a run's history keeps test data and ordinary fields, and tells credentials apart", () => {
    const history = { events: [], calls: [{ arguments: { password: "given123" } }] };
    const journal = new HistoryWriter(
      history,
      new RunRedactor(),
      () => {},
      () => {},
    );
    const seen = (value) => {
      journal.record({ kind: "received", session: 0, message: { id: 1, result: { text: JSON.stringify(value) } } });
      return JSON.parse(history.events.at(-1).message.result.text);
    };
    const plain = {
      token: "abc12345",
      key: "k1234567",
      password: "given123",
      secret: "zqabcde0000c001",
      apiKey: "required",
    };
    expect(seen(plain)).toEqual(plain);
    const [a, b, again, ...ids] = ['one"1\\pw', "other2pw", 'one"1\\pw', crypto.randomUUID(), crypto.randomUUID()].map(
      (password) => seen({ password }).password,
    );
    for (const value of [a, b, ...ids]) expect(value).toMatch(/^\[redacted:password field [\w-]+\]$/);
    expect(again).toBe(a);
    expect(maskVolatile(b)).not.toBe(maskVolatile(a));
    expect(ids[0]).not.toBe(ids[1]);
    expect(maskVolatile(ids[0])).toBe(maskVolatile(ids[1]));
  });

  test("those in a wrapped entry's arguments are read from it", async ({ project }) => {
    const { call, close } = await connect(project, await wrapped(project));
    await call("add", { title: "milk" });
    await close();
    const ran = await project.cli("run", "--from", "w#1", "--env", "NOTES={{dir}}/x", "--fault", "none", "--yes");
    expect(ran).toMatchObject({ code: 0 });
    expect(await recordings(project)).toHaveLength(1);
    expect(`${ran.stdout}${ran.stderr}${stored(project)}`).not.toMatch(/madeup(KEY|PW)/);
  });
});

describe.concurrent("naming a server", () => {
  test("lock and diff read the server behind a config's entry, and wrap asks for a name", async ({ project }) => {
    await wrapped(project);
    expect((await project.cli("lock", "n.lock", "--server", "w")).stdout).toContain("Locked notes");
    const changed = `CONTRACT=${project.write("c.json", { instructions: "Be brief." })}`;
    expect((await project.cli("diff", "n.lock", "--config", ".mcp.json", "--env", changed)).code).toBe(1);
    expect(await recordings(project)).toEqual([]);
    expect((await project.cli("wrap")).stderr).toMatch(/wrap NAME.*\n- shakedown wrap "w"/);
  });

  test("lock fills an entry's variables as a trial does", async ({ project }) => {
    project.write(".env", `SCRIPT=${NOTES[1]}`);
    project.write(".mcp.json", { mcpServers: { e: { command: NODE, args: ["${SCRIPT}"], envFile: ".env" } } });
    expect((await project.cli("lock", "e.lock", "--server", "e")).stdout).toContain("Locked notes");
  });

  test("a review lists the likeliest inherited variables first", async ({ project }) => {
    await record(project, "notes", ({ call }) => call("list"), { AAA: "1", DB_URL: "x", NOTES: "n.jsonl" });
    expect((await project.cli("plan", "--from", "notes#1")).stdout).toContain("inherited NOTES, DB_URL, AAA");
  });
});
