// A sound server on Python's FastMCP. FASTMCP_PYTHON names a Python that has it; without that, these are skipped.
import { describe } from "vitest";
import { causes } from "../protocol/support.js";
import { ADD, fixture } from "../support/plans.js";
import { test } from "../support/project.js";

const python = process.env.FASTMCP_PYTHON;
if (!python) console.warn("The FastMCP tests are skipped: FASTMCP_PYTHON is not set.");

function fastmcp(transport) {
  const target = { command: python, args: [fixture("fastmcp_notes.py"), transport], env: { DATA: "{{dir}}" } };
  return transport === "stdio"
    ? target
    : { ...target, args: [...target.args, "{{port}}"], url: "http://127.0.0.1:{{port}}/mcp" };
}

const RENDER = { call: { tool: "render" } };
// It answers an unknown method with -32602, gives no text for an empty list, and takes any Origin.
const UNKNOWN = "warning bad-message unknown-method";
const NO_TEXT = "warning bad-message structured-as-text";
const ORIGIN = "warning http-rule origin";

describe.skipIf(!python).concurrent("FastMCP gets no error", () => {
  // Each start takes a second or two, so each transport gets the faults that are most its own.
  // No call is cancelled in flight: that races in the Python SDK, and now and then really ends the process.
  test.for([
    ["stdio", ADD, ["garbage", "lost-reply"], [NO_TEXT, UNKNOWN]],
    ["http", RENDER, ["bad-headers", "session-expiry", "stream-cut"], [ORIGIN]],
    ["sse", RENDER, ["garbage", "lost-reply"], [UNKNOWN]],
  ])("over %s", async ([transport, scenario, faults, warnings], { project, expect }) => {
    const result = await project.run({
      target: fastmcp(transport),
      scenarios: [scenario],
      faults,
      limits: { startMs: 60_000 },
    });
    expect(causes(result)).toEqual(warnings);
    expect(result).toMatchObject({ verdict: "pass", transport });
  });
});
