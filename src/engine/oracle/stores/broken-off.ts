// A list that was cut to a length. What is left of its last record, and of its syntax, is no remark about the rest.
import { TOKEN } from "../../base/tokens.js";
import type { Source } from "../../model/history.js";

/** A record may show its token more than once, so the stretches between this many tokens are tried. */
const STRETCHES = 4;
/** All tokens of a run begin with the same so many characters. */
const SHARED = 7;
const WORD = /[\p{L}\p{N}]+/gu;

const layoutOf = (text: string): string => text.replace(WORD, (word) => (/\d/.test(word) ? "#" : word));

/** Where each token ends. */
const endsIn = (text: string): number[] => Array.from(text.matchAll(TOKEN), (found) => found.index + found[0].length);

/** Whether what follows the last token is only the beginning of what leads from one record to the next. */
function breaksOff(text: string, ends: readonly number[]): boolean {
  const rest = text.slice(ends.at(-1));
  const [fragment = ""] = /[a-z0-9]*$/i.exec(rest.slice(-SHARED * 3)) ?? [];
  const isInToken = text.match(TOKEN)?.[0]?.startsWith(fragment.slice(0, SHARED));
  const layout = layoutOf(isInToken ? rest.slice(0, rest.length - fragment.length) : rest);
  const last = ends.slice(-STRETCHES - 1);
  return last.slice(1).some((end, index) => layoutOf(text.slice(last[index], end)).startsWith(layout));
}

/** A reply that breaks off inside a record, with the ending of a `whole` one in that record's place. Any other as it is. */
export function mended(parts: readonly Source[], whole: readonly Source[]): Source[] {
  return parts.map((part) => {
    const model = whole.findLast(({ name }) => name === part.name)?.text ?? "";
    const [ends, modelEnd] = [endsIn(part.text), endsIn(model).at(-1)];
    const ending = model.slice(modelEnd);
    const endsAsUsual = layoutOf(part.text.slice(ends.at(-1))) === layoutOf(ending);
    if (modelEnd === undefined || endsAsUsual || !breaksOff(part.text, ends)) return part;
    return { ...part, text: part.text.slice(0, ends.at(-1)) + ending };
  });
}
