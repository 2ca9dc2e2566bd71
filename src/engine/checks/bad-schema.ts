import { isObject, type JsonObject, objectOf } from "../base/json.js";
import { dialectOf, schemaProblem } from "../base/json-schema.js";
import { compileProblems, hasForeignDialect } from "../base/output-schema.js";
import { firstFew, named, quote } from "../base/quote.js";
import { resolveRef, subschemas } from "../base/schema-walk.js";
import type { Level } from "../model/finding.js";
import { exchangesOf } from "../model/history.js";
import { isModern, LATEST_LEGACY, type ToolInfo } from "../model/mcp.js";
import { misplacedHeader } from "../protocol/http/modern-headers.js";
import { defineCheck } from "./check.js";
import { revisionOf } from "./rules/rule.js";

interface SchemaRule {
  id: string;
  level(revision: string): Level | undefined;
  says: string;
  basis: string;
  problem(tool: ToolInfo, all: readonly ToolInfo[], revision: string): string | undefined;
}

const SPECIFICATION = "Specification (server/tools).";
const HOSTS = "Practice: some hosts and model providers refuse such a tool, and often the whole server with it.";

const schemasOf = (tool: ToolInfo): JsonObject[] => [tool.inputSchema, tool.outputSchema].filter(isObject);
const pathWhere = (root: unknown, isBad: (schema: JsonObject, path: string) => boolean): string | undefined =>
  [...subschemas(root)].find(({ schema, path }) => isBad(schema, path))?.path.replace(/^$/, "/");

const danglingRef = (root: JsonObject): string | undefined =>
  pathWhere(
    root,
    ({ $ref }) => typeof $ref === "string" && $ref.startsWith("#/") && resolveRef(root, $ref) === undefined,
  );

/** Why an outputSchema does not compile. `id` is that of the rule which names the reason, where one does. */
function uncompiled(
  { outputSchema }: ToolInfo,
  revision: string,
): { id: string; level: Level; text: string } | undefined {
  // Redaction may be what broke a pattern.
  if (!isObject(outputSchema) || JSON.stringify(outputSchema).includes("[redacted:")) return undefined;
  const { older, newer } = compileProblems(outputSchema);
  // The 1.x client has no part in the modern era.
  const problems = isModern(revision) ? [newer] : [older, newer];
  const text = problems.find(Boolean);
  if (!text) return undefined;
  const id = schemaProblem(outputSchema) ? "invalid" : danglingRef(outputSchema) ? "reference" : "output-compile";
  // What fails in a dialect that we do not know may be right in it.
  return { id, text, level: problems.every(Boolean) && dialectOf(outputSchema) ? "error" : "warning" };
}

const compileRule = (id: string, level: Level): SchemaRule => ({
  id,
  level: () => level,
  says: "An outputSchema compiles: each pattern is a JavaScript regular expression with the u flag, and each $ref leads to a schema within it.",
  basis:
    "Practice: where an official client cannot compile it, 1.x fails to list any of the tools, and 2.x refuses to call that one.",
  problem(tool, _, revision) {
    const found = uncompiled(tool, revision);
    return found?.id === id && found.level === level ? found.text : undefined;
  },
});

