// Redaction for a text that a person approves. What a shell or an interpreter would run is never hidden, though it
// stands where a credential does. The language is not known, so in doubt a stretch is shown.
import type { Span } from "./names.js";
import type { Redactor } from "./redactor.js";
import { replaceSpans } from "./text-index.js";
import { looksGenerated, runsCommand } from "./values.js";

const SHELL = "(?:ba|da|z|k|c|tc|fi|a)?sh|ssh|su|cmd|pwsh|powershell|watch|eval|[gm]?awk";
const INTERPRETER = String.raw`node|deno|bun|tsx|python[\d.]*|ruby|perl|php|lua|npx|env`;
const RUNNER = `${SHELL}|${INTERPRETER}|java|bunx|uvx|run|exec|source|sudo|nohup|xargs|time`;
const program = (names: string): RegExp => new RegExp(String.raw`(?:^|[/\\])(?:${names})(?:\.exe)?$`, "i");
const [IS_SHELL, IS_INTERPRETER, IS_RUNNER] = [program(SHELL), program(INTERPRETER), program(RUNNER)];
const INLINE_FLAG = /^(?:-[a-z]{0,3}[cepr]|--(?:eval|print|call|command)|-S)$/i;
/** A variable or a flag that holds a command, or code to load. */
const NAMES_CODE =
  /(?:command|cmd|script|exec|helper|program|process|askpass|preload|require|import|^(?:BASH_)?ENV|^NODE_OPTIONS|^(?:PYTHON|NODE_)?PATH)$/i;

