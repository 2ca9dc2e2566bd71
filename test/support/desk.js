// Targets and scenarios for the help desk, the fixture that several clients share.
import { fixture, notes } from "./plans.js";

const served = (env, file, ...args) => ({
  ...notes(env),
  args: [fixture(file), ...args, "{{port}}"],
  url: "http://127.0.0.1:{{port}}/mcp",
});

export const desk = (env) => ({ ...notes(env), args: [fixture("desk.mjs")] });
export const httpDesk = (env) => served(env, "desk.mjs");
export const sdkDesk = (sdk, mode, env) => served(env, "desk-sdk.mjs", sdk, mode);

const calling = (tool, text = "{{token}}") => ({ tool, arguments: { text } });

export const OPEN = { call: calling("open_ticket"), observe: { tool: "list_tickets" } };
export const SEARCH = { call: calling("search") };
export const SIGN_IN = { call: calling("sign_in"), observe: { tool: "whoami" }, expect: { private: true } };
export const SIGN_IN_BY_NAME = { ...SIGN_IN, call: calling("sign_in", "ada") };
export const OPEN_SIGNED_IN = { ...OPEN, setup: [calling("sign_in")] };
export const OPEN_TAB = { call: calling("open_tab"), observe: { tool: "list_tabs" }, expect: { durable: false } };
export const READ_TAB = { setup: [calling("open_tab")], call: calling("read_tab", "{{setup.0.result.tab}}") };
