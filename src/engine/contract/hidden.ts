import { stringsIn } from "../base/json.js";
import { quote } from "../base/quote.js";

/** What a person does not see and a model reads: controls, direction and zero-width marks, tags, stray selectors. */
const HIDDEN = /(?![\n\r\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]|[\u{E0100}-\u{E01EF}]|\u3164|\u115F|\u1160/gu;
/** Joiners belong inside emoji, and inside the words of some scripts. */
const ORDINARY =
  /(?<=\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?)\u200D|(?<=[\p{Script=Arabic}\p{Script=Devanagari}])(?:\u200C|\u200D)/gu;
const TAGS = 0xe0000;

/** The hidden characters of every text in a value, as code points. */
export function hiddenIn(value: unknown): number[] {
  return stringsIn(value).flatMap((text) =>
    (text.replace(ORDINARY, "").match(HIDDEN) ?? []).map((one) => one.codePointAt(0) ?? 0),
  );
}

/** Names them, and spells out a message written in tag characters. */
export function describeHidden(points: readonly number[]): string {
  const distinct = [...new Set(points)];
  const names = distinct.slice(0, 6).map((point) => `U+${point.toString(16).toUpperCase().padStart(4, "0")}`);
  const spelled = points
    .filter((point) => point >= TAGS + 0x20 && point < TAGS + 0x7f)
    .map((point) => String.fromCodePoint(point - TAGS));
  return `${names.join(", ")}${distinct.length > names.length ? ", …" : ""}${spelled.length > 0 ? `, which spell ${quote(spelled.join(""))}` : ""}`;
}
