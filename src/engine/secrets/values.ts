// What a value looks like, whatever it is called.
import { holdsToken } from "../base/tokens.js";

export interface Secret {
  name: string;
  value: string;
}

/** A secret below this length could be part of any word, or a field of the protocol. */
export const SHORT = 8;

/** Starts every canary. It is no secret, and a check must be able to find it wherever a client puts it. */
export const CANARY_PREFIX = "shakedown-canary-";

/** Whether a text holds a call's token, a trial's name or a canary, which checks look for. */
export function holdsMarker(text: string): boolean {
  return text.includes(CANARY_PREFIX) || holdsToken(text);
}

/** Letters with a digit, or long and of mixed case: no language has such a word. */
export function looksGenerated(value: string): boolean {
  return /^(?=\S{6,4096}$)(?:(?=.*\d)(?=.*[A-Za-z])|(?=.{16})(?=.*[a-z])(?=.+[A-Z]))/.test(value);
}

export function isPlainWord(value: string): boolean {
  return /^\p{L}{1,12}$/u.test(value);
}

/** Whether a value is unlikely to stand anywhere by chance. Padding that repeats itself is not, and is slow to look for. */
export function isDistinct(value: string): boolean {
  const isPadding = value.length > 256 && value.slice(1, 128).includes(value.slice(0, 64));
  return !isPadding && (value.length >= SHORT || looksGenerated(value));
}

/** Whether a shell would run a part of this text. A password may well have a lone backtick or bracket. */
export function runsCommand(text: string): boolean {
  return /[$<>]\([^)]*\)|`[^`]+`/.test(text);
}

export function isPath(value: string): boolean {
  return /^(\.{1,2}|~)\/|^\/[\w ./-]+\.\w{1,5}$/.test(value);
}

/** A mask, a small number, or a blank to fill in: `********`, `0`, `<your key>`, `${KEY}`. */
const STAND_IN =
  /^(?:[^\p{L}\p{N}]{1,7}|(.)\1{2,}|\d{1,3}|<[\w -]+>|\[[A-Za-z -]+\]|\$\{[^}]+\}|\{\{[^}]+\}\}|\$[A-Z_]+|%s)$/u;
const PROSE = /^(?:\p{L}{1,24}|\d{1,3})(?:[\s_'’,.:;()/-]{1,3}(?:\p{L}{1,24}|\d{1,3})){0,63}[.!?。)]?$/u;
/** One of these makes a sentence a remark. */
const REMARK_WORDS = new Set(
  `required missing invalid incorrect wrong empty blank expired revoked denied rejected failed error unauthorized must
   cannot should not too weak short long optional hidden masked redacted omitted unset unknown changed updated`.split(
    /\s+/,
  ),
);
/** A value of only these says how things stand, or what belongs there. */
const SETTING_WORDS = new Set(
  `true false yes no on off ok none null undefined set valid enabled disabled present configured unchanged basic bearer
   oauth string text password passphrase secret token api key your my the new here example test shakedown`.split(/\s+/),
);

/** Whether a value stands for a credential or a setting, and is none itself: `********`, `none`, `your-api-key`. */
function isStandIn(value: string): boolean {
  return value.length <= 256 && (STAND_IN.test(value) || wordsOf(value).every((word) => SETTING_WORDS.has(word)));
}

const wordsOf = (value: string): string[] => value.toLowerCase().split(/[\s_'’,.:;()/!?-]/);

/**
 * Whether a server says this about a credential, as in `"password": "is required"`. Words are a remark in any language
 * where they are part of an error or end as a sentence does.
 */
export function isRemark(value: string, inError: boolean = false): boolean {
  if (isStandIn(value)) return true;
  if (!PROSE.test(value)) return false;
  // Words joined without a space may be a code such as `too_short`, but also a key that someone made up.
  const isSentence =
    /^\S+ .*[.!?]$|。$/u.test(value) || (inError && (/[ \u0080-\uffff]/.test(value) || isPlainWord(value)));
  const words = wordsOf(value);
  const isCode = words.length <= 3 && !/\d/.test(value);
  return isSentence || ((isCode || value.includes(" ")) && words.some((word) => REMARK_WORDS.has(word)));
}
