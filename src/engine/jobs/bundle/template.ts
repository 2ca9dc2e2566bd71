// How `target.template` travels in a bundle: a list of its entries, and a copy of each file.
import { posix } from "node:path";
import { z } from "zod/v3";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { validate } from "../../base/validate.js";
import type { Template, TemplateEntry } from "../../model/template.js";
import { refuseNewer } from "../../plan/plan.js";
import { templateOf } from "../../plan/template.js";
import { holdsCredentials, staysBelow } from "../../project/files.js";
import type { Redactor } from "../../secrets/redactor.js";
import { type Bundle, documentIn } from "./format.js";

const LIST = "template.json";
const LIST_VERSION = 1;

/** Each file lies in one folder under its number, so that no name in the template means anything to git or a test runner. */
const copyName = (index: number, path: string): string => `template/${index}-${posix.basename(path).slice(-80)}.copy`;

const path = z.string().refine(staysBelow, "must be a relative path inside the template");
const listSchema = z
  .object({
    version: z.literal(LIST_VERSION),
    entries: z.array(
      z.discriminatedUnion("kind", [
        z.object({ path, kind: z.literal("folder") }).strict(),
        z.object({ path, kind: z.literal("file"), executable: z.boolean() }).strict(),
        z.object({ path, kind: z.literal("link"), to: z.string() }).strict(),
      ]),
    ),
  })
  .strict();

export interface PackedTemplate {
  /** What a replay gets. Absent where the bundle carries none. */
  carried?: Template;
  contents: Array<[name: string, content: string | Buffer]>;
  /** What was not copied, and why. */
  leftOut: string[];
}

export function packTemplate(template: Template | undefined, redactor: Redactor): PackedTemplate {
  if (!template?.inProject)
    return { contents: [], leftOut: template ? ["target.template, which is outside the project"] : [] };
  const isSecret = (entry: TemplateEntry): boolean => {
    const text = entry.kind === "file" ? entry.bytes.toString() : undefined;
    return text !== undefined && (holdsCredentials(entry.path) || redactor.text(text) !== text);
  };
  const secret = new Set(template.entries().filter(isSecret));
  const entries = template.entries().filter((entry) => !secret.has(entry));
  const list = { version: LIST_VERSION, entries: entries.map((entry) => ({ ...entry, bytes: undefined })) };
  return {
    carried: templateOf(entries, true),
    contents: [
      [LIST, `${JSON.stringify(list, null, 2)}\n`],
      ...entries.flatMap((entry, index): PackedTemplate["contents"] =>
        entry.kind === "file" ? [[copyName(index, entry.path), entry.bytes]] : [],
      ),
    ],
    leftOut: [...secret].map((entry) => `${entry.path} of the template may hold a credential`),
  };
}

/** The template that a bundle carries, if any. The bundle may be anyone's, so nothing in it may lead out of `{{dir}}`. */
export function unpackTemplate(bundle: Bundle, name: string): Template | undefined {
  if (!bundle.contents.has(LIST)) return undefined;
  const document = documentIn(bundle, LIST);
  refuseNewer(document, LIST_VERSION, `The template of ${name}`);
  const [folders, taken] = [new Set(["."]), new Set<string>()];
  const entries = validate(listSchema, document, `${name}/${LIST}`).entries.map((entry, index): TemplateEntry => {
    const refusal = (problem: string): UserError =>
      new UserError(`The bundle ${name} cannot be trusted: ${quote(entry.path)} of its template ${problem}.`);
    const folder = posix.dirname(entry.path);
    if (!folders.has(folder) || taken.has(entry.path)) throw refusal("is listed twice, or is in no folder");
    taken.add(entry.path);
    if (entry.kind === "folder") folders.add(entry.path);
    if (entry.kind === "link" && !staysInside(folder, entry.to)) throw refusal("is a link that leaves it");
    if (entry.kind !== "file") return entry;
    const bytes = bundle.contents.get(copyName(index, entry.path));
    if (!bytes) throw refusal("is missing");
    return { ...entry, bytes };
  });
  return templateOf(entries, true);
}

/** A `..` after another step could climb from wherever a further link leads. */
function staysInside(folder: string, to: string): boolean {
  const end = posix.join(folder, to);
  return to === posix.normalize(to) && !/^([/\\]|[a-z]:)/i.test(to) && (end === "." || staysBelow(end));
}
