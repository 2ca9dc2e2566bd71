import { existsSync } from "node:fs";
import { describe } from "vitest";
import { found, peer, planOf } from "../support/plans.js";
import { test } from "../support/project.js";

const [LEGACY, MODERN] = ["2025-11-25", "2026-07-28"];

describe.concurrent("the same findings on every transport and in both eras", () => {
  test.for([
    ["1", "stdio", LEGACY],
    ["1", "http", LEGACY],
    ["1", "sse", LEGACY],
    ["2", "stdio", MODERN],
    ["2-modern", "http", MODERN],
  ])("SDK %s over %s", async ([sdk, transport, protocol], { project, expect }) => {
    const faults = ["lost-reply", "cancel", "race", "disk-full", "garbage", "stream-cut", "bad-headers"];
    const sound = await project.run(planOf(peer(sdk, transport), faults));
    expect(found(sound)).toEqual([]);
    expect(sound).toMatchObject({ verdict: "pass", protocol, transport });
    const broken = await project.run(
      planOf(peer(sdk, transport, { STORE: "careless" }), ["lost-reply", "race", "disk-full"]),
    );
    expect(found(broken)).toEqual([
      "error damaged-state disk-full",
      "error duplicate-effect lost-reply",
      "error lost-write race",
    ]);
  });

  test("the 2.x SDK's server passes every default fault", async ({ project, expect }) => {
    const result = await project.run(planOf(peer("2", "stdio")));
    expect([result.verdict, result.protocol, found(result)]).toEqual(["pass", MODERN, []]);
  });

  test("a server that finds its port taken is started on another", async ({ project, expect }) => {
    const target = peer("1", "http");
    const takesFirstPort = `
      import fs from "node:fs";
      import net from "node:net";
      if (!fs.existsSync("taken")) {
        fs.writeFileSync("taken", "");
        const taker = net.createServer();
        taker.listen(0, "127.0.0.1", () => net.createServer().listen(taker.address().port, "127.0.0.1"));
        await new Promise(() => {});
      }`;
    target.args.unshift("--import", `./${project.write("taken.mjs", takesFirstPort)}`);
    const result = await project.run(planOf(target, []));
    expect([result.verdict, found(result), existsSync(project.path("taken"))]).toEqual(["pass", [], true]);
  });

  test("a server that we start on a port is killed like one on stdio", async ({ project, expect }) => {
    expect(
      found(await project.run(planOf(peer("1", "http", { STORE: "in-place", JSON_REPLIES: "1" }), ["kill"]))),
    ).toEqual(["error damaged-state kill"]);
  });
});
