import { isContainer, isNumeric, stringsIn } from "../base/json.js";
import { normalize } from "../base/mask.js";

const WORD = /§\w+§|[\p{L}\p{N}_]+(?:[-.'][\p{L}\p{N}_]+)*|-\d+(?:\.\d+)?(?![\p{L}\p{N}_])/gu;
const NUMBER = /^-?\d+(\.\d+)?$/;
/** 1,300.00 and $1,300 are one number. A bare 1,300 may be two fields. */
const GROUPED = /(?<=[$€£])\d{1,3}(?:,\d{3})+|\b\d{1,3}(?:,\d{3})+(?=\.\d)/g;

export const isNumeral = (word: string): boolean => NUMBER.test(word);

/** The words and numbers of a text, as they would read in any trial. */
export function wordsOf(text: string, dir: string): string[] {
  const plain = normalize(text, dir).replace(GROUPED, (digits) => digits.replaceAll(",", ""));
  return plain.match(WORD) ?? [];
}

export interface LabelledNumber {
  label: string;
  value: number;
}

/** The numbers of a text, each with the word before it. A word with a digit in it is likely an id, and labels nothing. */
export function labelledNumbers(text: string, dir: string): LabelledNumber[] {
  let label = "";
  return wordsOf(text, dir).flatMap((word) => {
    if (isNumeral(word)) return { label, value: Number(word) };
    if (!/\d/.test(word) || word.startsWith("§")) label = word;
    return [];
  });
}

/** The words in the values that a plan supplies. Those of a path count singly too. */
export function plannedWords(values: readonly unknown[], dir: string): Set<string> {
  const texts = stringsIn(values).map((text) => (text.length < 1000 ? `${text} ${text.replace(/[/.]/g, " ")}` : text));
  return new Set(texts.flatMap((text) => wordsOf(text, dir)).filter((word) => !isNumeral(word) && word !== "§call§"));
}

/** The values of a call's arguments at any depth, without their keys. */
export function valuesIn(value: unknown): unknown[] {
  return isContainer(value) ? Object.values(value).flatMap(valuesIn) : [value];
}

/** An argument's value as a number, where it is one or is written as one. */
export function numberIn(value: unknown): number | undefined {
  return isNumeric(value) || (typeof value === "string" && isNumeral(value)) ? Number(value) : undefined;
}
