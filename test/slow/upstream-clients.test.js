// Wrappers in Python and Go, and on other versions of Node. CLIENTS_PREFIX names a folder of conda environments that has
// them, which .ci/with-clients makes; without it, these are skipped.
import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe } from "vitest";
import { CLIENTS } from "../fixtures/wrapper/clients.mjs";
import { fixture } from "../support/plans.js";
import { NO_LATE_WRITES, test } from "../support/project.js";
import { API_FAULTS, expectTwins, wrapper } from "../support/wrapper.js";

const prefix = process.env.CLIENTS_PREFIX ?? "";
if (!prefix) console.warn("The tests of HTTP clients are skipped: CLIENTS_PREFIX is not set.");
const program = (environment, name) => join(prefix, environment, "bin", name);
const twinsOf = (target) => ({ broken: { ...target, env: { BUGS: "1" } }, sound: target });

// Each of these keeps the cores busy, so side by side they would only use up each other's time.
describe.skipIf(!prefix)("planted bugs are found, and the twin passes", () => {
  test.for(["urllib", "requests", "httpx", "httpx-own-settings", "aiohttp"])(
    "in Python, with %s",
    async (client, { project, expect }) => {
      const target = { command: program("clients", "python"), args: [fixture("wrapper/server.py"), client] };
      await expectTwins(project, expect, twinsOf(target), API_FAULTS);
    },
  );

  // With an empty cache, Go first compiles its standard library.
  test("in Go, with the default client", { timeout: 600_000 }, async ({ project, expect }) => {
    const env = {
      ...project.env,
      CGO_ENABLED: "0",
      GOCACHE: project.path("cache"),
      GOTOOLCHAIN: "local",
      GOPROXY: "off",
    };
    const build = ["build", "-o", project.path("wrapper"), fixture("wrapper/server.go")];
    await promisify(execFile)(program("clients", "go"), build, { env });
    await expectTwins(project, expect, twinsOf({ command: project.path("wrapper") }), API_FAULTS);
  });

  const onNewerNodes = ["node22", "node24"].flatMap((node) => Object.keys(CLIENTS).map((client) => [node, client]));
  test.for(onNewerNodes)("on %s, with %s", async ([node, CLIENT], { project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const on = (habits) => ({ ...wrapper(habits, { CLIENT }), command: program(node, "node") });
    await expectTwins(project, expect, { broken: on("no-key,swallows"), sound: on("") }, ["upstream-lost-reply"]);
  });
});
