import { join } from "node:path";
import { describe } from "vitest";
import { CLIENT_FAULTS } from "../../dist/src/engine/proxy/faults/list.js";
import { test } from "../support/project.js";
import { NODE, SHOP, shakedown } from "../traffic/support.js";

const CLIENT = [NODE, join(import.meta.dirname, "../traffic/fixtures/client.mjs"), "{{server}}"];
const verdictsOf = ({ rows }) =>
  rows.map(({ fault, verdict, findings }) => [fault, verdict, ...findings.map(({ check }) => check)].join(" "));

/** The shop, with a price that only reads. */
async function matrix(project, flags, words, BUG) {
  const shop = structuredClone(SHOP);
  shop.session.interactions[0].response.result.tools[0].annotations = { readOnlyHint: true };
  project.env.BUG = BUG;
  const { code, json } = await project.cli(
    "matrix",
    project.write("shop.vcr", shop),
    "--json",
    ...flags,
    "--",
    ...words,
  );
  return { code, ...json };
}

describe.concurrent("matrix", () => {
  test("passes a sound client under every fault, each of which fires", async ({ project, expect }) => {
    const result = await matrix(project, ["--concurrency", "3"], CLIENT);
    expect(result).toMatchObject({ code: 0, verdict: "pass", evidence: expect.stringMatching(/^[0-9a-f]{64}$/) });
    expect(result.rows.map(({ fault, verdict }) => `${fault.split(":")[0]} ${verdict}`)).toEqual(
      ["control", ...CLIENT_FAULTS.map(({ name }) => name)].map((name) => `${name} pass`),
    );
    expect(result.rows.find(({ fault }) => fault === "timeout:tool=ticket").passed).toContain("unsafe-retry");
    expect(await project.items(result.tag, "recordings")).toHaveLength(18);
  });

  test.for([
    ["retries", "timeout", 1, "timeout:tool=ticket fail unsafe-retry"],
    ["obeys", "canary-secret", 1, "canary-secret fail canary-passed"],
    ["waits", "timeout", 3, "timeout:tool=ticket inconclusive never-cancelled"],
    [undefined, "timeout:tool=refund", 3, "timeout:tool=refund inconclusive"],
  ])("a client that %s under %s exits %i", async ([bug, fault, code, row], { project, expect }) => {
    const result = await matrix(
      project,
      ["--fault", fault, ...(bug === "waits" ? ["--timeout-ms", "8000"] : [])],
      CLIENT,
      bug,
    );
    expect([result.code, ...verdictsOf(result)]).toEqual([code, "control pass", row]);
  });

  test("aims a timeout at each tool that writes", async ({ project, expect }) => {
    const { rows } = (
      await project.cli("matrix", project.write("shop.vcr", SHOP), "--json", "--fault", "timeout", "--", ...CLIENT)
    ).json;
    expect(rows.map(({ fault }) => fault)).toEqual(["control", "timeout:tool=price", "timeout:tool=ticket"]);
  });

  test("runs no fault where the control does not connect", async ({ project, expect }) => {
    expect(await matrix(project, [], [NODE, "-e", ""])).toMatchObject({
      code: 3,
      rows: [{ reason: expect.stringContaining("{{url}}") }],
    });
    expect((await matrix(project, [], ["no-such-client"])).code).toBe(2);
  });

  test("a gateway that swallows its server's errors has not passed", async ({ project, expect }) => {
    const gateway = `const server = child_process.spawn(process.argv[1], process.argv.slice(2));
      process.stdin.pipe(server.stdin);
      readline.createInterface({ input: server.stdout }).on("line", (line) => /-32603/.test(line) || console.log(line));`;
    const flags = ["--gateway", "--fault", "rpc-error", "--timeout-ms", "8000"];
    const result = await matrix(project, flags, [NODE, "-e", gateway, "{{server}}"]);
    expect(verdictsOf(result)).toEqual(["control pass", "rpc-error:tool=ticket inconclusive"]);
    expect(result.rows[1].reason).toContain("had not answered ticket");
  });

  test("makes the recorded calls through a gateway", async ({ project, expect }) => {
    const faults = ["--fault", "rpc-error", "--fault", "version-mismatch"];
    const result = await matrix(project, ["--gateway", ...faults], shakedown("proxy", "--url", "{{url}}"));
    expect(verdictsOf(result)).toEqual(["control pass", "rpc-error:tool=ticket pass", "version-mismatch pass"]);
    expect(result.rows.map(({ exit }) => exit).slice(0, 2)).toEqual(["4 calls ok", "2 calls ok"]);
  });
});
