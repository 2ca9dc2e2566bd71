import { callsOf } from "../model/history.js";
import { defineCheck } from "./check.js";
import { framesIn } from "./rules/frames.js";
import { JSON_RPC_RULES } from "./rules/json-rpc.js";
import { MCP_RULES } from "./rules/mcp.js";
import { MODERN_RULES } from "./rules/modern.js";
import { violationsOf } from "./rules/rule.js";

export const MESSAGE_RULES = [...JSON_RPC_RULES, ...MCP_RULES, ...MODERN_RULES] as const;

export const badMessage = defineCheck({
  name: "bad-message",
  summary:
    "A broken protocol rule of the revision in use: a message that does not fit its schema, a wrong id, a second reply, a reply to a notification, bad progress and others.",
  restsOnAnswers: ({ events }, history) =>
    callsOf(history).some(({ attempts }) => attempts.some(({ reply }) => reply?.seq === events.at(-1))),
  find: ({ history }) =>
    violationsOf(
      MESSAGE_RULES,
      history,
      framesIn(history),
      "Follow the rule, or leave the framing to an official SDK.",
    ),
});
