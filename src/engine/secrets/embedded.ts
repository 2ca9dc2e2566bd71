// Credentials that only their place in a longer text gives away.
import { parseJson } from "../base/json.js";
import { heldIn, mayHoldCredential, numberHeldIn } from "./field-names.js";
import { holdsMarker, isPath, looksGenerated, runsCommand, type Secret } from "./values.js";

/** A credential and where it stands. `value` is what is written there, less any JSON escapes. */
export interface Embedded extends Secret {
  start: number;
  end: number;
}

interface Address {
  name: string;
  /** Matches wherever `pattern` does, and is many times quicker on a large text. */
  sign: RegExp;
  /** Its one group is the credential, with which the match ends. */
  pattern: RegExp;
  holds?(value: string, match: string): boolean;
}

const isLongKey = (value: string): boolean =>
  looksGenerated(value) && /(?=[A-Za-z]{0,15}\d)[A-Za-z0-9]{16}|[0-9a-f]{8}(-[0-9a-f]{4}){3}/.test(value);

/** Services whose webhooks are known by their address. Elsewhere, a key must look like one. */
const WEBHOOK_SERVICE = /^https?:\/\/(hooks?\.|[^/]*\.webhook\.|[^/]*\/api\/(v\d+\/)?webhooks\/\d+\/)/;