const ASSIGNED = String.raw`(?:(?:-\S+|\w+=\S*)[ \t]+)*["']?`;
/** Each matches the text before a program's name. */
const STARTS_STATEMENT = new RegExp(
  String.raw`(?:^|[;&|\n\`]|(?<![\w)])\(|\{ |\b(?:then|do|else|if|while|until) )[ \t]*${ASSIGNED}[\w./{}$-]*$`,
);
const FOLLOWS_RUNNER = new RegExp(
  String.raw`(?:(?:\b(?:${RUNNER}|import|from)|(?<!\S)\.)[ \t]+${ASSIGNED}|\b(?:require|import|system|popen|eval|(?:exec|spawn)\w*)\(\s*\[?["']?)[\w./{}$-]*$`,
);
const EVALUATES = new RegExp(
  String.raw`\b(?:eval|system|popen|subprocess|Function|child_process|iex)\b|\bexec\w*\(|\b(?:${SHELL})\s+-\w*c\b|\|\s*(?:${RUNNER})\b`,
);
const LOOKS_BACK = 300;
/** A run of characters that no language acts on by themselves. */
const INERT = /[\p{L}\p{N}_.+/=:@%,~^!*?#-]+/gu;
const VARIABLE = /\$\{?(\w+)/g;

/** Leads that say where a word stands. */
const [AS_VALUE, AS_STATEMENT] = ["value=", ";"];

const isKey = (value: string): boolean => value.length >= 12 && looksGenerated(value) && !/^\/|\.\w{1,4}$/.test(value);

/** Whether the word at this stretch of a script names what is run. */
function isProgram(script: string, { start, end }: Span): boolean {
  const before = script.slice(Math.max(0, start - LOOKS_BACK), start);
  if (FOLLOWS_RUNNER.test(before) || script[end] === "(") return true;
  // A key alone on its line is a file of keys, or a line of a PEM block.
  return STARTS_STATEMENT.test(before) && !(/(^|\n)[ \t]*$/.test(before) && isKey(script.slice(start, end)));
}

/** Whether a stretch is the whole of a quoted value, in which nothing is expanded. */
function isQuotedValue(script: string, { start, end }: Span): boolean {
  const [quote, value] = [script[end], script.slice(start, end)];
  const line = script.slice(script.lastIndexOf("\n", start) + 1, start);
  const unclosed = (text: string): string => text.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/gs, "").replace(/[^"']/g, "");
  const opens = /(?:[=:]\s*|\s--?[\w-]+\s+)(["'])$/.exec(line)?.[1];
  const isOpen = [line, script.slice(0, start)].every((text) => unclosed(text).endsWith(quote ?? "\0"));
  return opens === quote && isOpen && !/["'\\{\n]/.test(value) && !runsCommand(value);
}

/** Which of a command's words are scripts: all that follow a shell with no script file, and what an interpreter is given inline. */
function scriptsAmong(words: readonly string[]): boolean[] {
  return words.map((word, at) => {
    const earlier = words.slice(0, at);
    const flag = /^(--[\w-]+)=/.exec(word)?.[1] ?? earlier.at(-1) ?? "";
    const isInline = INLINE_FLAG.test(flag) && earlier.some((one) => IS_INTERPRETER.test(one));
    const afterShell = earlier.some(
      (one, index) => IS_SHELL.test(one) && !/^[\w./{}$-]+\.sh$/.test(earlier[index + 1] ?? ""),
    );
    return at === 0 || isInline || afterShell || (flag.startsWith("--") && NAMES_CODE.test(flag));
  });
}

/** Redacts the commands, scripts and variables of one review. */
export class CodeRedactor {
  /** The variables that some script runs as a program, and those that one may evaluate. */
  private readonly run = new Set<string>();
  private readonly evaluated = new Set<string>();

  /** `commands` and `scripts` are all that the review shows, since one may run what another holds. */
  constructor(
    private readonly redactor: Redactor,
    commands: ReadonlyArray<readonly string[]>,
    scripts: readonly string[],
  ) {
    const inline = commands.flatMap((words) => scriptsAmong(words).flatMap((is, at) => (is && words[at]) || []));
    for (const script of [...inline, ...scripts]) {
      for (const { 1: name = "", index } of script.matchAll(VARIABLE))
        if (isProgram(script, { start: index, end: index })) this.run.add(name);
      if (EVALUATES.test(script)) for (const name of script.match(/\w+/g) ?? []) this.evaluated.add(name);
    }
  }

  command(words: readonly string[]): string[] {
    const scripts = scriptsAmong(words);
    return words.map((word, at) => {
      const earlier = words.slice(0, at);
      // The value of a flag such as --token is no statement, though a shell is given it.
      const isValue = /^--[\w-]+$/.test(earlier.at(-1) ?? "") && !NAMES_CODE.test(earlier.at(-1) ?? "");
      if (scripts[at] || runsCommand(word)) return this.script(word, isValue ? AS_VALUE : AS_STATEMENT);
      const isOperand =
        IS_RUNNER.test(earlier.findLast((one) => !one.startsWith("-")) ?? "") && !isValue && !/[=:]/.test(word);
      return isOperand || /^[\w./-]+\.([cm]?[jt]s|py|sh|rb|php|pl|jar)$/.test(word)
        ? this.script(word, AS_STATEMENT)
        : this.redactor.text(word);
    });
  }

  variables(values: Readonly<Record<string, string>>): Record<string, string> {
    const shown = (name: string, value: string): string => {
      if (NAMES_CODE.test(name) || this.run.has(name)) return this.script(value, AS_STATEMENT);
      return this.evaluated.has(name) || runsCommand(value) ? this.script(value, AS_VALUE) : this.redactor.text(value);
    };
    return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, shown(name, value)]));
  }

  /** `lead` is read as standing before the text, and is not returned. */
  script(text: string, lead: string = ""): string {
    const script = lead + text;
    const spans = this.redactor.spansIn(text).flatMap(({ start, end, label }) => {
      const parts = this.inertIn(script, { start: start + lead.length, end: end + lead.length });
      return parts.map((part) => ({ ...part, label }));
    });
    const sorted = spans.sort((a, b) => a.start - b.start || b.end - a.end);
    return replaceSpans(script, sorted, ({ label }) => `[redacted:${label}]`).slice(lead.length);
  }

  /** What may be hidden of a credential's stretch: all of it, or else its beginning and the keys in it. */
  private inertIn(script: string, span: Span): Span[] {
    const before = script.slice(Math.max(0, span.start - LOOKS_BACK), span.start);
    const name = /(\w+)["']?\s*[=:]\s*["']?$/.exec(before)?.[1] ?? "";
    if (this.run.has(name)) return [];
    if (isQuotedValue(script, span) && !EVALUATES.test(script) && !this.evaluated.has(name)) return [span];
    return [...script.slice(span.start, span.end).matchAll(INERT)].flatMap(({ 0: piece, index }) => {
      const part = { start: span.start + index, end: span.start + index + piece.length };
      const isWhole = part.end === span.end;
      const isSecret =
        index === 0
          ? isWhole || looksGenerated(piece)
          : isKey(piece) && !/[(`]/.test(script.slice(span.start, part.start));
      return isSecret && !isProgram(script, part) ? part : [];
    });
  }
}
