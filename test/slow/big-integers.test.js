import { readdirSync } from "node:fs";
import { describe } from "vitest";
import { replay } from "../../dist/src/index.js";
import { deposits, expectExact, GET, ID, runFile, SERVER, talkTo, target } from "../support/big-ids.js";
import { found } from "../support/plans.js";
import { NO_LATE_WRITES, test } from "../support/project.js";

describe.concurrent("an integer above 2^53", () => {
  test("goes through the tools of the MCP server", async ({ project, expect }) => {
    const { call, close } = await talkTo(project, "serve", "--approval", "client");
    const planned = await call("plan", { target: target(), scenarios: [GET], faults: [] });
    expectExact(expect, planned);
    const { digest } = JSON.parse(planned).result.structuredContent;
    await call("approve", { digest });
    expect(JSON.parse(await call("run", { digest, waitMs: 160_000 })).result.structuredContent.verdict).toBe("pass");
    await close();
  });

  test("is recorded, exported, replayed, overridden and made into a plan", async ({ project, expect }) => {
    const live = await talkTo(project, "proxy", "--name", "ids", "--", ...SERVER);
    await live.ask("tools/list", {});
    await live.call("find", {});
    await live.call("get", { id: 1n }, 1n);
    await live.close();
    await project.cli("export", "ids", "--out", "ids.vcr");
    expectExact(expect, project.read("ids.vcr"));
    const replayed = await talkTo(project, "replay", "ids.vcr");
    expectExact(expect, await replayed.call("find", {}));
    expect(await replayed.call("get", { id: 1n }, 1n)).toMatch(new RegExp(`"id":${ID},.*"here"`));
    expect(await replayed.call("get", { id: Number(ID) })).not.toContain('"here"');
    await replayed.close();
    expect((await project.cli("run", "--from", "ids#2", "--fault", "none", "--yes", "--json")).json.verdict).toBe(
      "pass",
    );

    const overrides = { find: { result: { content: [], structuredContent: { id: BigInt(ID) } } } };
    const served = await replay("ids.vcr", { cwd: project.root, overrides });
    project.defer(() => served.close());
    const bridge = await talkTo(project, "proxy", "--url", served.url);
    expectExact(expect, await bridge.call("find", {}));
    expect(await bridge.call("get", { id: 1n })).toContain('"here"');
    await bridge.close();
  });

  test("in a state, shows a small loss, which a regression and a bundle reproduce", async ({ project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const result = await runFile(project, deposits("racy"));
    expect(found(result)).toEqual(["error lost-write race"]);
    const finding = result.findings.find(({ check }) => check === "lost-write").id;
    const { file } = (await project.cli("regress", finding, "--json")).json;
    expectExact(expect, project.read(file));
    expect((await project.cli("verify", file, "--yes", "--json")).json.verdict).toBe("reproduced");
    await project.cli("bundle", finding, "--out", "bundle");
    const files = readdirSync(project.path("bundle")).filter((name) => name.endsWith(".json"));
    expectExact(expect, files.map((name) => project.read(`bundle/${name}`)).join());
  });
});
