// A credential that is a JSON number.

/** A shorter number is a count, a flag or a length. */
export const isLongNumber = (text: string): boolean => /^\d{6,}$/.test(text);

/** A field's name and colon, and in a list the numbers before. The group is the quote, as it is escaped there. */
const BEFORE_VALUE = /(\\{0,7}")\s*:(?:\s|\\+n)*(?:\[(?:[\s\d,]|\\+n)*)?$/;
const LOOKS_BACK = 400;

/** Whether these digits are only some of a longer number's, such as a time's. */
export function isInsideNumber(text: string, start: number, end: number): boolean {
  if (!isLongNumber(text.slice(start, end))) return false;
  const before = text.slice(Math.max(0, start - 6), start).replace(/(%[\dA-F]{2}|\\u[\dA-F]{4})$/i, "");
  return /\d\.?$/.test(before) || /^\.?\d/.test(text.slice(end, end + 2));
}

/** The label that takes a stretch's place. Where that is a number in JSON it is quoted, so that the text still parses. */
export function markerAt(text: string, { start, end }: { start: number; end: number }, label: string): string {
  const isNumber = /^\d+$/.test(text.slice(start, end)) && /^(?:[\s,\]}]|\\+n|$)/.test(text.slice(end, end + 8));
  const quote = (isNumber && BEFORE_VALUE.exec(text.slice(Math.max(0, start - LOOKS_BACK), start))?.[1]) || "";
  return `${quote}[redacted:${label}]${quote}`;
}
