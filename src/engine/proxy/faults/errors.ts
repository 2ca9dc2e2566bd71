// Faults that answer in the server's place. The request never reaches it.
import { errorFor, toolErrorFor } from "../../protocol/messages.js";
import type { ClientFault } from "./fault.js";

const MESSAGE = "Shakedown injected this error.";

export const toolError: ClientFault = {
  name: "tool-error",
  summary: "The result has `isError` and the text `message`.",
  takes: ["tool", "message"],
  arm: ({ message = MESSAGE }) => ({ answer: (request) => toolErrorFor(request, message) }),
};

export const rpcError: ClientFault = {
  name: "rpc-error",
  summary: "The reply is a JSON-RPC error with `code` (default -32603) and `message`.",
  takes: ["tool", "method", "code", "message"],
  arm: ({ code = -32603, message = MESSAGE }) => ({ answer: (request) => errorFor(request, code, message) }),
};
