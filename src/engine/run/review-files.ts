// The files that a plan writes, as a review shows them: all that a command may run, and the start of long data.
import { basename } from "node:path";
import { parseJson } from "../base/json.js";
import { count } from "../base/quote.js";

/** What all the data files of one review may take, so that a large seed does not bury the commands. */
const DATA_CHARACTERS = 1500;
const START_CHARACTERS = 160;

/** These lists only choose what may be shortened, and a review says wherever it has shortened something. */
const DATA_ENDING = /\.(jsonl?|ndjson|[ct]sv|txt|md|log|xml|html?)$/i;
const INTERPRETER =
  /(^|[/\\])((ba|da|z|k|c|fi)?sh|node|deno|bun|tsx|python[\d.]*|ruby|perl|php|lua|pwsh|eval|source)(\.exe)?$/i;

export interface FileUse {
  /** The slot that stands for the files' folder, such as `{{dir}}`. */
  folder: string;
  /** Each command, as its words. */
  commands: ReadonlyArray<readonly string[]>;
  cwd: string | undefined;
  /** Other text through which a command may learn of a file, such as its environment. */
  mentions: readonly string[];
}

/** The words that stand where code does: the program, and the first operand of it or of an interpreter. */
export function programWords(command: readonly string[]): string[] {
  return command
    .join(" ")
    .split(/[;&\n]|\|\|/)
    .flatMap(programWordsOfPipeline);
}

function programWordsOfPipeline(pipeline: string): string[] {
  const stages = pipeline.split("|").map((stage) => stage.match(/(?<!\S)[^\s<>-]\S*/g) ?? []);
  // An interpreter with no operand runs what is piped to it.
  if (stages.slice(1).some((words) => INTERPRETER.test(words.at(-1) ?? ""))) return stages.flat();
  return stages.flatMap((words) => words.filter((_, at) => at < 2 || INTERPRETER.test(words[at - 1] ?? "")));
}

function isJson(text: string): boolean {
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return parseJson(text) !== undefined || lines.every((line) => parseJson(line) !== undefined);
}

function isTable(name: string, text: string): boolean {
  return /\.[ct]sv$/i.test(name) && text.split("\n").every((line) => line.trim() === "" || /[,\t]/.test(line));
}

/** The names of the files that may be run, directly or by another of them. In doubt, a file is among them. */
export function runnableIn(files: Readonly<Record<string, string>>, use: FileUse): Set<string> {
  const programs = use.commands.flatMap(programWords);
  const words = [...use.commands.flat(), ...use.mentions];
  // From inside the folder, or through a glob, a command reaches files that it does not name.
  const reachesAll =
    use.cwd?.includes(use.folder) || words.some((word) => word.includes(use.folder) && /[*?]|\bcd\s/.test(word));
  const runnable = new Set<string>();
  const mayRun = (name: string, text: string): boolean => {
    const names = (where: string): boolean => where.includes(basename(name));
    if (reachesAll || text.startsWith("#!") || programs.some(names)) return true;
    const isNamed = words.some(names) || [...runnable].some((other) => names(files[other] ?? ""));
    return isNamed ? !isJson(text) && !isTable(name, text) : !DATA_ENDING.test(name);
  };
  for (let known = -1; known < runnable.size; ) {
    known = runnable.size;
    for (const [name, text] of Object.entries(files)) if (!runnable.has(name) && mayRun(name, text)) runnable.add(name);
  }
  return runnable;
}

/** Lays out the contents of one review's files. */
export class FileContents {
  private left = DATA_CHARACTERS;

  /** Each line is behind a bar, so that none can pass for a line of the review. `text` is already redacted. */
  lines(text: string, mayRun: boolean): string[] {
    const isWhole = mayRun || text.length <= this.left;
    const kept = isWhole ? text : text.slice(0, Math.min(START_CHARACTERS, this.left));
    if (!mayRun) this.left -= kept.length;
    const lines = kept === "" ? [] : kept.replace(/\n$/, "").split("\n");
    const cut = `    NOT SHOWN: ${count(text.length - kept.length, "more character")}, taken for data. The plan has them all.`;
    return [...lines.map((line) => `    | ${line}`), ...(isWhole ? [] : [cut])];
  }
}