/** As in `http://localhost:3000/@scope/name`, or `postgres://host:5432/db?user=me@corp`. */
function isPortAndPath(value: string, match: string): boolean {
  const isWeb = /^(http|ws)/.test(match);
  if (/^(\d{1,5}|\$?[A-Z_]*PORT|port)[/?#]/.test(value))
    return isWeb || /[?=]/.test(value) || !isLongKey(value.replace(/\W/g, ""));
  return isWeb && !looksGenerated(value);
}

const ADDRESSES: readonly Address[] = [
  {
    name: "DSN password",
    sign: /@(?:(?:tcp[46]?|unix|cloudsql)?\(|\/\w)/,
    pattern:
      /(?<![\w.-])[\w.-]{1,64}:(?!\/\/)([^\s"'\\]{1,256}?)(?=@(?:(?:tcp[46]?|unix|cloudsql)\(|(?:\([\w.:-]{1,256}\))?\/\w))/g,
  },
  {
    // Without a slash it is one of the shapes.
    name: "URL password",
    sign: /:\/\/[^\s/@]{0,128}:[^\s@]{1,256}@/,
    pattern:
      /(?<![a-z])[a-z][a-z\d+]{1,31}:\/\/[^\s:/@"'\\[]{0,128}:([^\s/@"'\\]{0,128}\/[^\s@"'\\]{0,128}(?:@[^\s/@?,;"'\\]{1,64}){0,4})(?=@[\w[])/g,
    holds: (value, match) => !isPortAndPath(value, match) && !/^file:|:\/\/[A-Za-z]:\/|:\/\/.*:\/\//.test(match),
  },
  {
    name: "Oracle password",
    sign: /jdbc:oracle:|sqlplus |@[\w.-]{1,256}:\d{2,5}[/:]/,
    pattern:
      /(?:\bjdbc:oracle:\w{1,8}:|\bsqlplus (?:-\w+ )*|(?<![^\s="'])(?=[\w$#]{1,64}\/[^\s/@]{1,256}@(?!sha\d)(?:\/\/)?[\w.-]{1,256}:\d{2,5}[/:]\w))[\w$#]{1,64}\/(?:\\?")?([^\s@"'\\]{1,256}|(?<=")[^"\\\n]{1,256})(?=(?:\\?")?@)/g,
  },
  {
    name: "URL token",
    sign: /:\/\/[^\s/@]{8,4200}@/,
    pattern:
      /(?<![a-z])(?:https?|[a-z]{2,16}):\/\/([^\s:/@?#"'\\]{8,4096})(?=(?::|:x-oauth-basic|:\[redacted:[^\]]+\])?@[\w[])/g,
    // Before a database's host stands a user, whose name may well have a digit.
    holds: (value, match) =>
      match.startsWith("http")
        ? value.length >= 16 || looksGenerated(value)
        : value.length >= 16 && looksGenerated(value),
  },
  {
    name: "webhook token",
    sign: /hook/i,
    pattern:
      /https?:\/\/(?=[^\s"'\\?#]{0,256}hook)[^\s"'\\?#]{1,512}\/([\w.~%=-]{7,512}[\w=-])(?=\/?(?:$|[^\w~%=/-]))/gi,
    holds: (value, match) =>
      isLongKey(value) || (WEBHOOK_SERVICE.test(match) && (value.length >= 16 || looksGenerated(value))),
  },
  {
    name: "password",
    sign: /curl /,
    pattern: /\bcurl [^\n]{0,512}?(?<= )(?:-u|--user) ["']?[\w.@-]{1,64}:([^\s"'`&;|<>\\$]{4,256})/g,
  },
  {
    name: "basic credentials",
    sign: /Basic /,
    pattern: /\bBasic ([A-Za-z0-9+/]{8,4096}=*)/g,
    holds: (value) => /^[ -~]*:[ -~]*$/.test(Buffer.from(value, "base64").toString("latin1")),
  },
];

export const ADDRESS_NAMES: readonly string[] = ADDRESSES.map(({ name }) => name);

/** The credentials in addresses, from left to right: `app:X@tcp(h)/db`, `https://X@host`, a webhook, `Basic X`. */
export function inAddresses(text: string): Embedded[] {
  return ADDRESSES.filter(({ sign }) => sign.test(text))
    .flatMap(({ name, pattern, holds }) =>
      [...text.matchAll(pattern)].flatMap(({ 0: match, 1: value = "", index }) => {
        const end = index + match.length;
        const isOne = (holds?.(value, match) ?? true) && !/\[redacted|\$\{|\{\{|^%s$|^\{\w*\}$/.test(value);
        return isOne && !holdsMarker(value) ? { name, value, start: end - value.length, end } : [];
      }),
    )
    .sort((a, b) => a.start - b.start);
}

/** The end of a name that may be a credential's, and what joins it to a value. */
const JOINT =
  /(?:secret|passw(?:or)?d|passphrase|key|token|authorization|cookies?)(?=(\\{0,3}["']?)(\*{0,2} {0,8}(?:=>|[=:])(?:\*\*(?= ))? {0,8}))/gi;
const LONGEST_NAME = 64;
const QUOTED = /"((?:[^"\\\n]|\\.){1,16384})"|'([^'\n]{1,16384})'|\\{1,3}"([^"\\\n]{1,16384})\\/y;
/** No character that a shell acts on: a review shows all that a command does, though its secrets are hidden. */
const BARE = /(?:[A-Za-z][\w-]{1,15} )?[^\s"'`&;|<>\\]{1,4096}/y;
const COOKIES = /[^\s"'`;=\\]{1,256}=[^\s"'`&;|<>\\]{0,4096}(?:; ?[^\s"'`;=\\]{1,256}=[^\s"'`&;|<>\\]{0,4096}){0,64}/y;

const NUMBER = /\d+(?![\w-]|\.\d)/y;
/** What leads to the first value of a list, and from one to the next. */
const LIST_START = /\[(?:\s|\\+n){0,64}/y;
const LIST_NEXT = /(?:\s|\\+n){0,64},(?:\s|\\+n){0,64}/y;

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

function quotedAt(name: string, text: string, at: number): Embedded | undefined {
  const match = matchAt(QUOTED, text, at);
  if (!match) return undefined;
  const written = match[1] ?? match[2] ?? match[3] ?? "";
  const meant = match[1] === undefined ? written : String(parseJson(match[0]) ?? written);
  const value = heldIn(name, meant);
  const end = at + match[0].length - 1;
  // What begins with an operator is the code between two texts.
  return value === undefined || /\$\(|`|^[\s;,+)|&]/.test(value)
    ? undefined
    : { name, value, start: end - written.length + meant.length - value.length, end };
}

/** `isTight`: as in `password=X`, where whatever follows is the value. After a colon it could be a sentence. */
function bareAt(name: string, text: string, at: number, isTight: boolean): Embedded | undefined {
  const isCookie = /cookie/i.test(name);
  const words = matchAt(isCookie ? COOKIES : BARE, text, at)?.[0] ?? "";
  // Only this header has a scheme, which may be any word.
  const [first = "", second] = isCookie ? [words] : words.split(" ");
  const hasScheme = second !== undefined && (/authorization$/i.test(name) || first === "Bearer") && !/\d/.test(first);
  const value = heldIn(name, (hasScheme ? second : first).replace(/,\w+=.*|[,.)\]}]{1,8}$/, ""));
  if (
    value === undefined ||
    isPath(value) ||
    /\$[({]|^[{[(=]|^[A-Za-z_.]+\(|\[redacted|^(Bearer|Basic|Token)$/.test(value)
  )
    return undefined;
  const isSure = isCookie || (hasScheme ? /^(Bearer|Basic|Token)$/.test(first) && value.length >= 8 : isTight);
  const start = at + (hasScheme ? first.length + 1 : 0);
  return isSure || looksGenerated(value) || /^[\w-]{16,}$/.test(value)
    ? { name, value, start, end: start + value.length }
    : undefined;
}

function numberAt(name: string, text: string, at: number): Embedded | undefined {
  const value = numberHeldIn(name, matchAt(NUMBER, text, at)?.[0] ?? "");
  return value === undefined ? undefined : { name, value, start: at, end: at + value.length };
}

/** As in `'set-cookie': [ 'a=X', 'b=Y' ]`, or Go's `Set-Cookie:[a=X]`. */
function listAt(name: string, text: string, start: number): Embedded[] {
  const found: Array<Embedded | undefined> = [];
  let at = start;
  for (let lead = matchAt(LIST_START, text, at); lead; lead = matchAt(LIST_NEXT, text, at)) {
    at += lead[0].length;
    const item = (matchAt(QUOTED, text, at) ?? matchAt(NUMBER, text, at))?.[0];
    if (item === undefined) {
      const bare = at === start + 1 && /cookie/i.test(name) ? text.slice(0, at + 4096) : "";
      const end = bare.indexOf("]", at);
      if (end !== -1) found.push(bareAt(name, bare.slice(0, end), at, false));
      break;
    }
    found.push(quotedAt(name, text, at) ?? numberAt(name, text, at));
    at += item.length;
    // The match of an escaped text ends inside its closing quote.
    if (item.endsWith("\\")) at += matchAt(/\\*"/y, text, at)?.[0].length ?? 0;
  }
  return found.filter((one) => one !== undefined);
}

/** An XML element, and a part of a multipart form. Each match ends with the value. */
const ENCLOSED: readonly RegExp[] = [
  /<(?:[\w.-]{1,32}:)?([\w-]{1,64})(?:\s[^<>]{0,512})?>\s{0,64}(?!\s)(?:<!\[CDATA\[)?([^<>]{0,4095}?[^<>\s])(?=(?:\]\]>)?\s{0,64}<\/(?:[\w.-]{1,32}:)?\1>)/g,
  /; name="([\w-]{1,64})"(?:\r\n[^\r\n]{1,256}){0,4}\r\n\r\n([^\r\n]{1,4096})(?=\r?\n--)/g,
];
const ENCLOSED_SIGN = /(?:secret|pass|pwd|key|token|authorization|cookie)\w{0,8}(?:>|"\r\n|\s[\w:]{1,64}=)/i;

function enclosedIn(text: string): Embedded[] {
  return (ENCLOSED_SIGN.test(text) ? ENCLOSED : []).flatMap((pattern) =>
    [...text.matchAll(pattern)].flatMap(({ 0: match, 1: name = "", 2: written = "", index }) => {
      const [value, end] = [heldIn(name, written), index + match.length];
      return value === undefined || runsCommand(value) ? [] : { name, value, start: end - value.length, end };
    }),
  );
}

/** What follows a credential's name, from left to right: `password=X`, `"apiKey": "X"`, `<Password>X</Password>`. */
export function afterNames(text: string): Embedded[] {
  return [...joinedIn(text), ...enclosedIn(text)].sort((a, b) => a.start - b.start);
}

function joinedIn(text: string): Embedded[] {
  const found: Embedded[] = [];
  for (const { 0: ending, 1: quote = "", 2: joint = "", index } of text.matchAll(JOINT)) {
    if (index < (found.at(-1)?.end ?? 0)) continue;
    const nameEnd = index + ending.length;
    const name = nameEndingAt(text, nameEnd);
    if (!mayHoldCredential(name)) continue;
    const at = nameEnd + quote.length + joint.length;
    // After a quoted name, only a quoted value is text.
    const bare = quote ? undefined : bareAt(name, text, at, joint === "=");
    const one = quotedAt(name, text, at) ?? bare ?? numberAt(name, text, at);
    for (const item of one ? [one] : listAt(name, text, at)) found.push(item);
  }
  return found;
}

/** Less the dashes of a flag, and the letter of an escape such as `\n`. */
function nameEndingAt(text: string, end: number): string {
  let start = end;
  while (start > end - LONGEST_NAME && /[\w-]/.test(text[start - 1] ?? "")) start--;
  return text.slice(text[start - 1] === "\\" ? start + 1 : start, end).replace(/^-+/, "");
}

export function embeddedIn(text: string): Embedded[] {
  return [...inAddresses(text), ...afterNames(text)].sort((a, b) => a.start - b.start);
}
