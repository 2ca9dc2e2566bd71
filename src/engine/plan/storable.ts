// A plan may hold a credential that we cannot refuse, such as a `password` argument. It runs as it was written; what is
// stored or exported of it has a variable in that place, whose value the vault keeps for this user.
import {
  canonical,
  isNumeric,
  isObject,
  type JsonObject,
  objectOf,
  parseJson,
  sha256,
  stringifyJson,
} from "../base/json.js";
import type { Environment } from "../model/plan.js";
import type { Workspace } from "../project/workspace.js";
import { formsOf } from "../secrets/forms.js";
import { replaceSpans, TextIndex } from "../secrets/text-index.js";
import { isPlainWord, runsCommand, SHORT } from "../secrets/values.js";
import { AS_NUMBER, type Vault, vaultVariablesIn } from "../secrets/vault.js";
import { escapePlaceholders, fillText } from "./placeholders.js";
import { literalSecretsOf } from "./secrets.js";

/** In a plan, a regression or a command: the fields under which placeholders are filled. */
const FILLED = new Set(
  `target scenarios scenario command bisect build run shell args prepare cleanup previous url input setup call alongside observe resource
   expect replyContains stateContains stateLacks fails invariant upstream routes text forward`.split(/\s+/),
);
/** All below these is filled, whatever its fields are called. */
const DATA = new Set(["arguments", "files", "env", "headers", "json"]);
const SCRIPTS = new Set(["shell", "build"]);
const PLACEHOLDER = /(?<!\\)(\$\{[^}]*\}|\{\{[^{}]*\}\})/;

class Replacer {
  /** By variable: the text that it replaces, as it was written. */
  readonly texts = new Map<string, string>();
  private readonly index = new TextIndex<string>();

  constructor(private readonly vault: Vault) {}

  add(field: string, value: string): void {
    for (const form of [escapePlaceholders(value), ...formsOf(value)])
      this.index.add(form, field, form.length < SHORT || isPlainWord(form));
  }

  value(value: unknown, field: string, inData: boolean): unknown {
    if (typeof value === "string") return this.text(value, !inData && SCRIPTS.has(field));
    if (inData && isNumeric(value) && this.index.has(String(value)))
      return this.variable(field, String(value), AS_NUMBER);
    if (Array.isArray(value)) return value.map((item) => this.value(item, field, inData));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => {
        // A command's input is handed over as it is, but for its variables.
        const isFilled = inData || (field === "input" ? key === "env" : FILLED.has(key) || DATA.has(key));
        return [key, isFilled ? this.value(item, key, inData || DATA.has(key)) : item];
      }),
    );
  }

  private text(text: string, isScript: boolean): string {
    let before = "";
    return text
      .split(PLACEHOLDER)
      .map((piece, at) => {
        const replaced = at % 2 === 0 ? this.literal(piece, isScript ? before : undefined) : this.placeholder(piece);
        before += piece;
        return replaced;
      })
      .join("");
  }

  /** Placeholders do not nest, so one whose fallback is a credential goes whole. */
  private placeholder(written: string): string {
    const [hit] = this.index.find(/:-(.*)\}$/s.exec(written)?.[1] ?? "");
    return hit ? this.variable(hit.entry, written) : written;
  }

  /** `script`: what comes before, if the text is for a shell. */
  private literal(text: string, script: string | undefined): string {
    let reach = 0;
    const spans = this.index.find(text).flatMap(({ start, end, entry }) => {
      // A word in a path names a file, whatever else it is the password of.
      const isInPath = text[start - 1] === "/" || /^(\/|\.[a-z])/.test(text.slice(end, end + 2));
      if (isInPath && isPlainWord(text.slice(start, end))) return [];
      let from = Math.max(start, reach);
      // A backslash would escape the variable.
      while (from > reach && text[from - 1] === "\\") from--;
      reach = end;
      return { start: from, end, entry };
    });
    return replaceSpans(text, spans, ({ start, end, entry }) => {
      const variable = this.variable(entry, text.slice(start, end));
      return script !== undefined && isInSingleQuotes(script + text.slice(0, start)) ? `'"${variable}"'` : variable;
    });
  }

  private variable(field: string, written: string, ending: string = ""): string {
    const name = this.vault.variableFor(field, written) + ending;
    this.texts.set(name, written);
    return `\${${name}}`;
  }
}

const isInSingleQuotes = (script: string): boolean =>
  script.replace(/\\.|"(?:\\.|[^"\\])*"?|'[^']*'/gs, "").includes("'");

/** A plan, a regression or a command as it may be stored. One with no literal credential is returned as it is. */
export function storable<T>(document: T, workspace: Workspace): T {
  // A command in a credential's place stays, to be run and reviewed as it was written.
  const secrets = literalSecretsOf(objectOf(document)).filter(({ value }) => !runsCommand(value));
  if (secrets.length === 0) return document;
  const replacer = new Replacer(workspace.vault);
  for (const { name, value } of secrets) replacer.add(name, value);
  const result = replacer.value(document, "", false) as T;
  // Opening the store makes the vault's folder.
  workspace.store.transaction(() => workspace.vault.put(replacer.texts));
  return result;
}

const originalName = (digest: string, stored: unknown): string => sha256(canonical([digest, stored]));

/** As `storable`, for a document that must be read again with this very digest. */
export function storableWithOriginal<T>(document: T, digest: string, workspace: Workspace): T {
  const stored = storable(document, workspace);
  if (stored !== document) workspace.vault.put(new Map([[originalName(digest, stored), stringifyJson(document)]]));
  return stored;
}

/** What `storableWithOriginal` was given, if this user can still open it. */
export function originalOf(stored: unknown, digest: string, { vault }: Workspace): JsonObject {
  const names = vaultVariablesIn(stored).length > 0 ? [originalName(digest, stored)] : [];
  const [original] = vault.get(names).values();
  return objectOf(original === undefined ? stored : parseJson(original));
}

/** The environment, with the vault's value for each of its variables that `written` names and that is not set. */
export function environmentFor(
  written: unknown,
  { environment, vault }: { environment: Environment; vault: Vault },
): Environment {
  const texts = vault.get(vaultVariablesIn(written).filter((name) => environment[name] === undefined));
  if (texts.size === 0) return environment;
  const fill = (text: string): string =>
    fillText(text, (found) => (found.kind === "variable" && (environment[found.name] ?? found.fallback)) || "");
  return { ...environment, ...Object.fromEntries([...texts].map(([name, text]) => [name, fill(text)])) };
}

/** What to tell whoever gets a regression or a bundle that has such variables. */
export function vaultAdvice(document: unknown): string[] {
  const names = vaultVariablesIn(document);
  if (names.length === 0) return [];
  return [
    `It has ${names.map((name) => `\${${name}}`).join(", ")} in place of what the plan wrote out as a credential. ` +
      "Only for the user and the project that ran the plan is the value kept. Anywhere else, as in CI, set it in the environment.",
  ];
}
