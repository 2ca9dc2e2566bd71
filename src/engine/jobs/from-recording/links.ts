import { isNumeric, isObject, type JsonObject, objectOf, parseJson } from "../../base/json.js";
import { REDACTED } from "../../secrets/labels.js";
import { valueInReply } from "../../trial/reply-path.js";
import type { Literals } from "./literals.js";

/** Looks made up by a server: an id that a new process would choose differently. */
const GENERATED = /^(?=.*\d)[\w-]{6,}$/;
const HIDDEN = new RegExp(`^${REDACTED.source}$`);
/** What can be told for an id inside a longer text, unlike a date or a number. */
const EMBEDDED = /\[redacted:[^\]]+\]|(?<![\w-])(?=[\d_-]*[A-Za-z])[\w-]{8,}/g;
/** An argument whose name says that it refers to something, however plain its value. */
const REFERENCE = /^(?:\w+[_-])?(?:id|ID|token|handle|session|cursor)$|^\w*[a-z](?:Id|ID|Token|Handle|Cursor)$/;

/** The generated and the redacted values in a tool's result, each with its path as `{{setup.I.result.PATH}}` reads it. */
function generatedIn(result: JsonObject): Map<string, string> {
  const found = new Map<string, string>();
  const visit = (value: unknown, path: string): void => {
    if (typeof value === "string" && (GENERATED.test(value) || HIDDEN.test(value)) && !found.has(value))
      found.set(value, path);
    if (!isObject(value) && !Array.isArray(value)) return;
    for (const [key, item] of Object.entries(value)) if (/^[\w-]+$/.test(key)) visit(item, `${path}.${key}`);
  };
  const { text } = objectOf([result.content].flat()[0]);
  visit(result.structuredContent, ".structuredContent");
  if (typeof text === "string") visit(parseJson(text) ?? text, "");
  return found;
}

/** Puts calls' arguments into a plan's terms, in order. What an earlier result made up is taken from that result again. */
export class Links {
  private readonly results: JsonObject[] = [];
  private readonly slots = new Map<string, string>();
  /** What the client came up with itself. A result that holds it only echoes it. */
  private readonly typed = new Set<string>();

  constructor(private readonly literals: Literals) {}

  arguments(value: unknown, name: string = ""): unknown {
    if (Array.isArray(value)) return value.map((item) => this.arguments(item, name.replace(/s$/, "")));
    if (isObject(value))
      return Object.fromEntries(
        Object.entries(value).map(([key, item]) => [this.literals.of(key), this.arguments(item, key)]),
      );
    if (typeof value !== "string" && !isNumeric(value)) return value;
    const slot = (typeof value === "string" && this.slots.get(value)) || this.byName(name, String(value));
    if (slot) return slot;
    if (typeof value === "string" || REFERENCE.test(name)) this.typed.add(String(value));
    return typeof value === "string" ? this.inText(value) : value;
  }

  returned(result: JsonObject): void {
    const index = this.results.push(result) - 1;
    for (const [value, path] of generatedIn(result)) {
      // Redacted values of one name look alike, and a client sends the latest.
      if (!this.typed.has(value) && (!this.slots.has(value) || HIDDEN.test(value)))
        this.slots.set(value, `{{setup.${index}.result${path}}}`);
    }
  }

  /** For a small number, or an id in prose, which only the argument's name gives away. */
  private byName(name: string, value: string): string | undefined {
    if (!REFERENCE.test(name) || this.typed.has(value)) return undefined;
    const index = this.results.findIndex((result) => {
      const found = valueInReply(result, name);
      return (typeof found === "string" || isNumeric(found)) && String(found) === value;
    });
    return index === -1 ? undefined : `{{setup.${index}.result.${name}}}`;
  }

  private inText(text: string): string {
    let [linked, at] = ["", 0];
    for (const { 0: word, index } of text.matchAll(EMBEDDED)) {
      const slot = this.slots.get(word);
      // After one of these, a slot would read as something else.
      if (!slot || /[\\{$]/.test(text[index - 1] ?? "")) continue;
      linked += `${this.literals.of(text.slice(at, index))}${slot}`;
      at = index + word.length;
    }
    return `${linked}${this.literals.of(text.slice(at))}`;
  }
}