/** Of several broken rules with one id, the first error is reported, or else the first warning. */
const RULES: readonly SchemaRule[] = [
  {
    id: "root",
    level: () => "error",
    says: 'inputSchema is an object with "type": "object".',
    basis: SPECIFICATION,
    problem: ({ inputSchema }) =>
      objectOf(inputSchema).type === "object" ? undefined : `inputSchema is ${JSON.stringify(inputSchema)}`,
  },
  {
    id: "output-root",
    level: (revision) => (isModern(revision) ? undefined : "error"),
    says: 'outputSchema is an object with "type": "object".',
    basis: SPECIFICATION,
    problem: ({ outputSchema }) =>
      outputSchema === undefined || objectOf(outputSchema).type === "object"
        ? undefined
        : `outputSchema is ${JSON.stringify(outputSchema)}`,
  },
  {
    id: "invalid",
    level: (revision) => (revision >= LATEST_LEGACY ? "error" : "warning"),
    says: "A tool's schemas are valid in their dialect, which is JSON Schema 2020-12 unless $schema says otherwise.",
    basis: SPECIFICATION,
    problem: (tool) => schemasOf(tool).map(schemaProblem).find(Boolean),
  },
  {
    id: "reference",
    level: () => "warning",
    says: "Every $ref leads to a schema.",
    basis: HOSTS,
    problem: (tool) => schemasOf(tool).map(danglingRef).find(Boolean),
  },
  ...["invalid", "reference", "output-compile"].flatMap((id) => [compileRule(id, "error"), compileRule(id, "warning")]),
  {
    id: "output-dialect",
    level: () => "warning",
    says: "An outputSchema's $schema, if it has one, is the address of JSON Schema 2020-12, 2019-09, draft-07 or draft-06.",
    basis: "Practice: another dialect is allowed, but the official 2.x client refuses to call the tool.",
    problem: ({ outputSchema }) =>
      isObject(outputSchema) && hasForeignDialect(outputSchema) ? String(outputSchema.$schema) : undefined,
  },
  {
    id: "array-items",
    level: () => "warning",
    says: "An array in an inputSchema has items.",
    basis: HOSTS,
    problem: ({ inputSchema }) =>
      pathWhere(
        inputSchema,
        ({ type, items, prefixItems }) => [type].flat().includes("array") && items === undefined && !prefixItems,
      ),
  },
  {
    id: "root-union",
    level: () => "warning",
    says: "An inputSchema has no oneOf, anyOf or allOf at its root.",
    basis: HOSTS,
    problem: ({ inputSchema }) => ["oneOf", "anyOf", "allOf"].find((key) => key in objectOf(inputSchema)),
  },
  {
    id: "name",
    level: () => "warning",
    says: "A tool's name is unique, and is 1 to 128 letters, digits, dots, hyphens or underscores.",
    basis: SPECIFICATION,
    problem: ({ name }, all) =>
      !/^[\w.-]{1,128}$/.test(name)
        ? name
        : all.filter((tool) => tool.name === name).length > 1
          ? "listed twice"
          : undefined,
  },
  {
    id: "header",
    level: (revision) => (isModern(revision) ? "error" : undefined),
    says: "x-mcp-header is a header name, used once, on a string, an integer or a boolean that is reached through properties alone.",
    basis: SPECIFICATION,
    problem: ({ inputSchema }) => misplacedHeader(inputSchema),
  },
];

export const badSchema = defineCheck({
  name: "bad-schema",
  summary:
    "A tool's schema or name is invalid, or the official clients cannot compile its `outputSchema`. A warning where it is valid but hosts are known to refuse it.",
  restsOnAnswers: () => true,
  find({ history }) {
    // Every trial lists the same tools.
    const tools =
      history.label.control === "once"
        ? (history.serverInfo?.tools ?? []).filter(({ name }) => !name.includes("[redacted:"))
        : [];
    const lists = exchangesOf(history).filter(({ method }) => method === "tools/list");
    const revision = revisionOf(history);
    const broken = RULES.flatMap(({ id, says, basis, problem, ...rule }) => {
      const level = rule.level(revision);
      const bad = level
        ? tools
            .map((tool) => ({ name: tool.name, problem: problem(tool, tools, revision) }))
            .filter((one) => one.problem !== undefined)
        : [];
      if (!level || !bad[0]) return [];
      const rest = bad.slice(1).map(({ name }) => named(name));
      const others = rest.length > 0 ? ` Also in ${firstFew(rest, 5)}.` : "";
      return {
        level,
        cause: id,
        scope: "target" as const,
        summary: `The definition of ${named(bad[0].name)} is not one that every client takes.`,
        expected: says,
        observed: `In ${named(bad[0].name)}: ${quote(bad[0].problem ?? "")}.${others}`,
        basis,
        fix: "Correct the definition. If it is generated, check that the schema library's version is one that the converter supports.",
        events: lists.slice(0, 1).flatMap(({ responses }) => responses.map(({ seq }) => seq)),
      };
    });
    return broken.filter((one) => {
      const alike = broken.filter(({ cause }) => cause === one.cause);
      return one === (alike.find(({ level }) => level === "error") ?? alike[0]);
    });
  },
});
