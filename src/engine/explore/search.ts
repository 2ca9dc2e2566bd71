// Finds arguments with which one tool works. Each error that is new is taken for progress, and for a hint.
import { arrayOf, canonical } from "../base/json.js";
import { normalize } from "../base/mask.js";
import { escapeRegExp } from "../base/quote.js";
import type { ToolInfo } from "../model/mcp.js";
import { isMadeUp } from "../oracle/upstream/advice.js";
import { isDestructive, isPath, looksReadOnly, verbOf } from "../plan/draft/names.js";
import { routesToTry } from "./api-answers.js";
import { candidatesFor, isIdempotencyKey, isProse, namesItsSubject, PLAIN_WORD } from "./candidates.js";
import { valuesListedIn } from "./hints.js";
import { fitOf, isIdName, isNaming, type Offer } from "./offers.js";
import type { Outcome } from "./prober.js";
import { carriesToken, keyOf, type Recipe, setupOf, type Value } from "./recipe.js";
import { withPlenty } from "./scarcity.js";
import { type Slot, slotsOf } from "./slots.js";

const MOST_ATTEMPTS = 30;
/** A call that succeeds and changes nothing is tried in so many other ways. */
const MOST_WITHOUT_EFFECT = 8;
/** An answer that gets a call further earns more attempts, so many times. */
const MOST_ANSWERS_MENDED = 30;
const MOST_SETUP = 5;
const MOST_BORROWINGS = 3;
const MOST_KINDS = 4;
/** An optional argument with such a name steers the call, and is nothing that it stores. */
const STEERING =
  /cursor|page|filter|query|search|sort|order|format|encoding|cwd|version|etag|match|mode|type|branch|parent|zone|lang|model|token|secret|password/i;

export interface Attempt {
  recipe: Recipe;
  outcome: Outcome;
  /** It changed a file, its API, or what a reader shows. */
  hasEffect: boolean;
}

export interface Knowledge {
  offers: readonly Offer[];
  /** Values that the server listed before anything was written. */
  listed: readonly string[];
  /** Those that work, with whether each writes. */
  working(): Array<{ recipe: Recipe; writes: boolean }>;
  dir: string;
  attempt(recipe: Recipe): Promise<Attempt>;
}

const isText = ({ type, rules }: Slot): boolean =>
  type === "string" && !["enum", "const", "format", "pattern"].some((rule) => rule in rules);
const allows = ({ rules }: Slot, value: unknown): boolean =>
  arrayOf(rules.enum ?? [rules.const ?? value]).includes(value);

export class Search {
  readonly slots: Slot[];
  private readonly tried = new Set<string>();
  /** The errors of all rounds. */
  private readonly heard = new Set<string>();
  /** The latest attempt whose error was new: the furthest that it got. */
  furthest: Attempt | undefined;

  constructor(readonly tool: ToolInfo) {
    this.slots = slotsOf(tool);
  }

  /** The required arguments, any idempotency key, and one optional text if nothing else can carry the token. */
  firstGuess(known: Pick<Knowledge, "offers">): Recipe {
    const bare = this.including({ tool: this.tool, values: [], before: [], routes: [] }, [], known);
    if (looksReadOnly(this.tool)) return bare;
    const spare = carriesToken(bare) ? undefined : this.optionalTexts().find(({ name }) => isProse(name));
    const extra = [...this.slots.filter(isIdempotencyKey), ...(spare ? [spare] : [])];
    return extra.reduce(
      (recipe, slot) => this.with(this.including(recipe, slot.within, known), slot, { literal: "{{token}}" }),
      bare,
    );
  }

