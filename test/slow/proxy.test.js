import { join } from "node:path";
import { describe, expect } from "vitest";
import { launch, ROOT, test } from "../support/project.js";
import { EVERYTHING, modernTour, NODE, recordings, shakedown } from "../traffic/support.js";

describe.concurrent("the proxy is transparent", () => {
  test("the 2.x client sees the same in the legacy era", async ({ project }) => {
    const echo = { name: "echo", arguments: { message: "x" } };
    const legacy = await modernTour(project, EVERYTHING, "legacy", echo);
    expect(await modernTour(project, shakedown("proxy", "--", ...EVERYTHING), "legacy", echo)).toEqual(legacy);
  });

  test("the Inspector's CLI sees the same", async ({ project }) => {
    const entry = ([command, ...args]) => ({ command, args });
    project.write("mcp.json", {
      mcpServers: { direct: entry(EVERYTHING), proxied: entry(shakedown("proxy", "--", ...EVERYTHING)) },
    });
    const inspector = join(ROOT, "node_modules/.bin/mcp-inspector");
    const options = { cwd: project.root, env: { ...project.env, HOME: project.tmp } };
    const ask = (server) =>
      launch(NODE, [inspector, "--cli", "--config", "mcp.json", "--server", server, "--method", "tools/list"], options)
        .ended;
    const [direct, proxied] = await Promise.all([ask("direct"), ask("proxied")]);
    expect(direct.stdout).toContain("get-sum");
    expect(proxied.stdout).toBe(direct.stdout);
    expect(await recordings(project)).not.toEqual([]);
  });
});
