// The long multi-byte text that `growth` stores, and whether a text still has it as it was sent.
import { decodings } from "../decodings.js";

/** Of three bytes and of four, so that five of seven places where a stream can be cut are inside a character. */
const UNIT = "漢🙂";
const UNIT_BYTES = Buffer.byteLength(UNIT);
const [START, END] = ["pad0x", "pad1x"];
const RUN = /[漢🙂]+/gu;

/** `shift` letters go first, so that the same cut falls elsewhere in the next call's text. */
export function padded(token: string, bytes: number, shift: number): string {
  return `${token} ${"x".repeat(shift)}${START}${UNIT.repeat(Math.ceil(bytes / UNIT_BYTES))}${END}`;
}

export const isPadded = (text: string): boolean => text.endsWith(END);

const bytesIn = (form: string): number => (form.match(RUN) ?? []).reduce((sum, run) => sum + Buffer.byteLength(run), 0);

/** The text under the encoding in which most of the padding shows. */
function plainest(text: string): string {
  const forms = text.includes(START) ? decodings(text).map((form) => ({ form, bytes: bytesIn(form) })) : [];
  return forms.reduce((best, one) => (one.bytes > best.bytes ? one : best), { form: text, bytes: -1 }).form;
}

/** How many bytes of padding a text holds. */
export const paddingIn = (text: string): number => bytesIn(plainest(text));

/** A character destroyed, or read in another encoding. Where a text is cut to a length, its last may rightly be broken. */
const DESTROYED = /[漢🙂](?:\uFFFD|[\u0080-\u009f\u00a1-\u00ff]|\?|\p{Cs})+[漢🙂]/u;
/** A character dropped: the two kinds no longer take turns. */
const DROPPED = /🙂漢漢🙂|漢🙂🙂漢/u;

/** The first place where the padding is not what was sent, with a little around it. */
export function garbledIn(text: string): string | undefined {
  const form = plainest(text);
  const found = DESTROYED.exec(form) ?? DROPPED.exec(form);
  return found?.[0];
}