  /** The first attempt that works, with an effect unless the tool only reads. Failing that, one that works without. */
  async run(known: Knowledge): Promise<Attempt | undefined> {
    const first = this.firstGuess(known);
    const borrowed = this.borrowings(first, known);
    const opening = [first, ...borrowed, ...this.allOfOneKind(first, known)];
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
      const next = this.neighbours(attempt, known);
      // An error that only quotes the new value is the old one.
      if (this.quotesOnly(attempt) && errors.size > 1) queue.push(...next);
      else queue.unshift(...next);
    }
    return idle;
  }

  /** The same with each optional text filled in that it still works with: a server may take one and drop it. */
  async withOptionalTexts(found: Attempt, known: Knowledge): Promise<Attempt> {
    let best = found;
    for (const slot of this.optionalTexts().slice(0, 6)) {
      if (best.recipe.values.some(([own]) => own === slot)) continue;
      const literal = carriesToken(best.recipe) ? `some${slot.name.toLowerCase().replace(/[^a-z]/g, "")}` : "{{token}}";
      const attempt = await known.attempt(
        this.with(this.including(best.recipe, slot.within, known), slot, { literal }),
      );
      if (attempt.outcome.ok && attempt.hasEffect) best = attempt;
    }
    return best;
  }

  /** A tool that works with an id that nothing made, for the very thing that it writes, takes that id as a new one. */
  async withOwnIds(found: Attempt, known: Knowledge): Promise<Attempt> {
    const { tool } = this;
    const own = found.recipe.values.flatMap(([slot, value]) => {
      const isOwn = namesItsSubject(slot, tool);
      return isOwn && isIdName(slot.name) && "literal" in value && value.literal === "1" ? slot : [];
    });
    if (own.length === 0 || verbOf(tool.name) === "changes" || found.outcome.requests.length > 0) return found;
    const attempt = await known.attempt(
      own.reduce((recipe, slot) => this.with(recipe, slot, { literal: "{{token}}" }), found.recipe),
    );
    return attempt.outcome.ok && attempt.hasEffect ? attempt : found;
  }

  /** With a plain word wherever a token only says where the call goes, as an `owner` does. */
  withPlainAddress(recipe: Recipe): Recipe {
    const isAddress = ([slot, value]: Recipe["values"][number]): boolean =>
      "literal" in value && value.literal === "{{token}}" && !isProse(slot.name) && !isIdempotencyKey(slot);
    // A folder of this machine means nothing to an API, and differs in each trial.
    const remote = recipe.values.reduce(
      (plain, [slot, value]) =>
        "literal" in value && !value.file && String(value.literal).startsWith("{{dir}}/")
          ? this.with(plain, slot, { literal: String(value.literal).slice("{{dir}}/".length) })
          : plain,
      recipe,
    );
    return recipe.values
      .filter(isAddress)
      .reduce((plain, [slot]) => this.with(plain, slot, { literal: PLAIN_WORD }), remote);
  }

  /**
   * With the values that other tools work with under the same names: where a record lives, and for a tool that makes
   * none, which record that other tool made.
   */
  private borrowings(guess: Recipe, known: Knowledge): Recipe[] {
    const refers = verbOf(this.tool.name) !== "creates";
    const borrowed = known.working().map(({ recipe: other, writes }) => {
      const taken = guess.values.flatMap(([slot]): Array<readonly [Slot, Value]> => {
        const [, value] = other.values.find(([{ name, type }]) => name === slot.name && type === slot.type) ?? [];
        if (!value || other.tool === this.tool || isIdempotencyKey(slot)) return [];
        const isNewText = !isDestructive(this.tool) && isProse(slot.name) && !isNaming(slot.name);
        if (!("literal" in value)) return [[slot, value]];
        if (!String(value.literal).includes("{{token}}"))
          return allows(slot, value.literal) && !(isNewText && isText(slot)) ? [[slot, value]] : [];
        return refers && writes && !isNewText ? [[slot, { from: other, given: String(value.literal) }]] : [];
      });
      return { taken, recipe: { ...guess, values: [...new Map([...guess.values, ...taken])] } };
    });
    return borrowed
      .filter(({ taken }) => taken.length > 0)
      .sort((a, b) => b.taken.length - a.taken.length)
      .slice(0, MOST_BORROWINGS)
      .map(({ recipe }) => recipe);
  }

  /** With a record in each argument that may name one. Where two must, no one change gets a call any further. */
  private allOfOneKind(guess: Recipe, { offers }: Knowledge): Recipe[] {
    const naming = guess.values.flatMap(([slot]) =>
      isText(slot) && !isIdempotencyKey(slot) && (isNaming(slot.name) || !isProse(slot.name)) ? slot : [],
    );
    if (naming.length < 2) return [];
    return offers
      .filter(({ value }) => value.from.tool !== this.tool)
      .map((offer) => ({ offer, fit: naming.reduce((sum, slot) => sum + fitOf(offer, slot, this.tool), 0) }))
      .sort((a, b) => b.fit - a.fit)
      .slice(0, MOST_KINDS)
      .map(({ offer }) => naming.reduce((recipe, slot) => this.with(recipe, slot, offer.value), guess));
  }

  /** After another tool has worked on the same record, as a deposit must come before a withdrawal. */
  private afterOthers(recipe: Recipe, known: Knowledge): Recipe[] {
    const setup = setupOf(recipe);
    return known
      .working()
      .filter(({ recipe: other, writes }) => writes && other.tool !== this.tool && !setup.includes(other))
      .filter(({ recipe: other }) => setupOf(other).some((step) => setup.includes(step)))
      .slice(0, MOST_BORROWINGS)
      .map(({ recipe: other }) => ({ ...recipe, before: [...recipe.before, other] }));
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

  private optionalTexts(): Slot[] {
    return this.slots.filter((slot) => {
      const { name, within } = slot;
      return (
        within.length > 0 &&
        isText(slot) &&
        !STEERING.test(name) &&
        !isPath(name) &&
        (!isNaming(name) || /title|name/i.test(name))
      );
    });
  }

  private with(recipe: Recipe, slot: Slot, value: Value): Recipe {
    const same = recipe.values.find(
      ([other, taken]) =>
        other !== slot &&
        "from" in taken &&
        canonicalOf(taken) === canonicalOf(value) &&
        "from" in value &&
        taken.from === value.from,
    );
    // Two arguments of one kind, such as from and to, get two records.
    const own = same && "from" in value ? { ...value, from: { ...value.from } } : value;
    const values = new Map([...recipe.values, [slot, own] as const]);
    return {
      ...recipe,
      values: this.slots.flatMap((one) => (values.has(one) ? [[one, values.get(one) as Value] as const] : [])),
    };
  }

  /** With these optional fields too, and the best guess for each slot that has no value yet. */
  private including(recipe: Recipe, optional: readonly string[], { offers }: Pick<Knowledge, "offers">): Recipe {
    const sent = new Set([...optional, ...recipe.values.flatMap(([{ within }]) => within)]);
    return this.slots
      .filter((slot) => slot.within.every((key) => sent.has(key)) && !recipe.values.some(([own]) => own === slot))
      .reduce(
        (more, slot) => this.with(more, slot, candidatesFor(slot, this.tool, offers)[0] ?? { literal: null }),
        recipe,
      );
  }

  /** What to try after this attempt: each differs from it in one thing, and what its error names comes first. */
  private neighbours({ recipe, outcome }: Attempt, known: Knowledge): Recipe[] {
    const { text, requests, ok } = outcome;
    const isNamed = ({ name }: Slot): boolean =>
      new RegExp(`\\b${escapeRegExp(name).replace(/_|(?<=[a-z])(?=[A-Z])/g, "[ _]?")}\\b`, "i").test(text);
    const answered = ok
      ? []
      : requests
          .filter(
            (one) => one.status < 300 && (isMadeUp(one) || one.source === "routes") && !one.url.includes(known.dir),
          )
          .slice(-2)
          .reverse();
    const routed = answered
      .flatMap((request) => routesToTry(request, this.tool, text))
      .map((route) => ({
        ...recipe,
        routes: [...recipe.routes.filter(({ method, url }) => method !== route.method || url !== route.url), route],
      }));
    const listed = valuesListedIn(text, known.dir);
    const changes = recipe.values.flatMap(([slot]) => {
      const told =
        slot.type === "string" && !slot.rules.enum && slot.rules.const === undefined
          ? [listed, known.listed].map((values) => values.map((literal) => ({ literal })))
          : [];
      const [first = [], later = []] = told;
      const own = candidatesFor(slot, this.tool, known.offers, text);
      const values = [
        ...first.slice(0, 2),
        ...own.slice(0, 4),
        ...later.slice(0, 2),
        ...first.slice(2),
        ...own.slice(4),
      ];
      const weight = isNamed(slot) ? 1 : isNaming(slot.name) || isPath(slot.name) || !isProse(slot.name) ? 2 : 5;
      return values.map((value, index) => ({ cost: weight * (index + 1), recipe: this.with(recipe, slot, value) }));
    });
    const unsent = this.slots.filter((slot) => !recipe.values.some(([own]) => own === slot));
    const additions = unsent
      .filter(({ within }) => within.length === 1)
      .map((slot, index) => ({
        cost: isNamed(slot) ? 0.5 : 6 + 2 * index,
        recipe: this.including(recipe, slot.within, known),
      }));
    // An optional field inside another is tried only where the error names both.
    const named = this.slots.filter(isNamed).map(({ path }) => path.join("."));
    const inner = unsent
      .filter(({ within }) => within.length === 2 && within.every((key) => named.includes(key)))
      .map(({ within }) => ({ cost: 0.4, recipe: this.including(recipe, within, known) }));
    const removals = recipe.values
      .filter(([slot]) => slot.within.length === 1 && slot.path.length === 1 && isNamed(slot))
      .map(([{ within }]) => ({
        cost: 1.5,
        recipe: { ...recipe, values: recipe.values.filter(([other]) => other.within[0] !== within[0]) },
      }));
    const prepared = this.afterOthers(recipe, known).map((one, index) => ({ cost: 2.5 + index, recipe: one }));
    const funded = ok ? [] : [{ cost: 3.7, recipe: withPlenty(recipe, true) }];
    const varied = [...changes, ...additions, ...inner, ...removals, ...prepared, ...funded]
      .sort((a, b) => a.cost - b.cost)
      .map((one) => one.recipe);
    return [...routed, ...(requests.length > 0 ? [this.withPlainAddress(recipe)] : []), ...varied];
  }
}

const canonicalOf = (value: Value): string => canonical({ ...value, from: undefined });
