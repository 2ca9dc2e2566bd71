// Each common Node client reaches the stand-in at a fixed HTTPS address, with no change to the wrapper.
import { describe } from "vitest";
import { CLIENTS } from "../fixtures/wrapper/clients.mjs";
import { NO_LATE_WRITES, test } from "../support/project.js";
import { expectTwins, wrapper } from "../support/wrapper.js";

describe.concurrent("planted bugs are found, and the twin passes", () => {
  test.for(Object.keys(CLIENTS))("with %s", async (CLIENT, { project, expect }) => {
    project.waits = NO_LATE_WRITES;
    const twins = { broken: wrapper("no-key,swallows", { CLIENT }), sound: wrapper("", { CLIENT }) };
    await expectTwins(project, expect, twins, ["upstream-lost-reply"]);
  });
});
