// `target.template`, as a review shows it: what it holds, and all of each file that a command may run.

import { basename } from "node:path";
import { count, firstFew, named } from "../base/quote.js";
import type { Plan } from "../model/plan.js";
import { textFilesOf } from "../plan/template.js";
import { holdsCredentials } from "../project/files.js";
import type { CodeRedactor } from "../secrets/code.js";
import { FileContents, type FileUse, runnableIn } from "./review-files.js";

const MOST_NAMES = 12;

export function templateLines({ target, template }: Plan, use: FileUse, code: CodeRedactor): string[] {
  if (!template) return [];
  const files = template.entries().filter((entry) => entry.kind === "file");
  const bytes = files.reduce((sum, file) => sum + file.bytes.length, 0);
  const head = `Copies ${named(target.template)} into each {{dir}}: ${count(files.length, "file")}, ${count(bytes, "byte")}. Its content is in the digest.`;
  if (!template.inProject) return [head, "  NOT SHOWN: its files, as it is outside the project."];
  const texts = textFilesOf(template);
  const shown = reachedBy(use, texts);
  const others = files.flatMap((file) => (shown.has(file.path) ? [] : named(file.path)));
  return [
    head,
    ...[...shown].flatMap((name) => [
      `  {{dir}}/${named(name)} may be run:`,
      ...new FileContents().lines(code.script(texts[name] ?? ""), true),
    ]),
    ...(others.length > 0 ? [`  NOT SHOWN: ${firstFew(others, MOST_NAMES)}. Read them there.`] : []),
  ];
}

/** The files that may be run and that a command names, or one of them does. A repository has many that nothing names. */
function reachedBy(use: FileUse, texts: Readonly<Record<string, string>>): Set<string> {
  const reached = new Set<string>();
  const mentions = [...use.commands.flat(), ...use.mentions].filter(
    (word) => use.cwd?.includes(use.folder) || word.includes(use.folder),
  );
  const runnable = [...runnableIn(texts, use)].filter((name) => !holdsCredentials(name));
  for (const mention of mentions) {
    for (const name of runnable.filter((one) => !reached.has(one) && mention.includes(basename(one)))) {
      reached.add(name);
      mentions.push(texts[name] ?? "");
    }
  }
  return reached;
}
