// What an error message or a description says that a value should be. These are guesses, and a call confirms them.
import { holdsToken } from "../base/tokens.js";
import { escapePlaceholders } from "../plan/placeholders.js";

const MOST_VALUES = 6;
const LISTING =
  /\b(?:one of|available|valid|allowed|known|supported|choose from|must be|expected)\b[^:\n[]{0,40}[:[]?\s*([^\n]{1,400})/gi;
const BULLET = /^\s*(?:[-*•]|\d+\.)\s+\**`?([\w./@-]+)/gm;
const QUOTED = /['"`]([\w./@:-][\w./@: -]{0,60})['"`]/g;
const EXAMPLE = /\b(?:e\.g\.|for example|such as|like|example|format)[:,]?\s+\(?['"`]?([\w./@:#-]*[\w/])/gi;

/** Prose, and the words of a validator's report. */
const NO_VALUE =
  /^(not|no|the|a|an|to|be|is|in|this|options?|object|array|string|number|boolean|undefined|null|expected|received|path|message|code|invalid_\w+|Required)$/i;

const firstGroups = (text: string, pattern: RegExp): string[] =>
  [...text.matchAll(pattern)].map((match) => match[1] ?? "");

/** As a plan would write them. One that the exploring itself made is in no fresh trial. */
function usable(values: readonly string[], dir: string): string[] {
  const own = values
    .map((value) => value.trim())
    .filter((value) => value !== "" && !NO_VALUE.test(value) && !holdsToken(value) && !value.includes("[redacted"));
  return [...new Set(own)].slice(0, MOST_VALUES).map((value) => escapePlaceholders(value).replaceAll(dir, "{{dir}}"));
}

/** The values that an error or a list names. */
export function valuesListedIn(text: string, dir: string): string[] {
  const listed = firstGroups(text, LISTING).flatMap((rest) => {
    const quoted = firstGroups(rest, QUOTED);
    return quoted.length > 0
      ? quoted
      : rest.split(/[,|]| or /).map((item) => /^[\s[(]*([\w./@-]*[\w/])/.exec(item)?.[1] ?? "");
  });
  return usable([...listed, ...firstGroups(text, BULLET), ...firstGroups(text, EXAMPLE)], dir);
}

export function examplesIn(description: string): string[] {
  return usable([...firstGroups(description, EXAMPLE), ...firstGroups(description, QUOTED)], "\0").slice(0, 3);
}

const NOT_AN_ENDING = /^\.(com|org|net|io|g|e|etc)$/i;

/** The file endings that a text speaks of. */
export function endingsIn(text: string): string[] {
  const written = text.match(/\.[a-z][a-z0-9]{0,4}\b(?![.(/])/gi) ?? [];
  const named = [
    [/markdown|obsidian/i, ".md"],
    [/excel|workbook/i, ".xlsx"],
    [/\bcsv\b/i, ".csv"],
    [/sqlite/i, ".db"],
  ] as const;
  const all = [
    ...written.filter((ending) => !NOT_AN_ENDING.test(ending)),
    ...named.flatMap(([word, ending]) => (word.test(text) ? ending : [])),
  ];
  return [...new Set(all.map((ending) => ending.toLowerCase()))].slice(0, 2);
}

/** The environment variables that a complaint names. */
export function variablesNamedIn(text: string): string[] {
  const complains =
    /\b(set|missing|required|provide|must|need|not (found|defined|configured)|undefined|env(ironment)?|KeyError)\b/i;
  const names = complains.test(text) ? (text.match(/(?<![\w/.])[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b(?![./]\w)/g) ?? []) : [];
  return [...new Set(names)].filter(
    (name) =>
      !/^(ERR|NODE|SHAKEDOWN|MODULE|SQLITE|LD|YOUR|INVALID|MISSING|NOT|NO)_|_(PROXY|ERROR|FOUND|FAILED)$/.test(name),
  );
}
