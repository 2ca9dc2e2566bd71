import { asWritten, type JsonObject, objectOf } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { SchemaNode } from "../../base/schema-walk.js";
import { hint, type ToolInfo } from "../../model/mcp.js";
import type { Observe } from "../../model/plan.js";
import { WIDTH } from "../../model/plan.js";
import { escapePlaceholders } from "../placeholders.js";
import type { ScenarioInput } from "../schema.js";
import { isIdentifier, isPath, looksReadOnly, nounsOf, verbOf, wordsOfName } from "./names.js";
import { SAMPLE_TEXT, sampleArguments } from "./sample.js";

export interface Draft {
  scenario: ScenarioInput;
  /** What had to be guessed, for whoever approves it to check. */
  guessed: string[];
}

const SAMPLE = "sample.txt";

const requiredOf = (tool: ToolInfo): string[] => SchemaNode.of(tool.inputSchema).required;
const shared = (a: string, b: string): number => nounsOf(a).filter((noun) => nounsOf(b).includes(noun)).length;

/** One scenario for each tool, made from the tool list alone. Nothing is called. */
export function draftScenarios(tools: readonly ToolInfo[]): Draft[] {
  return [...new Map(tools.filter(({ name }) => name !== "").map((tool) => [tool.name, tool])).values()].map((tool) =>
    draftFor(tool, tools),
  );
}

