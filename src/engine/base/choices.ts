import { firstFew, named } from "./quote.js";

const MOST_LISTED = 30;

/** "Did you mean …? Choose from: …", for the end of a message about an unknown name. */
export function choices(wrong: string, valid: readonly string[]): string {
  if (valid.length === 0) return "There are none.";
  const near = nearest(wrong, valid);
  const list = `Choose from: ${firstFew(valid.map(named), MOST_LISTED)}.`;
  return near === undefined ? list : `Did you mean ${named(near)}? ${list}`;
}

function nearest(wrong: string, valid: readonly string[]): string | undefined {
  const fold = (name: string): string => name.slice(0, 80).toLowerCase();
  const ranked = valid.map((name) => ({ name, edits: editDistance(fold(wrong), fold(name)) }));
  const best = ranked.sort((a, b) => a.edits - b.edits)[0];
  return best && best.edits <= Math.max(2, wrong.length / 3) ? best.name : undefined;
}

function editDistance(a: string, b: string): number {
  let above = Array.from({ length: b.length + 1 }, (_, column) => column);
  for (let row = 0; row < a.length; row++) {
    const current = [row + 1];
    for (let column = 0; column < b.length; column++) {
      const replace = (above[column] ?? 0) + (a[row] === b[column] ? 0 : 1);
      current.push(Math.min(replace, (above[column + 1] ?? 0) + 1, (current[column] ?? 0) + 1));
    }
    above = current;
  }
  return above[b.length] ?? 0;
}
