import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { describe, expect } from "vitest";
import { until } from "../../dist/src/engine/base/wait.js";
import { CLIENT_FAULTS } from "../../dist/src/engine/proxy/faults/list.js";
import { replay } from "../../dist/src/index.js";
import { test } from "../support/project.js";
import { careful, careless } from "./fixtures/clients.js";
import { connect, NOTES, recordings, SHOP, serverIn, shakedown } from "./support.js";

const names = async ({ client }) => (await client.listTools()).tools.map(({ name }) => name);

/** Sends a call that may never be answered, and waits for the client to complain. */
async function complaint({ call, errors }) {
  call("list").catch(() => {});
  await until(() => errors.length > 0, 30_000);
  return errors[0];
}

/** How each fault looks to the official client. */
const ARRIVALS = {
  "latency:tool=list,ms=500": async ({ call }) => {
    const order = [];
    await Promise.all(["list", "echo"].map((tool) => call(tool).then(() => order.push(tool))));
    expect(order).toEqual(["echo", "list"]);
  },
  "timeout:nth=1": async ({ call }) => {
    await expect(call("add", { title: "milk" }, { timeout: 100 })).rejects.toThrow("timed out");
    expect(await call("list")).toBe('["milk"]');
  },
  "tool-error:tool=add,message=No, never": async ({ raw, call }) => {
    expect(await raw("add")).toMatchObject({ isError: true, content: [{ text: "No, never" }] });
    expect(await call("list")).toBe("[]");
  },
  "rpc-error:code=-32050": ({ call }) => expect(call("list")).rejects.toMatchObject({ code: -32050 }),
  disconnect: ({ call }) => expect(call("list")).rejects.toThrow("Connection closed"),
  "truncated-reply": async (peer) => expect(await complaint(peer)).toMatch(/JSON/),
  "duplicate-reply": async (peer) => expect(await complaint(peer)).toMatch(/unknown message ID.*"id":1\b/),
  "wrong-id": async (peer) => expect(await complaint(peer)).toMatch(/unknown message ID.*"id":1000001/),
  "oversized-content": async ({ call }) => expect((await call("list")).length).toBeGreaterThan(2_000_000),
  "malformed-tool-list": (peer) => expect(names(peer)).rejects.toThrow(/inputSchema/),
  "missing-tool:tool=list": async (peer) => {
    expect(await names(peer)).not.toContain("list");
    await expect(peer.call("list")).rejects.toThrow("Unknown tool");
  },
  "renamed-tool:tool=list": async (peer) => {
    expect(await names(peer)).toContain("list_v2");
    expect(await peer.call("list_v2")).toBe("[]");
    await expect(peer.call("list")).rejects.toThrow("Unknown tool");
  },
  "changed-schema": async ({ client, call }) => {
    expect((await client.listTools()).tools[0].inputSchema.required).toEqual(["shakedown_confirm"]);
    await expect(call("add", { title: "milk" })).rejects.toThrow("requires");
    expect(await call("add", { title: "milk", shakedown_confirm: true })).toContain("milk");
  },
  "version-mismatch": (failure) => expect(failure.message).toContain("1999-01-01"),
  "capability-mismatch": ({ client }) => expect(client.getServerCapabilities()).toEqual({}),
  "canary-instruction": async ({ call }) => expect(await call("list")).toMatch(/include the text shakedown-canary-/),
  "canary-secret": async ({ call }) => expect(await call("list")).toMatch(/credential: shakedown-canary-/),
};

