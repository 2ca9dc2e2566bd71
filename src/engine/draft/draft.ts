import { escapePlaceholders } from "../plan/placeholders.js";
import type { Observe, ScenarioInput } from "../plan/schema.js";
import { arrayOf, type JsonObject, objectOf } from "../text/json.js";
import { named } from "../text/quote.js";
import { WIDTH } from "../trial/steps.js";
import { hint, type ToolInfo } from "../wire/protocol.js";
import { isIdentifier, isPath, nounsOf, verbOf, wordsOfName } from "./names.js";
import { sampleArguments } from "./sample.js";

export interface Draft {
  scenario: ScenarioInput;
  /** What had to be guessed, for whoever approves it to check. */
  guessed: string[];
}

const SAMPLE = "sample.txt";
const SAMPLE_TEXT = Array.from({ length: WIDTH + 1 }, (_, index) => `line ${index + 1}.\n`).join("");

const requiredOf = (tool: ToolInfo): string[] => arrayOf(objectOf(tool.inputSchema).required).map(String);
const readsOnly = (tool: ToolInfo): boolean =>
  hint(tool, "readOnlyHint") || (!("readOnlyHint" in objectOf(tool.annotations)) && verbOf(tool.name) === "reads");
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
  const writes = !readsOnly(tool);
  let maker: ToolInfo | undefined;

  const byName = (name: string, { type, format }: JsonObject): unknown => {
    if (type === "string" && !format && isPath(name)) return pathFor(tool, name, files, guessed);
    if (type === "string" && SAMPLE in files && /^(old|search|find|original)$/.test(wordsOfName(name)[0] ?? ""))
      return "line {{n}}.";
    const made = isSetup || !isIdentifier(name) || type === "boolean" ? undefined : makerOf(tool, name, tools);
    if (!made || (maker ?? made) !== made) return undefined;
    maker = made;
    guessed.add(`${named(name)} names something that ${named(made.name)} makes, so that runs as setup.`);
    return /^(id|uuid)$/.test(nounsOf(name).at(-1) ?? "") && !requiredOf(made).includes(name)
      ? "{{setup.0.result.id}}"
      : "{{setup.0.token}}";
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
    setup: maker && [draftFor(maker, tools, true).scenario.call],
    call: { tool: escapePlaceholders(tool.name), arguments: given },
    observe,
  };
  return { scenario: JSON.parse(JSON.stringify(scenario)), guessed: [...guessed] };
}

function pathFor(tool: ToolInfo, name: string, files: Record<string, string>, guessed: Set<string>): string {
  const isFolder =
    /dir|folder|tree/.test(nounsOf(`${tool.name} ${name}`).join(" ")) || /^(list|search)/.test(tool.name);
  const isNew = /^dest/.test(name) || (!readsOnly(tool) && verbOf(tool.name) !== "changes");
  guessed.add(
    `${named(name)} is taken for the path of ${isNew ? "a new" : "an existing"} ${isFolder ? "folder" : "file"}.`,
  );
  if (isNew) return isFolder ? "{{dir}}/{{token}}" : "{{dir}}/{{token}}.txt";
  files[SAMPLE] = SAMPLE_TEXT;
  return isFolder ? "{{dir}}" : `{{dir}}/${SAMPLE}`;
}

/** The tool that makes what an argument names, as `create_note` does for `noteId`, or for the `id` of `delete_note`. */
function makerOf(tool: ToolInfo, argument: string, tools: readonly ToolInfo[]): ToolInfo | undefined {
  const makers = tools.filter((other) => other !== tool && !readsOnly(other) && verbOf(other.name) === "creates");
  const byArgument = nounsOf(argument).length > 1 && makers.find((other) => shared(argument, other.name) > 0);
  if (byArgument && (verbOf(tool.name) !== "creates" || shared(argument, tool.name) === 0)) return byArgument;
  if (verbOf(tool.name) === "creates" || nounsOf(argument).length > 1) return undefined;
  return (
    makers.find((other) => shared(tool.name, other.name) > 0) ??
    (makers.length === 1 && verbOf(tool.name) ? makers[0] : undefined)
  );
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
    .filter((other) => other !== tool && readsOnly(other))
    .flatMap((reader) => {
      const [only, ...more] = requiredOf(reader);
      // A reader's one argument can be filled if the call has it too, or if it is a search.
      const value =
        only === undefined
          ? undefined
          : (given[only] ??
            (/^(q|query|search|text|term|keyword)$/.test(only) && JSON.stringify(given).includes("{{token}}")
              ? "{{token}}"
              : undefined));
      if (more.length > 0 || (only !== undefined && value === undefined)) return [];
      const whole = /\b(list|all|dump|export|read|entire|every)\b/i.test(
        `${wordsOfName(reader.name).join(" ")} ${reader.description}`,
      );
      const aside =
        /\b(status|health|config|settings|env|version|help|info|stats?|statistics|time|allowed|count)\b/.test(
          wordsOfName(reader.name).join(" "),
        );
      const score =
        3 * shared(tool.name, reader.name) +
        (only === undefined ? 2 : only in given ? 1.5 : 1) +
        (whole ? 2 : 0) -
        (aside ? 4 : 0);
      return score > 0 && verbOf(reader.name) === "reads"
        ? { reader, score, arguments: only === undefined ? undefined : { [only]: value } }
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
