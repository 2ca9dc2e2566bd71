import { isLongNumber } from "./numbers.js";
import { holdsMarker, isDistinct, isPlainWord, isRemark, looksGenerated, type Secret } from "./values.js";

/** Only names that mean nothing else: in a tool's data, `key` and `auth` are ordinary. */
const CREDENTIAL_FIELD =
  /(secret|password|passwd|passphrase|(api|access|private|secret|signing|encryption|master|account)[_-]?key|(access|refresh|auth|bearer|session|api)[_-]?token|^(proxy[_-]?)?authorization|^(set[_-]?)?cookies?)$/i;
/** These may also hold words, a folder or a verdict, so the value must look like a key. */
const LIKELY_FIELD = /(tokens|passwords|(api|access|private|secret)[_-]?keys|^pwd|^pass|web[_-]?hook([_-]?ur[li])?)$/i;
const KEY = /^[^\s/\\]{10,}$|^https?:\/\/\S+\/(?=[\w-]*\d)[\w-]{16,}\/?$/;
/** These tokens mark a place in a list or name a request, and open nothing. */
const PLACE_TOKEN =
  /(page|paging|pagination|next|prev|previous|continuation|continue|cursor|resume|sync|delta|progress|cancel|cancellation|idempotency)[_-]?token$/i;
const SCHEME = /^(?:Bearer|Basic|Token|Bot|Api-?Key|Key|OAuth|SSWS)\s+(?=\S+$)/i;

/** Whether a field's value can be replaced in all other text too. That of `"authorization": "approved"` cannot. */
export function spreads({ name, value }: Secret): boolean {
  return isDistinct(value) && !isRemark(value) && (!isPlainWord(value) || /(password|passwd|passphrase)$/i.test(name));
}

/** A short `token` is a word of a text, a coin's symbol or a count. */
function isCredentialToken(name: string, text: string): boolean {
  const isLong = (text.length >= 16 && !/\s/.test(text)) || (text.length >= 10 && looksGenerated(text));
  return isLong && !PLACE_TOKEN.test(name);
}

export function mayHoldCredential(name: string): boolean {
  return CREDENTIAL_FIELD.test(name) || LIKELY_FIELD.test(name) || /token$/i.test(name);
}

/** What a field that is named like a credential holds, less a scheme such as `Bearer`. It ends where `text` does. */
export function heldIn(name: string, text: string): string | undefined {
  if (!mayHoldCredential(name)) return undefined;
  const held = text.replace(SCHEME, "");
  if (held === "" || held.includes("[redacted:") || holdsMarker(held)) return undefined;
  if (LIKELY_FIELD.test(name)) return KEY.test(held) && looksGenerated(held) ? held : undefined;
  return CREDENTIAL_FIELD.test(name) || isCredentialToken(name, held) ? held : undefined;
}

/** The digits of a number that is a credential. As numbers, a `token`, `cookies` or an `accountKey` are amounts and ids. */
export function numberHeldIn(name: string, digits: string): string | undefined {
  return isLongNumber(digits) && CREDENTIAL_FIELD.test(name) && !/(cookies?|account[_-]?key)$/i.test(name)
    ? digits
    : undefined;
}

/** The parts of a credential that are used apart from it: a cookie's values, and the password in `Basic …`. */
export function partsOf(name: string, text: string): string[] {
  const cookies = /cookie/i.test(name) ? [...text.matchAll(/(?:^|;)\s*([^=;\s]+)=([^;\s]{8,})/g)] : [];
  const [, encoded = ""] = /^Basic\s+([A-Za-z0-9+/]+=*)$/i.exec(text) ?? [];
  const [, user = "", password = ""] = /^([ -9;-~]*):([ -~]*)$/.exec(Buffer.from(encoded, "base64").toString()) ?? [];
  // Some APIs take their key in place of the user.
  const inBasic = [password, looksGenerated(user) && user.length >= 16 ? user : ""];
  return [
    ...cookies.flatMap(([, key = "", value = ""]) => (/^(domain|path|expires|max-age)$/i.test(key) ? [] : value)),
    ...inBasic.filter(Boolean),
  ];
}