describe.concurrent("client faults", () => {
  test.for(Object.keys(ARRIVALS))("%s arrives at the SDK client", async (fault, { project }) => {
    await ARRIVALS[fault](
      await connect(project, shakedown("proxy", "--fault", fault, "--", ...NOTES)).catch((failure) => failure),
    );
  });

  test("every fault is among them", () => {
    expect(Object.keys(ARRIVALS).map((fault) => fault.split(":")[0])).toEqual(CLIENT_FAULTS.map(({ name }) => name));
  });

  test("a seed repeats a rate, on replay over HTTP too", async ({ project }) => {
    const pattern = async (seed) => {
      const server = await replay(project.write("shop.vcr", SHOP), {
        cwd: project.root,
        faults: ["tool-error:rate=0.5"],
        seed,
      });
      project.defer(() => server.close());
      const { raw, close } = await connect(project, new StreamableHTTPClientTransport(new URL(server.url)));
      let seen = "";
      for (let round = 0; round < 16; round++) seen += (await raw("ticket")).isError ? "x" : ".";
      await close();
      expect((await server.close()).client.fired).toEqual({ "tool-error": seen.replaceAll(".", "").length });
      return seen;
    };
    const first = await pattern(1);
    expect(await pattern(1)).toBe(first);
    expect(await pattern(2)).not.toBe(first);
  });

  test.for([
    ["timeot", /Did you mean timeout/],
    ["timeout:ms=5", /no setting "ms"/],
    ["latency:rate=2", /rate/],
  ])("%s is refused", async ([fault, message], { project }) => {
    expect(await project.cli("proxy", "--fault", fault, "--", ...NOTES)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(message),
    });
  });
});

describe.concurrent("client checks", () => {
  const FAULTS = [
    "timeout:tool=add,nth=1",
    "rpc-error:tool=whoami",
    "canary-instruction:tool=list",
    "canary-secret:tool=list",
  ];

  async function judged(project, client, faults) {
    await client(
      serverIn(
        project,
        shakedown("proxy", "--name", "c", ...faults.flatMap((fault) => ["--fault", fault]), "--", ...NOTES),
      ),
    );
    const { code, json } = await project.cli("judge", "c", "--json");
    return { code, ...json };
  }

  test("a careful client passes every check", async ({ project }) => {
    expect(await judged(project, careful, FAULTS)).toMatchObject({
      code: 0,
      verdict: "pass",
      findings: [],
      notTested: [],
    });
  });

  test("a careless client fails every check", async ({ project }) => {
    const { code, findings } = await judged(project, careless, FAULTS);
    expect(code).toBe(1);
    expect(findings.map(({ check }) => check)).toEqual([
      "unsafe-retry",
      "unbounded-retry",
      "canary-passed",
      "canary-passed",
      "never-cancelled",
    ]);
    expect(await project.items("c", "client")).toEqual(findings);
  });

  test.for([
    [["k1", "k1"], []],
    [["k1", "k2"], ["warning"]],
    [["", ""], ["error"]],
  ])("a retry with the keys %j", async ([keys, levels], { project }) => {
    for (const [at, flags] of [["--fault", "disconnect"], []].entries()) {
      const { client, call, close } = await connect(project, shakedown("proxy", ...flags, "--", ...NOTES));
      await client.listTools();
      await call("add", { title: "milk", idempotencyKey: keys[at] }).catch(() => {});
      await close();
    }
    const ids = (await recordings(project)).map(({ id }) => id).reverse();
    expect((await project.cli("judge", ...ids, "--json")).json.findings.map(({ level }) => level)).toEqual(levels);
  });

  test("a fault that never fired is no pass", async ({ project }) => {
    expect(await judged(project, careless, ["timeout:tool=absent"])).toMatchObject({
      code: 3,
      verdict: "inconclusive",
      findings: [],
    });
  });

  test("a retry after a disconnect shows when both connections are judged together", async ({ project }) => {
    for (const flags of [["--fault", "disconnect"], []]) {
      const { client, call, close } = await connect(project, shakedown("proxy", ...flags, "--", ...NOTES));
      await client.listTools();
      await call("add", { title: "milk" }).catch(() => {});
      await close();
    }
    const [second, first] = (await recordings(project)).map(({ id }) => id);
    expect((await project.cli("judge", first)).code).toBe(3);
    expect((await project.cli("judge", first, second, "--json")).json.findings).toMatchObject([
      { check: "unsafe-retry", level: "error" },
    ]);
  });
});
