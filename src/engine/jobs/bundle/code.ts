// Which of the project's files a bundle carries: those that the case starts, what they import, and those named.

import { existsSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { storeCommandsOf } from "../../plan/store-commands.js";
import { MAX_HAR_BYTES } from "../../plan/upstream/upstream.js";
import { entriesOf, importsOf, type Start } from "../../project/entry-scripts.js";
import { filesUnder, holdsCredentials, insideProject, isFile, isInside, pathFrom, upTo } from "../../project/files.js";
import type { Redactor } from "../../secrets/redactor.js";
import { type Case, isCommand } from "../case.js";
import { answerFilesOf } from "./answers.js";
import type { Manifest } from "./format.js";

const MOST_FILES = 500;
const MOST_BYTES = 16 * 1024 * 1024;
const SUPPORT = /^(package\.json|tsconfig\.json|(vitest|vite|jest)\.config\.\w+)$/;

type CodeFile = Manifest["source"][number] & { bytes: Buffer };

export interface Code {
  files: CodeFile[];
  /** What was not copied, and why. */
  leftOut: string[];
}

function startsOf(one: Case): Start[] {
  if (isCommand(one)) return [{ line: one.command.shell, words: one.command.run, cwd: one.command.cwd }];
  const { command, args = [], cwd, previous } = one.target;
  return [
    { line: command, words: [...args, ...(one.scenario?.observe?.command ?? [])], cwd },
    ...(previous
      ? [{ line: previous.command ?? command, words: previous.args ?? args, cwd: previous.cwd ?? cwd }]
      : []),
    ...storeCommandsOf(one.target).flatMap((words) => [{ words }, { line: words.join(" ") }]),
  ];
}

/** The manifests and configs that apply to a file, from its folder up to the root. */
function supportOf(path: string, root: string): string[] {
  const folder = dirname(path);
  if (!isInside(root, folder) || folder === path) return [];
  const own = readdirSync(folder).flatMap((name) => (SUPPORT.test(name) ? join(folder, name) : []));
  return [...own.filter(isFile), ...supportOf(folder, root)];
}

export function codeOf(one: Case, names: readonly string[], root: string, redactor: Redactor): Code {
  const absent = names.find((name) => !existsSync(insideProject({ root }, name)));
  if (absent) throw new UserError(`${quote(absent)} does not exist. Paths in files start at the project root.`);
  const chosen = [...names, ...((isCommand(one) && one.command.sources) || [])].flatMap((name) => {
    insideProject({ root }, name);
    return upTo(filesUnder(resolve(root, name)), MOST_FILES);
  });
  const answers = Object.values(answerFilesOf(one)).flatMap((path) => (path ? resolve(root, path) : []));
  // They come first, and have a limit of their own, so that neither they nor the code push the other out.
  const queue = new Set([
    ...answers.filter(isFile),
    ...startsOf(one).flatMap((start) => entriesOf(start, root)),
    ...chosen,
  ]);
  const code: Code = { files: [], leftOut: [] };
  let size = 0;
  for (const at of queue) {
    const path = pathFrom(root, at);
    if (path.split("/").includes("node_modules")) continue;
    if (!isInside(root, at) || !isInside(root, realpathSync(at))) {
      code.leftOut.push(`${path} leads out of the project`);
      continue;
    }
    const stats = statSync(at);
    const isAnswers = answers.includes(at);
    if (isAnswers && stats.size > MAX_HAR_BYTES) {
      code.leftOut.push(`${path} is too large to answer from`);
      continue;
    }
    size += isAnswers ? 0 : stats.size;
    if (size > MOST_BYTES || code.files.length === MOST_FILES) {
      const limit = `${MOST_FILES} files or 16 MiB`;
      if (names.length > 0) throw new UserError(`The code comes to more than ${limit}. Name fewer files.`);
      const files = code.files.filter((file) => answers.includes(resolve(root, file.path)));
      return { files, leftOut: [`the code, which is more than ${limit}`, ...code.leftOut] };
    }
    const bytes = readFileSync(at);
    const text = bytes.toString();
    if (holdsCredentials(at) || redactor.text(text) !== text) {
      code.leftOut.push(`${path} may hold a credential`);
      continue;
    }
    const flags = {
      executable: (stats.mode & 0o100) > 0 || undefined,
      support: SUPPORT.test(basename(at)) || isAnswers || undefined,
    };
    code.files.push({ path, ...flags, bytes });
    if (!isAnswers) for (const next of [...importsOf(at, text), ...supportOf(at, root)]) queue.add(next);
  }
  return code;
}
