// Our entries in a host's file of hooks. All else in its text stays as it is, comments included.
import { applyEdits, type FormattingOptions, type JSONPath, modify } from "jsonc-parser";
import { arrayOf, canonical, type JsonObject, objectOf } from "../../base/json.js";
import { simpleCommandsIn } from "../../process/shell.js";
import { parseJsonFile } from "../../project/config/backed-up-file.js";
import { commentsIn, withoutValue } from "../../project/config/json-comments.js";

const OUR_COMMAND = /(shakedown|cli[\\/]main\.js)['"]? hook [\w-]+/;

/** A command that does anything besides is the user's own. */
const isOurs = (hook: unknown): boolean => {
  const { command } = objectOf(hook);
  return typeof command === "string" && OUR_COMMAND.test(command) && simpleCommandsIn(command).length === 1;
};

/** Where each of our hooks is: as an entry of its own, or in a group that it shares with the user's. */
function placesOfOurs(document: unknown): JSONPath[] {
  return Object.entries(objectOf(objectOf(document).hooks)).flatMap(([event, entries]) =>
    arrayOf(entries).flatMap((entry, at) => {
      const group = arrayOf(objectOf(entry).hooks);
      if (isOurs(entry) || (group.length > 0 && group.every(isOurs))) return [["hooks", event, at]];
      return group.flatMap((hook, inner) => (isOurs(hook) ? [["hooks", event, at, "hooks", inner]] : []));
    }),
  );
}

const valueAt = (document: unknown, path: JSONPath): unknown =>
  path.reduce((value, key) => (value as JsonObject | undefined)?.[key], document);

/** The commands of our hooks, each once. */
export function ourCommandsIn(document: unknown): string[] {
  const hooks = placesOfOurs(document).flatMap((path) => {
    const entry = objectOf(valueAt(document, path));
    return isOurs(entry) ? [entry] : arrayOf(entry.hooks);
  });
  return [...new Set(hooks.map((hook) => String(objectOf(hook).command)))];
}

/** Edits a text and its value side by side, so that the one can be held against the other. */
class Editing {
  readonly document: JsonObject;
  private readonly mark: string;
  private text: string;
  private readonly formatting: FormattingOptions;

  constructor(text: string) {
    this.mark = /^\uFEFF*/.exec(text)?.[0] ?? "";
    this.text = text.slice(this.mark.length);
    this.document = objectOf(parseJsonFile(text));
    const indent = /\n([ \t]+)"/.exec(text)?.[1] ?? "  ";
    const eol = text.includes("\r\n") ? "\r\n" : "\n";
    this.formatting = { insertSpaces: !indent.includes("\t"), tabSize: indent.length, eol };
  }

  /** `undefined` removes what is there. */
  set(path: JSONPath, value: unknown): void {
    const [holder, key = ""] = [valueAt(this.document, path.slice(0, -1)), path.at(-1)];
    const options = {
      formattingOptions: this.formatting,
      isArrayInsertion: Array.isArray(holder) && value !== undefined,
    };
    const edited = applyEdits(this.text, modify(this.text, path, value, options));
    const losesComments = value === undefined && commentsIn(edited).length < commentsIn(this.text).length;
    this.text = losesComments ? withoutValue(this.text, path, this.formatting.eol ?? "\n") : edited;
    if (Array.isArray(holder))
      holder.splice(Number(key), value === undefined ? 1 : 0, ...(value === undefined ? [] : [value]));
    else if (value === undefined) delete objectOf(holder)[key];
    else objectOf(holder)[key] = value;
  }

  /** `undefined` unless reading it gives exactly what was meant. */
  result(): string | undefined {
    return canonical(parseJsonFile(this.text)) === canonical(this.document) ? `${this.mark}${this.text}` : undefined;
  }
}

function removeOurs(editing: Editing): void {
  const { document } = editing;
  const places = placesOfOurs(document).reverse();
  for (const path of places) {
    const event = path.slice(0, 2);
    const isLast = path.length === 3 && arrayOf(valueAt(document, event)).length === 1;
    editing.set(isLast ? event : path, undefined);
  }
  if (places.length > 0 && Object.keys(objectOf(document.hooks)).length === 0) editing.set(["hooks"], undefined);
}

export function withoutOurHooks(text: string): string | undefined {
  const editing = new Editing(text);
  removeOurs(editing);
  return editing.result();
}

/** With these entries in place of any that we had there. `needed` has the fields that the host demands of the file. */
export function withOurHooks(
  text: string,
  entries: Record<string, JsonObject>,
  needed: JsonObject = {},
): string | undefined {
  const editing = new Editing(text);
  const { document } = editing;
  removeOurs(editing);
  for (const [key, value] of Object.entries({ ...needed, hooks: {} })) if (!document[key]) editing.set([key], value);
  for (const [event, entry] of Object.entries(entries)) {
    const present = objectOf(document.hooks)[event];
    if (Array.isArray(present)) editing.set(["hooks", event, present.length], entry);
    else editing.set(["hooks", event], [entry]);
  }
  return editing.result();
}

/** Whether it has these entries of ours, and no others. */
export function hasOurHooks(document: unknown, entries: Record<string, JsonObject>): boolean {
  const present = placesOfOurs(document).map((path) => [path[1], valueAt(document, path)] as const);
  return (
    present.length === Object.keys(entries).length && canonical(Object.fromEntries(present)) === canonical(entries)
  );
}
