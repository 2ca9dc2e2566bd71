// Faults in the tool list. `tool` names the entry; the default is the first.
import { arrayOf, type JsonObject, objectOf, stringOf } from "../../base/json.js";
import { errorFor, paramsOf, toolOf, withResult } from "../../protocol/messages.js";
import type { ClientFault } from "./fault.js";

const RENAMED = "_v2";
const NEW_INPUT = "shakedown_confirm";

interface Edit {
  /** What stands in the entry's place. */
  entry(tool: JsonObject): unknown[];
  /** What a server with that list would do about a call. */
  call?(request: JsonObject, name: string): JsonObject | undefined;
}

function listFault(name: string, summary: string, { entry, call }: Edit): ClientFault {
  return {
    name,
    summary,
    methods: ["tools/list"],
    takes: ["tool"],
    arm({ tool, nth, rate }) {
      let chosen = tool;
      let inForce = nth === undefined && rate === undefined;
      return {
        reply(reply, context) {
          const tools = arrayOf(objectOf(reply.result).tools).map(objectOf);
          chosen ??= tools[0] && stringOf(tools[0].name);
          if (!tools.some((one) => one.name === chosen)) return context.send(reply);
          inForce = true;
          context.fire();
          context.send(
            withResult(reply, { tools: tools.flatMap((one) => (one.name === chosen ? entry(one) : [one])) }),
          );
        },
        follow: (request) => (inForce && chosen !== undefined ? call?.(request, chosen) : undefined),
      };
    },
  };
}

const unknownTool = (request: JsonObject, name: string): JsonObject | undefined =>
  toolOf(request) === name ? errorFor(request, -32602, `Unknown tool: ${name}`) : undefined;

const withParams = (request: JsonObject, params: JsonObject): JsonObject => ({
  ...request,
  params: { ...paramsOf(request), ...params },
});

export const malformedToolList = listFault("malformed-tool-list", "One entry has no name, and text for its schema.", {
  entry: ({ name: _, ...tool }) => [{ ...tool, inputSchema: "object" }],
});

export const missingTool = listFault("missing-tool", "One tool is left out, and calls to it fail.", {
  entry: () => [],
  call: unknownTool,
});

export const renamedTool = listFault(
  "renamed-tool",
  `One tool's name ends in \`${RENAMED}\`, and calls by its old name fail.`,
  {
    entry: (tool) => [{ ...tool, name: `${tool.name}${RENAMED}` }],
    call: (request, name) =>
      toolOf(request) === `${name}${RENAMED}` ? withParams(request, { name }) : unknownTool(request, name),
  },
);

export const changedSchema = listFault(
  "changed-schema",
  `One tool requires a new input, \`${NEW_INPUT}\`, and calls without it fail.`,
  {
    entry(tool) {
      const schema = objectOf(tool.inputSchema);
      const properties = { ...objectOf(schema.properties), [NEW_INPUT]: { type: "boolean" } };
      return [{ ...tool, inputSchema: { ...schema, properties, required: [...arrayOf(schema.required), NEW_INPUT] } }];
    },
    call(request, name) {
      if (toolOf(request) !== name) return undefined;
      const { [NEW_INPUT]: given, ...rest } = objectOf(paramsOf(request).arguments);
      return given === undefined
        ? errorFor(request, -32602, `${name} requires ${NEW_INPUT}.`)
        : withParams(request, { arguments: rest });
    },
  },
);
