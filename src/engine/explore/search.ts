import { normalize } from "../base/mask.js";
import { looksReadOnly } from "../plan/draft/names.js";
import { ToolArguments } from "./arguments.js";
import type { Attempt, Knowledge } from "./attempt.js";
import { PLAIN_WORD } from "./candidates.js";
import { allOfOneKind, borrowings, neighbours } from "./next-guesses.js";
import { keyOf, type Recipe, setupOf } from "./recipe.js";

const MOST_ATTEMPTS = 30;
/** A call that succeeds and changes nothing is tried in so many other ways. */
const MOST_WITHOUT_EFFECT = 8;
/** An answer that gets a call further earns more attempts, so many times. */
const MOST_ANSWERS_MENDED = 30;
const MOST_SETUP = 5;

export class Search extends ToolArguments {
  private readonly tried = new Set<string>();
  /** The errors of all rounds. */
  private readonly heard = new Set<string>();
  /** The latest attempt whose error was new: the furthest that it got. */
  furthest: Attempt | undefined;

  /** The first attempt that works, with an effect unless the tool only reads. Failing that, one that works without. */
  async run(known: Knowledge): Promise<Attempt | undefined> {
    const first = this.firstGuess(known);
    const borrowed = borrowings(this, first, known);
    const opening = [first, ...borrowed, ...allOfOneKind(this, first, known)];
    const queue: Recipe[] = [];
    const errors = new Set<string>();
    let idle: Attempt | undefined;
    for (let left = MOST_ATTEMPTS; left > 0; ) {
      const recipe = opening.shift() ?? queue.shift();
      if (!recipe) break;
      const key = keyOf(recipe);
      // What other tools have done since may be all that the first guess lacked.
      if ((this.tried.has(key) && recipe !== first) || setupOf(recipe).length > MOST_SETUP) continue;
      this.tried.add(key);
      left--;
      const attempt = await known.attempt(recipe);
      const { ok, text, isSilent, requests } = attempt.outcome;
      if (ok && (attempt.hasEffect || looksReadOnly(this.tool))) return attempt;
      if (ok && !idle) [idle, left] = [attempt, Math.min(left, MOST_WITHOUT_EFFECT)];
      // A call of several requests may say the same of each answer in turn.
      const reach = requests.filter(({ url }) => !url.includes(known.dir)).length;
      const error = `${ok} ${reach} ${normalize(text, known.dir).replace(/§\w+§|\d+/g, "")}`;
      const isNew = errors.size < errors.add(error).size;
      const isUnheard = this.heard.size < this.heard.add(error).size;
      if (isUnheard && !ok && (!this.furthest || !this.quotesOnly(attempt))) this.furthest = attempt;
      if (isSilent) break;
      if (!isNew) continue;
      if (recipe.routes.length > 0 && errors.size <= MOST_ANSWERS_MENDED) left += 2;
      const next = neighbours(this, attempt, known);
      // An error that only quotes the new value is the old one.
      if (this.quotesOnly(attempt) && errors.size > 1) queue.push(...next);
      else queue.unshift(...next);
    }
    return idle;
  }

  private quotesOnly({ recipe, outcome }: Attempt): boolean {
    const earlier = this.furthest?.outcome.text ?? "";
    const wordsOf = (text: string): string =>
      text
        .replace(/['"`][^'"`]*['"`]|\S*[\d/.]\S*/g, "")
        .replaceAll(PLAIN_WORD, "")
        .replace(/\s+/g, "");
    return (
      recipe.routes.length === this.furthest?.recipe.routes.length &&
      wordsOf(earlier) === wordsOf(outcome.text) &&
      !outcome.text.includes('"path"')
    );
  }
}
