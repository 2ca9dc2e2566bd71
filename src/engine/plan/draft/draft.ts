import { asWritten, type JsonObject, objectOf } from "../../base/json.js";
import { named } from "../../base/quote.js";
import { hint, type ToolInfo } from "../../model/mcp.js";
import { type Observe, WIDTH } from "../../model/plan.js";
import { escapePlaceholders } from "../placeholders.js";
import { MOST_NAME_LENGTH, type ScenarioInput } from "../schema.js";
import { Catalog, type Entry } from "./catalog.js";
import { isCopyable } from "./fit.js";
import { isId, isIdentifier, isPath, looksReadOnly, nounsOf, verbOf, wordsOfName } from "./names.js";
import { makerOf, readerOf } from "./related.js";
import { SAMPLE_TEXT, sampleArguments } from "./sample.js";

export interface Draft {
  scenario: ScenarioInput;
  /** What had to be guessed, for whoever approves it to check. */
  guessed: string[];
}

const SAMPLE = "sample.txt";

/** One scenario for each tool that a plan can name, made from the tool list alone. Nothing is called. */
export function draftScenarios(tools: readonly ToolInfo[]): Draft[] {
  const usable = tools.filter(({ name }) => name !== "" && isCopyable(name));
  const catalog = new Catalog([...new Map(usable.map((tool) => [tool.name, tool])).values()]);
  const setups = new Map<Entry, ScenarioInput["call"]>();
  const setupOf = (maker: Entry): ScenarioInput["call"] => {
    const call = setups.get(maker) ?? draftFor(maker, catalog).scenario.call;
    setups.set(maker, call);
    return call;
  };
  const taken = new Set<string>();
  return catalog.entries.map((entry) => {
    const { scenario, guessed } = draftFor(entry, catalog, setupOf);
    return { scenario: { name: freeName(entry, taken), ...scenario }, guessed };
  });
}

/** Names that are cut or cleaned may come out the same, or shaped like a credential. */
function freeName({ tool, order }: Entry, taken: Set<string>): string {
  const cleaned = tool.name.slice(0, MOST_NAME_LENGTH).replace(/\{\{|\$\{/g, "_");
  let name = cleaned;
  for (let tries = 0; taken.has(name) || !isCopyable(name); tries++)
    name = tries === 0 ? `${cleaned.slice(0, MOST_NAME_LENGTH - 10)}-${order + 1}` : `tool-${order + 1}-${tries}`;
  taken.add(name);
  return name;
}

/** With no `setupOf`, it drafts a call that is itself a setup: that has no setup and no observer. */
function draftFor(entry: Entry, catalog: Catalog, setupOf?: (maker: Entry) => ScenarioInput["call"]): Draft {
  const { tool, writes } = entry;
  const guessed = new Set<string>();
  const files: Record<string, string> = {};
  // Calls that all change one record would hide a lost update, so each gets its own.
  const each = entry.verb === "changes";
  let maker: Entry | undefined;

  const byName = (name: string, { type, format }: JsonObject): unknown => {
    if (type === "string" && /^(sql|script|code|command|expression)$/.test(name))
      guessed.add(`${named(name)} needs real ${name}, which cannot be drafted. Write it, with {{token}} inside.`);
    if (type === "string" && !format && isPath(name)) return pathFor(tool, name, files, guessed);
    if (type === "string" && SAMPLE in files && /^(old|search|find|original)$/.test(wordsOfName(name)[0] ?? ""))
      return "line {{n}}.";
    const made = !setupOf || !isIdentifier(name) || type === "boolean" ? undefined : makerOf(entry, name, catalog);
    if (!made || (maker ?? made) !== made) return undefined;
    maker = made;
    guessed.add(`${named(name)} names something that ${named(made.tool.name)} makes, so that runs as setup.`);
    const field = name.replace(/[^\w-]/g, "").replace(/^ids$/, "id");
    return `{{setup.${each ? "n" : 0}.${isId(name) && !made.required.has(name) ? `result.${field}` : "token"}}}`;
  };
  const given = sampleArguments(tool.inputSchema, { byName, guessed: (note) => guessed.add(note) }, writes);
  const observe = setupOf && observerFor(entry, given, catalog, guessed);
  if (writes && !JSON.stringify(given).includes("{{token}}"))
    guessed.add("No argument carries {{token}}, so its effect is judged by what it changes.");
  if (objectOf(tool.annotations).openWorldHint !== false)
    guessed.add("It does not say that it stays on this machine. Check what it reaches before you approve it.");
  const scenario: ScenarioInput = {
    files: Object.keys(files).length > 0 ? files : undefined,
    setup: maker && Array(each ? WIDTH : 1).fill(setupOf?.(maker)),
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

function observerFor(entry: Entry, given: JsonObject, catalog: Catalog, guessed: Set<string>): Observe | undefined {
  if (JSON.stringify(given).includes("{{dir}}")) {
    guessed.add("It works on paths, so the files in {{dir}} are the state.");
    return { files: "." };
  }
  const best = readerOf(entry, given, catalog);
  if (!best) {
    guessed.add(
      "No tool seems to read its effect back, so the files in {{dir}} are the state, if the target uses {{dir}}.",
    );
    return undefined;
  }
  guessed.add(
    `${named(best.reader.tool.name)} is taken to show the state${hint(best.reader.tool, "readOnlyHint") ? "" : ", and from its name alone to be read-only"}.`,
  );
  return { tool: escapePlaceholders(best.reader.tool.name), arguments: best.arguments };
}
