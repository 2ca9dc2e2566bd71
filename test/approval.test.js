import { createHash } from "node:crypto";
import { cpSync, existsSync, readFileSync, renameSync, statSync, writeFileSync } from "node:fs";
import { hostname, userInfo } from "node:os";
import { describe } from "vitest";
import { sqliteDriver } from "../dist/store/driver.js";
import { withAlteredNode } from "./support/altered-node.js";
import { ADD, entries, notes, planOf } from "./support/plans.js";
import { environmentAs } from "./support/platforms.js";
import { launch, Project, test } from "./support/project.js";

const logged = (project, env) => notes({ LOG: project.path("log"), ...env });

const YES = { action: "accept", content: { approve: true } };

const cliWhere = (project, change, ...args) => project.start(args, withAlteredNode(project, change)).ended;

const ON_ANOTHER_NETWORK = 'os.hostname = () => "dhcp-17.hotel"';

/** An approved plan that is quick to run. */
async function approved(project, command = { run: ["true", "{{dir}}"], times: 1 }) {
  const file = project.write("plan.json", { command });
  const { digest } = (await project.cli("plan", file, "--json")).json;
  await project.cli("approve", digest, file);
  return digest;
}

describe.concurrent("the gate", () => {
  test("run refuses before approval and after any change, and plan writes nothing", async ({ project, expect }) => {
    const { call } = await project.connect();
    const entry = logged(project);
    const config = (changes) => project.write(".mcp.json", { mcpServers: { notes: { ...entry, ...changes } } });
    const planFile = (call = ADD.call) => project.write("plan.json", planOf({ server: "notes" }, [], { ...ADD, call }));
    config({});
    const { digest } = await call("plan", { file: planFile() });
    await expect(call("run", { digest })).rejects.toThrow(/not approved/);
    await expect(call("run", { digest: "0".repeat(64) })).rejects.toThrow(/not approved/);
    await call("inspect", {});
    expect(existsSync(project.path(".shakedown"))).toBe(false);

    await call("approve", { digest });
    for (const changes of [
      { command: "sh" },
      { args: [...entry.args, "-x"] },
      { env: { ...entry.env, MORE: "1" } },
      { cwd: ".." },
    ]) {
      config(changes);
      await expect(call("run", { digest })).rejects.toThrow(/has changed/);
    }
    config({});
    planFile({ tool: "add_note", arguments: { text: "other" } });
    await expect(call("run", { digest })).rejects.toThrow(/has changed/);
    expect(project.read("log")).toBe("");

    planFile();
    expect((await call("run", { digest })).verdict).toBe("pass");
  });

  test("the CLI needs --yes, the digest, or a stored approval", async ({ project, expect }) => {
    const file = project.write("plan.json", planOf(logged(project), []));
    const { digest } = (await project.cli("plan", file, "--json")).json;
    expect(await project.cli("run", file)).toMatchObject({ code: 2, stderr: expect.stringContaining(digest) });
    expect((await project.cli("run", file, "--approve", digest, "--fault", "race")).code).toBe(2);
    expect((await project.cli("approve", "1".repeat(64), file)).code).toBe(2);
    expect(project.read("log")).toBe("");
    expect((await project.cli("run", file, "--approve", digest)).code).toBe(0);
    expect((await project.cli("run", file)).code).toBe(2);
    expect((await project.cli("approve", digest, file)).code).toBe(0);
    expect((await project.cli("run", file)).code).toBe(0);
  });

  test("a copy of the project has the same digest and none of its approvals", async ({ project, expect }) => {
    const copy = new Project();
    project.defer(() => copy.remove());
    const planIn = (own) => own.write("plan.json", planOf(logged(own), []));
    const { digest } = (await project.cli("plan", planIn(project), "--json")).json;
    await project.cli("approve", digest, "plan.json");
    cpSync(project.root, copy.root, { recursive: true });
    expect((await copy.cli("plan", planIn(copy), "--json")).json.digest).toBe(digest);
    expect((await copy.cli("run", "plan.json")).code).toBe(2);
  });

  test("an approval outlasts the hostname, and holds for no other user, machine or file", async ({
    project,
    expect,
  }) => {
    await approved(project);
    const codeWhere = async (change) => (await cliWhere(project, change, "run", "plan.json")).code;
    const elsewhere = [
      'os.userInfo = () => ({ username: "another" })',
      'const read = fs.readFileSync; fs.readFileSync = (path, how) => path === "/etc/machine-id" ? "another" : read(path, how)',
    ];
    expect(await Promise.all([ON_ANOTHER_NETWORK, ...elsewhere].map(codeWhere))).toEqual([0, 2, 2]);

    const store = project.path(".shakedown/evidence.db");
    const { ino, birthtimeMs, ctimeMs } = statSync(store);
    writeFileSync(`${store}.copy`, readFileSync(store));
    renameSync(`${store}.copy`, store);
    expect((await project.cli("run", "plan.json")).code).toBe(2);
    // On a twin of this machine, the copy may get the very same inode. Not every file system knows a file's birth.
    const onTwin = `const stat = fs.statSync; fs.statSync = (path, how) => {
      const stats = stat(path, how); return how?.bigint && stats ? Object.assign(stats, { ino: ${ino}n }) : stats; }`;
    if (birthtimeMs > 0 && birthtimeMs !== ctimeMs) expect(await codeWhere(onTwin)).toBe(2);
  });

  test.for([
    ["darwin", "ioreg", '    "IOPlatformUUID" = "4C4C-0A1b"'],
    ["win32", "reg.exe", "    MachineGuid    REG_SZ    4C4C-0A1b"],
  ])("on %s the machine is known by its id", async ([system, tool, line], { project, expect }) => {
    const module = new URL("../dist/src/engine/process/machine-id.js", import.meta.url);
    const env = environmentAs(project, system, { [tool]: `#!/bin/sh\necho '${line}'` });
    const script = `import("${module}").then(({ machineIdByTool }) => console.log(machineIdByTool()))`;
    expect((await launch(process.execPath, ["-e", script], { env }).ended).stdout).toBe("4C4C-0A1b\n");
  });

  test("an approval of the first release holds, once where it covered one run", async ({ project, expect }) => {
    const digest = await approved(project, { run: ["true"], times: 1 });
    const store = project.path(".shakedown/evidence.db");
    const machine = existsSync("/etc/machine-id") ? readFileSync("/etc/machine-id", "utf8") : "";
    const place = [userInfo().username, hostname(), machine, project.root, `${statSync(store, { bigint: true }).ino}`];
    const db = new (sqliteDriver())(store);
    db.prepare("UPDATE approvals SET seal = ?").run(
      createHash("sha256")
        .update(JSON.stringify([digest, ...place]))
        .digest("hex"),
    );
    db.close();
    // Any use of the gate renews the seals.
    expect((await project.cli("run", "--", "true")).code).toBe(2);
    expect((await cliWhere(project, ON_ANOTHER_NETWORK, "run", "plan.json")).code).toBe(0);
    expect((await project.cli("run", "plan.json")).stderr).toContain("used up");
  });

  test.for([
    ["by its button", { action: "decline" }, 0],
    ["in the field, however fast", { action: "accept", content: { approve: false } }, Number.POSITIVE_INFINITY],
  ])("the person sees the review, and a no is final: %s", async ([, no, personMs], { project, expect }) => {
    project.waits = { personMs };
    const asked = [];
    const answers = [YES, no];
    const { call } = await project.connect({ elicit: ({ params }) => asked.push(params) && answers.shift() });
    const first = await call("plan", planOf(notes(), []));
    expect((await call("approve", { digest: first.digest })).by).toBe("elicitation");
    expect(asked[0].message).toContain(first.review);
    expect(asked[0].requestedSchema.required).toEqual(["approve"]);
    expect(asked[0].requestedSchema.properties.approve).not.toHaveProperty("default");

    const plan = planOf(notes(), ["race"]);
    const { digest } = await call("plan", plan);
    for (const tool of ["approve", "approve", "run"])
      await expect(call(tool, { digest })).rejects.toThrow(/user declined/);
    for (const args of [[], ["--approval", "client"]])
      await expect((await project.connect({ args })).call("approve", { digest, plan })).rejects.toThrow(
        /user declined/,
      );
    expect(asked).toHaveLength(2);
    expect((await project.cli("approve", digest)).code).toBe(0);
  });

  test.for([
    ["accepts unseen", () => ({ action: "accept", content: {} })],
    ["answers with text", () => ({ action: "accept", content: { approve: "false" } })],
    ["cancels", () => ({ action: "cancel" })],
    ["declines", () => ({ action: "decline" })],
    ["fails", () => Promise.reject(new Error("no way to ask"))],
  ])(
    "a host that %s approves nothing, and each way that the reply names works",
    async ([, byItself], { project, expect }) => {
      project.waits = { personMs: Number.POSITIVE_INFINITY };
      const store = ["--store", "kept here.db"];
      let elicit = byItself;
      const { call } = await project.connect({ args: ["--approval", "person", ...store], elicit: () => elicit() });
      const refused = async (seed) => {
        const plan = planOf(notes(), [], ADD, { seed });
        const { digest } = await call("plan", plan);
        const { message } = await call("approve", { digest }).catch((error) => error);
        expect(message).toMatch(/nothing is approved.*--approval client/s);
        expect(message).not.toMatch(/user (declined|closed)/);
        await expect(call("run", { digest })).rejects.toThrow(/no(t|thing is) approved/);
        return { digest, plan, message };
      };

      const atTerminal = await refused(1);
      const typed = ["approve", atTerminal.digest, "--cwd", project.root, "--store", project.path("kept here.db")];
      expect(atTerminal.message).toContain(`shakedown ${typed.slice(0, -1).join(" ")} '${typed.at(-1)}'\n`);
      expect((await project.cli(...typed)).code).toBe(0);
      expect((await call("approve", { digest: atTerminal.digest })).by).toBe("terminal");

      const { digest, plan } = await refused(2);
      const headless = await project.connect({ args: ["--approval", "client", ...store], elicit: byItself });
      expect((await headless.call("approve", { digest, plan })).by).toBe("client");

      const askedAgain = await refused(3);
      elicit = () => YES;
      expect((await call("approve", { digest: askedAgain.digest })).by).toBe("elicitation");
    },
  );

  test("a host's own decline is not got round through a client that cannot ask", async ({ project, expect }) => {
    project.waits = { personMs: Number.POSITIVE_INFINITY };
    const { call } = await project.connect({ elicit: () => ({ action: "decline" }) });
    const plan = planOf(notes(), []);
    const { digest } = await call("plan", plan);
    await expect(call("approve", { digest })).rejects.toThrow(/host declined/);
    await expect((await project.connect()).call("approve", { digest, plan })).rejects.toThrow(/host declined/);
  });

  test("client never elicits, and person takes no client's word", async ({ project, expect }) => {
    const input = { file: project.write("plan.json", planOf(notes(), [])) };
    const lenient = await project.connect({ args: ["--approval", "client"], elicit: () => ({ action: "decline" }) });
    const { digest } = await lenient.call("plan", input);
    expect((await lenient.call("approve", { digest })).by).toBe("client");

    const strict = await project.connect({ args: ["--approval", "person"] });
    await expect(strict.call("run", { digest })).rejects.toThrow(/not approved/);
    await expect(strict.call("approve", { digest, plan: input })).rejects.toThrow(/only from a person/);
    await project.cli("approve", digest);
    expect((await strict.call("run", { digest })).verdict).toBe("pass");

    const inline = await strict.call("plan", planOf(notes(), [], ADD, { seed: 2 }));
    await expect(strict.call("approve", { digest: inline.digest })).rejects.toThrow(
      `shakedown approve ${inline.digest}`,
    );
    await expect(strict.call("run", { digest: inline.digest })).rejects.toThrow(/not approved/);
    expect((await project.cli("approve", inline.digest)).code).toBe(0);
    expect((await strict.call("run", { digest: inline.digest })).verdict).toBe("pass");
  });

  test("on real data an approval covers one run, harmful faults stay out, and a regression needs its own", async ({
    project,
    expect,
  }) => {
    project.write("data/notes.json", [{ text: "mine" }]);
    const { call } = await project.connect();
    const { digest, review } = await call(
      "plan",
      planOf(logged(project, { DATA: project.path("data"), STORE: "duplicating" })),
    );
    expect(review).toMatch(/^REAL DATA.*left behind/);
    await call("approve", { digest });
    const result = await call("run", { digest, waitMs: 160_000 });
    expect(JSON.stringify((await call("inspect", { id: result.run, view: "not-tested" })).items)).toMatch(/race.*kill/);
    const ran = (await project.items(result.run, "trials")).filter(({ verdict }) => verdict !== "skipped");
    expect(ran.map(({ fault }) => fault).join()).not.toMatch(/race|stall|cancel|signal|pipes-close|kill|disk-full/);
    expect(entries(project.read("log")).some(({ signal }) => signal)).toBe(false);
    expect(project.read("data/notes.json")).toContain("mine");
    await expect(call("run", { digest })).rejects.toThrow(/used up/);
    await expect(call("regress", { finding: result.findings[0].id })).rejects.toThrow(/Wrote .* real data/);
  });

  test("the review's counts are never exceeded", async ({ project, expect }) => {
    const plan = planOf(logged(project), undefined, { ...ADD, setup: [{ tool: "peek" }] }, { limits: { retries: 3 } });
    const { review } = (await project.cli("plan", project.write("plan.json", plan), "--json")).json;
    expect((await project.run(plan)).verdict).toBe("pass");
    const made = (tool) => entries(project.read("log")).filter(({ line }) => line?.includes(`"name":"${tool}"`)).length;
    const promised = (pattern) => Number(pattern.exec(review)[1]);
    expect(made("add_note")).toBeGreaterThan(50);
    expect(made("add_note")).toBeLessThanOrEqual(promised(/at most (\d+) times: /));
    expect(made("peek")).toBeLessThanOrEqual(promised(/once a trial \(at most (\d+)/));
    expect(made("list_notes")).toBeLessThanOrEqual(promised(/list_notes \{\}, at most (\d+)/));
  });
});