function draftFor(tool: ToolInfo, tools: readonly ToolInfo[], isSetup: boolean = false): Draft {
  const guessed = new Set<string>();
  const files: Record<string, string> = {};
  const writes = !looksReadOnly(tool);
  // Calls that all change one record would hide a lost update, so each gets its own.
  const each = verbOf(tool.name) === "changes";
  let maker: ToolInfo | undefined;

  const byName = (name: string, { type, format }: JsonObject): unknown => {
    if (type === "string" && /^(sql|script|code|command|expression)$/.test(name))
      guessed.add(`${named(name)} needs real ${name}, which cannot be drafted. Write it, with {{token}} inside.`);
    if (type === "string" && !format && isPath(name)) return pathFor(tool, name, files, guessed);
    if (type === "string" && SAMPLE in files && /^(old|search|find|original)$/.test(wordsOfName(name)[0] ?? ""))
      return "line {{n}}.";
    const made = isSetup || !isIdentifier(name) || type === "boolean" ? undefined : makerOf(tool, name, tools);
    if (!made || (maker ?? made) !== made) return undefined;
    maker = made;
    guessed.add(`${named(name)} names something that ${named(made.name)} makes, so that runs as setup.`);
    const field = name.replace(/[^\w-]/g, "").replace(/^ids$/, "id");
    return `{{setup.${each ? "n" : 0}.${isId(name) && !requiredOf(made).includes(name) ? `result.${field}` : "token"}}}`;
  };
  const given = sampleArguments(tool.inputSchema, { byName, guessed: (note) => guessed.add(note) }, writes);
  const observe = isSetup ? undefined : observerFor(tool, given, tools, guessed);
  if (writes && !JSON.stringify(given).includes("{{token}}"))
    guessed.add("No argument carries {{token}}, so its effect is judged by what it changes.");
  if (objectOf(tool.annotations).openWorldHint !== false)
    guessed.add("It does not say that it stays on this machine. Check what it reaches before you approve it.");
  const scenario: ScenarioInput = {
    name: tool.name.slice(0, 120).replace(/\{\{|\$\{/g, "_"),
    files: Object.keys(files).length > 0 ? files : undefined,
    setup: maker && Array(each ? WIDTH : 1).fill(draftFor(maker, tools, true).scenario.call),
    call: { tool: escapePlaceholders(tool.name), arguments: given },
    observe,
  };
  return { scenario: asWritten(scenario), guessed: [...guessed] };
}

function pathFor(tool: ToolInfo, name: string, files: Record<string, string>, guessed: Set<string>): string {
  const isFolder =
    /dir|folder|tree/.test(nounsOf(`${tool.name} ${name}`).join(" ")) || /^(list|search)/.test(tool.name);
  const isNew = /^dest/.test(name) || (!looksReadOnly(tool) && verbOf(tool.name) !== "changes");
  guessed.add(
    `${named(name)} is taken for the path of ${isNew ? "a new" : "an existing"} ${isFolder ? "folder" : "file"}.`,
  );
  if (isNew) return isFolder ? "{{dir}}/{{token}}" : "{{dir}}/{{token}}.txt";
  files[SAMPLE] = SAMPLE_TEXT;
  return isFolder ? "{{dir}}" : `{{dir}}/${SAMPLE}`;
}

const isId = (name: string): boolean => /^(id|uuid)$/.test(nounsOf(name).at(-1) ?? "");

/** The tool that makes what an argument names, as `create_note` does for `noteId`, or for the `id` of `delete_note`. */
function makerOf(tool: ToolInfo, argument: string, tools: readonly ToolInfo[]): ToolInfo | undefined {
  // A tool that is given an id acts on that, and its other names and titles are new text.
  if (!isId(argument) && requiredOf(tool).some(isId)) return undefined;
  const needsAnother = (other: ToolInfo): boolean =>
    requiredOf(other).some(
      (name) =>
        isId(name) && nounsOf(name).length > 1 && !nounsOf(other.name).every((noun) => nounsOf(name).includes(noun)),
    );
  const writers = tools.filter(
    (other) => other !== tool && !looksReadOnly(other) && verbOf(other.name) !== "changes" && !needsAnother(other),
  );
  const makers = writers.toSorted(
    (a, b) => Number(verbOf(b.name) === "creates") - Number(verbOf(a.name) === "creates"),
  );
  const isQualified = nounsOf(argument).length > 1;
  const byArgument = isQualified ? makers.find((other) => shared(argument, other.name) > 0) : undefined;
  if (verbOf(tool.name) === "creates")
    return needsAnother(tool) || shared(argument, tool.name) === 0 ? byArgument : undefined;
  const creators = makers.filter((other) => verbOf(other.name) === "creates");
  const related = creators.filter((other) => !isQualified || requiredOf(other).includes(argument));
  const only = isId(argument)
    ? makers.length === 1
      ? makers[0]
      : undefined
    : related.length === 1 && verbOf(tool.name)
      ? related[0]
      : undefined;
  return byArgument ?? related.find((other) => shared(tool.name, other.name) > 0) ?? only;
}

function observerFor(
  tool: ToolInfo,
  given: JsonObject,
  tools: readonly ToolInfo[],
  guessed: Set<string>,
): Observe | undefined {
  if (JSON.stringify(given).includes("{{dir}}")) {
    guessed.add("It works on paths, so the files in {{dir}} are the state.");
    return { files: "." };
  }
  const candidates = tools
    .filter((other) => other !== tool && looksReadOnly(other))
    .flatMap((reader) => {
      // A reader's argument can be filled if the call has it too, or if it is a search.
      const isSearch = (name: string): boolean =>
        /^(q|query|search|text|term|keyword)$/.test(name) && JSON.stringify(given).includes("{{token}}");
      const filled = requiredOf(reader).map(
        (name) => [name, given[name] ?? (isSearch(name) ? "{{token}}" : undefined)] as const,
      );
      if (filled.some(([, value]) => value === undefined)) return [];
      const whole = /\b(list|all|dump|export|read|entire|every)\b/i.test(
        `${wordsOfName(reader.name).join(" ")} ${reader.description}`,
      );
      const aside =
        /\b(next|status|health|config|settings|env|version|help|info|stats?|statistics|time|allowed|count)\b/.test(
          wordsOfName(reader.name).join(" "),
        );
      const score =
        3 * shared(tool.name, reader.name) +
        (filled.length === 0 ? 2 : filled.length * (filled.every(([name]) => name in given) ? 1.5 : 1)) +
        (whole ? 2 : 0) -
        (aside ? 4 : 0);
      return score > 0 &&
        (verbOf(reader.name) === "reads" || (filled.length === 0 && wordsOfName(reader.name).length <= 2))
        ? { reader, score, arguments: filled.length > 0 ? Object.fromEntries(filled) : undefined }
        : [];
    });
  const [best] = candidates.sort((a, b) => b.score - a.score);
  if (!best) {
    guessed.add(
      "No tool seems to read its effect back, so the files in {{dir}} are the state, if the target uses {{dir}}.",
    );
    return undefined;
  }
  guessed.add(
    `${named(best.reader.name)} is taken to show the state${hint(best.reader, "readOnlyHint") ? "" : ", and from its name alone to be read-only"}.`,
  );
  return { tool: escapePlaceholders(best.reader.name), arguments: best.arguments };
}
