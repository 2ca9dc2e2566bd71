import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect } from "vitest";
import { fillText } from "../../dist/src/engine/plan/placeholders.js";
import { environmentFor, storable } from "../../dist/src/engine/plan/storable.js";
import { Workspace } from "../../dist/src/engine/project/workspace.js";
import { filesIn, keyring } from "../support/planted-secrets.js";
import { test } from "../support/project.js";

const PASSWORD = "madeup horse 42";
const KEY_FILE = ".local/state/mcp-shakedown/vault.key";

const planFor = (project) => ({
  target: keyring(project, { password: PASSWORD }),
  scenarios: [{ call: { tool: "login", arguments: { password: PASSWORD } }, expect: { fails: true } }],
  faults: [],
});
const holding = (project, text = "madeup") =>
  Object.entries(filesIn(project.root)).flatMap(([name, bytes]) => (bytes.includes(text) ? name : []));

describe.concurrent("a credential written out in a plan", () => {
  test("runs though each call starts a new server, and its regression takes it from the vault or a variable", async ({
    project,
  }) => {
    const once = async (name, input) => {
      const { call, client } = await project.connect();
      return call(name, input).finally(() => client.close());
    };
    const plan = planFor(project);
    const { digest } = await once("plan", plan);
    expect([existsSync(project.path(".shakedown")), existsSync(join(project.home, KEY_FILE))]).toEqual([false, false]);
    await once("approve", { digest, plan });
    const { findings } = await once("run", { digest, waitMs: 160_000 });
    const { verdict, file, details } = await once("regress", { finding: findings[0].id, waitMs: 160_000 });
    expect(verdict).toBe("reproduced");
    expect(holding(project)).toEqual([]);
    for (const path of [join(project.home, KEY_FILE), project.path(".shakedown/evidence.db-vault")])
      expect(statSync(path).mode & 0o777).toBe(0o600);

    const [, variable] = /"password": "\$\{(SHAKEDOWN_SECRET_PASSWORD_[A-Z]{6})\}"/.exec(project.read(file));
    expect(details.join("\n")).toContain(variable);
    const pinned = /[0-9a-f]{64}/.exec(project.read(file.replace(".json", ".test.mjs")))[0];
    const verify = () => project.cli("verify", file, "--approve", pinned);
    // A copy of the project, its store included, gives nothing away to someone without the key.
    rmSync(join(project.home, KEY_FILE));
    expect(await verify()).toMatchObject({ code: 2, stderr: expect.stringContaining(variable) });
    project.env[variable] = PASSWORD;
    expect((await verify()).code).toBe(1);
  });

  test("is kept out of what is made of a regression that holds it, also with no home to write to", async ({
    project,
  }) => {
    writeFileSync(join(project.home, ".local"), "");
    const { target, scenarios } = planFor(project);
    const regression = { format: "shakedown-regression", version: 1, check: "expectation", control: "once" };
    project.write("old.json", { ...regression, target, scenario: scenarios[0], limits: { repeat: 1 } });
    expect((await project.cli("verify", "old.json", "--yes")).code).toBe(1);
    const minimized = await project.cli("minimize", "old.json", "--budget", "2", "--repeats", "1", "--yes", "--json");
    expect(minimized.json.verdict).toBe("minimized");
    expect((await project.cli("bundle", "old.json", "--out", "bundle")).code).toBe(0);
    expect(holding(project)).toEqual(["old.json"]);
  });

  test("in a command's script reaches the command, and its regression's", async ({ project }) => {
    project.write("check.mjs", `console.error(process.argv[2]); process.exit(process.argv[2].length === 37 ? 1 : 0);`);
    const { call, raw } = await project.connect();
    const shell = `"${process.execPath}" check.mjs 'Authorization: Token madeup0123456789' {{dir}}`;
    const planned = await raw("plan", { command: { shell, times: 1 } });
    expect(JSON.stringify(planned)).not.toContain("madeup");
    const { digest } = planned.structuredContent;
    await call("approve", { digest });
    const { findings } = await call("run", { digest, waitMs: 160_000 });
    expect((await call("regress", { finding: findings[0].id, waitMs: 160_000 })).verdict).toBe("reproduced");
    expect(holding(project)).toEqual([]);
  });

  test("is replaced wherever the plan has it, by variables that mean the same; test data stays", ({ project }) => {
    const workspace = new Workspace({ cwd: project.root, environment: project.env });
    project.defer(() => workspace.close());
    const call = (given) => ({ tool: "login", arguments: given });
    const secret = 'madeup"\\${A}1';
    const plan = {
      target: {
        command: "node",
        args: ["swordfish.js", "user=me password=madeup99"],
        previous: { args: ["old.js", "madeup99"] },
      },
      scenarios: [
        {
          files: { "users.json": JSON.stringify([{ apiKey: "madeup77key" }]), "old.txt": 'madeup"1 and C:\\madeup99' },
          setup: [
            call({ password: secret }),
            call({ password: "${UNSET:-madeup55}" }),
            call({ password: "swordfish" }),
          ],
          call: call({ user: { passphrase: 'madeup"1' }, body: JSON.stringify({ again: 'madeup"1' }) }),
          expect: { stateLacks: "is swordfish" },
        },
      ],
    };
    const stored = storable(plan, workspace);
    expect(JSON.stringify(stored).match(/madeup|swordfish.../g)).toEqual(["swordfish.js"]);
    const filled = (document) => {
      const environment = environmentFor(document, workspace);
      const fill = (text) => fillText(text, ({ name, fallback }) => environment[name] ?? fallback);
      return JSON.stringify(document, (_, value) => (typeof value === "string" ? fill(value) : value));
    };
    expect(filled(stored)).toBe(filled(plan));
    expect(storable(stored, workspace)).toBe(stored);

    const data = ["test", "1234", "wrong-password", "{{token}}", "pass-word-{{n}}", "${PASSWORD}"];
    const ordinary = {
      scenarios: [
        { setup: data.map((password) => call({ password })), call: call({ pageToken: "page0123456789abcdef" }) },
      ],
    };
    expect(storable(ordinary, workspace)).toBe(ordinary);
  });
});
