// Learns, by calling them in one process, how each of a server's tools is called and what it does.

import { isObject } from "../base/json.js";
import { hint, type ToolInfo } from "../model/mcp.js";
import { isDestructive, isOpening, looksReadOnly, verbOf, wordsOfName } from "../plan/draft/names.js";
import type { Attempt, Knowledge } from "./attempt.js";
import { OutOfBudget } from "./budget.js";
import { valuesListedIn } from "./hints.js";
import { type Effect, effectOf, showsChange, writesToApi } from "./observe.js";
import { isIdName, type Offer, offersOf } from "./offers.js";
import { operationsOf } from "./operations.js";
import type { Prober, Reply } from "./prober.js";
import { carriesToken, keyOf, type Recipe, setupOf } from "./recipe.js";
import { withOptionalTexts, withOwnIds } from "./refine.js";
import { Scarcity } from "./scarcity.js";
import { Search } from "./search.js";
import { actsOnProcesses, UNSAFE } from "./unsafe.js";

const ROUNDS = 4;
/** How many readers watch a guess that changes no file. */
const MOST_WATCHERS = 3;

/** A tool that works. */
export interface Learnt {
  recipe: Recipe;
  /** Absent where it only reads. */
  effect?: Effect;
  usesApi: boolean;
  /** Nothing had been written when it first worked, so it needs no more than its own setup. */
  stoodAlone: boolean;
  /** A further way to call a tool, in which all calls want what only the first can have. */
  isContested?: boolean;
}

/** A tool that does not. */
export interface Unlearnt {
  /** The furthest that a guess got. */
  recipe: Recipe;
  error: string;
  /** Guesses that may have failed only for what the exploring had left behind. */
  worthRetrying?: Recipe[];
}

export interface Exploration {
  learnt: Learnt[];
  unlearnt: Unlearnt[];
  /** They succeed and nothing shows why, so they may set up what another tool needs. */
  unseen: Recipe[];
  readers: Recipe[];
}

const UNSEEN = "It succeeds, and no reader, file or request shows what it changes. Add an observe.";
const UNREACHED = "The budget for exploring ran out.";

/** What is there at the start is read first, what makes things comes before what needs them, and what destroys comes last. */
function rankOf(tool: ToolInfo, search: Search): number {
  const { values } = search.firstGuess({ offers: [] });
  if (looksReadOnly(tool)) return values.length === 0 ? 0 : 4;
  if (isOpening(tool) && !isDestructive(tool) && values.length < 2 && !values.some(([{ name }]) => isIdName(name)))
    return 0.5;
  return isDestructive(tool) ? 5 : verbOf(tool.name) === "creates" ? 1 : verbOf(tool.name) ? 3 : 2;
}

export class Explorer {
  private readonly found = new Map<Search, Attempt & Pick<Learnt, "stoodAlone">>();
  private readonly offers: Offer[] = [];
  private readonly listed: string[] = [];
  private readonly searches: Search[];
  /** The names of all required arguments. */
  private readonly required: Set<string>;
  private hasWritten = false;

  constructor(
    private readonly prober: Prober,
    tools: readonly ToolInfo[],
  ) {
    const distinct = new Map(
      tools
        .flatMap(operationsOf)
        .filter(({ name }) => name !== "" && !/\{\{|\$\{/.test(name))
        .map((tool) => [tool.name, tool]),
    );
    this.searches = [...distinct.values()]
      .map((tool) => new Search(tool))
      .map((search) => ({ search, rank: rankOf(search.tool, search) }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ search }) => search);
    const slots = this.searches.flatMap((search) => search.slots);
    this.required = new Set(slots.flatMap(({ name, within }) => (within.length === 0 ? name : [])));
  }

  /** `phase` is told when the search is over, so that what is left of the budget goes to finding observers. */
  async explore(phase: () => void): Promise<Exploration> {
    await withinBudget(() => this.searchAll());
    phase();
    const effects = new Map<Search, Effect | undefined>();
    const writers = this.searches.filter((search) => this.found.has(search) && !this.reads(search));
    await withinBudget(async () => {
      for (const search of writers)
        effects.set(search, await effectOf(this.recipeOf(search), this.readers(), this.prober));
    });
    const exploration: Exploration = { learnt: [], unlearnt: [], unseen: [], readers: this.readers() };
    for (const search of this.searches) {
      const [found, effect] = [this.found.get(search), effects.get(search)];
      // A tool may be named for its HTTP method. Any other that searches may be looking before it writes.
      const searches =
        wordsOfName(search.tool.name).find(verbOf) === "post" &&
        found?.outcome.requests.some((one) => one.method === "POST" && one.effect === "read");
      const mayOnlyRead =
        !writers.includes(search) ||
        (effects.has(search) && !found?.hasEffect && (searches || !saysItWrites(search.tool)));
      if (found && (effect || mayOnlyRead)) {
        exploration.learnt.push({
          recipe: found.recipe,
          effect,
          usesApi: found.outcome.requests.length > 0,
          stoodAlone: found.stoodAlone,
        });
        continue;
      }
      if (found) exploration.unseen.push(found.recipe);
      const untried = actsOnProcesses(search.tool) ? UNSAFE : UNREACHED;
      const error = found ? (effects.has(search) ? UNSEEN : UNREACHED) : (search.furthest?.outcome.text ?? untried);
      exploration.unlearnt.push({
        recipe: (found ?? search.furthest)?.recipe ?? search.firstGuess({ offers: [] }),
        error,
        worthRetrying: this.worthRetrying(search),
      });
    }
    await withinBudget(() => this.addScarcity(exploration));
    return exploration;
  }

  private async addScarcity({ learnt, readers }: Exploration): Promise<void> {
    const scarcity = new Scarcity(readers, this.prober);
    for (const one of [...learnt]) {
      const { recipe, effect } = one;
      if (!effect) continue;
      const contested = await scarcity.contested({ recipe, effect });
      if (contested) learnt.push({ ...one, ...contested, stoodAlone: false, isContested: true });
      const lasting = await scarcity.lasting({ recipe, effect });
      if (lasting) Object.assign(one, lasting, { stoodAlone: false });
    }
  }

  private worthRetrying(search: Search): Recipe[] {
    const best = this.found.get(search) ?? search.furthest;
    if (!best || !this.hasWritten || looksReadOnly(search.tool)) return [];
    if (best.outcome.isSilent || best.outcome.requests.length > 0) return [];
    const first = search.firstGuess({ offers: this.offers });
    return keyOf(first) === keyOf(best.recipe) ? [first] : [first, best.recipe];
  }

  private recipeOf(search: Search): Recipe {
    return (this.found.get(search) as Attempt).recipe;
  }

  /** A tool that says it is read-only is tested as that, whatever it was seen to do. */
  private reads(search: Search): boolean {
    const found = this.found.get(search);
    return (
      found !== undefined && (hint(search.tool, "readOnlyHint") || (looksReadOnly(search.tool) && !found.hasEffect))
    );
  }

  /** Those that changed nothing, and need no API: the stand-in shows its own writes. */
  private readers(): Recipe[] {
    return [...this.found]
      .filter(
        ([{ tool }, { hasEffect, outcome }]) => !hasEffect && !saysItWrites(tool) && outcome.requests.length === 0,
      )
      .map(([, { recipe }]) => recipe);
  }

  private async searchAll(): Promise<void> {
    const known: Knowledge = {
      offers: this.offers,
      listed: this.listed,
      working: () =>
        [...this.found].map(([{ tool }, { recipe, hasEffect, outcome }]) => ({
          recipe,
          writes: hasEffect && !isDestructive(tool) && !writesToApi(outcome),
        })),
      dir: this.prober.trial.dir,
      attempt: (recipe) => this.attempt(recipe),
    };
    for (let round = 0, offered = -1; round < ROUNDS && offered < this.offers.length + this.found.size; round++) {
      offered = this.offers.length + this.found.size;
      for (const search of this.searches) {
        const earlier = this.found.get(search);
        if (actsOnProcesses(search.tool)) continue;
        if (search.furthest?.outcome.isSilent || (earlier && (earlier.hasEffect || !saysItWrites(search.tool))))
          continue;
        const stoodAlone = !this.hasWritten;
        const attempt = await search.run(known);
        if (!attempt || (earlier && !attempt.hasEffect)) continue;
        this.found.set(search, { ...attempt, stoodAlone });
        const best = await this.polish(search, attempt, known);
        this.found.set(search, { ...best, stoodAlone });
        this.noteOffers(search, best, stoodAlone);
      }
    }
  }

  private async polish(search: Search, found: Attempt, known: Knowledge): Promise<Attempt> {
    let best = found;
    const tryInstead = async (recipe: Recipe): Promise<void> => {
      const attempt = await this.attempt(recipe);
      const showsAsMuch = attempt.outcome.text.includes("marked-") || !best.outcome.text.includes("marked-");
      if (attempt.outcome.ok && attempt.hasEffect === best.hasEffect && showsAsMuch) best = attempt;
    };
    const plain = search.withPlainAddress(best.recipe);
    if (best.outcome.requests.length > 0 && plain !== best.recipe && (carriesToken(plain) || !best.hasEffect))
      await tryInstead(plain);
    // Of an answer that was wrapped in every usual way, only what the call uses goes into the plan.
    for (const [at, { json }] of best.recipe.routes.entries())
      for (const key of isObject(json) && "hits" in json
        ? Object.keys(json).filter((name) => !/^(id|name|title)$/.test(name))
        : []) {
        const routes = best.recipe.routes.map((route, index) =>
          index === at
            ? {
                ...route,
                json: Object.fromEntries(Object.entries(route.json as object).filter(([name]) => name !== key)),
              }
            : route,
        );
        await tryInstead({ ...best.recipe, routes });
      }
    return best.hasEffect && !writesToApi(best.outcome) && !looksReadOnly(search.tool)
      ? withOptionalTexts(search, await withOwnIds(search, best, known), known)
      : best;
  }

  private noteOffers(search: Search, { recipe, outcome, hasEffect }: Attempt, stoodAlone: boolean): void {
    if (this.reads(search)) {
      // A later list holds what the exploring made, which no fresh trial has.
      if (!stoodAlone || outcome.requests.length > 0) return;
      this.listed.push(...valuesListedIn(outcome.text, this.prober.trial.dir));
      this.offers.push(...offersOf(recipe, outcome.result, false, this.required));
    } else if (!isDestructive(search.tool) && verbOf(search.tool.name) !== "changes" && !writesToApi(outcome))
      this.offers.push(...offersOf(recipe, outcome.result, hasEffect || saysItWrites(search.tool), this.required));
  }

  private async attempt(recipe: Recipe): Promise<Attempt> {
    const { prober } = this;
    const scene = await prober.prepare(recipe);
    if ("ok" in scene) return { recipe, outcome: { ...scene, token: "", files: [], requests: [] }, hasEffect: false };
    const isWhole = (reader: Recipe): boolean => setupOf(reader).length === 0;
    // Where some tool has written a file, files are where the data is.
    const mayWrite = !looksReadOnly(recipe.tool) || (isOpening(recipe.tool) && !hint(recipe.tool, "readOnlyHint"));
    const inMemory =
      mayWrite && ![...this.found.values()].some(({ outcome }) => outcome.files.length > 0 || writesToApi(outcome));
    const watchers = inMemory ? this.readers().filter(isWhole).slice(0, MOST_WATCHERS) : [];
    const token = scene.newToken();
    const before: Reply[][] = [];
    for (const reader of watchers) before.push([await scene.ask(reader, token), await scene.ask(reader, token)]);
    const outcome = await scene.call(token);
    let hasEffect =
      writesToApi(outcome) || outcome.files.some(({ form, calls }) => form !== "folder" || calls.length > 0);
    // A reader may make its store on first use, and log each call.
    if (!mayWrite)
      hasEffect =
        outcome.requests.some(({ write, method }) => write && method !== "POST") ||
        (!hint(recipe.tool, "readOnlyHint") &&
          outcome.files.some(({ calls, form }) => calls.length > 0 && form === "document"));
    for (const [at, reader] of watchers.entries())
      hasEffect ||=
        outcome.ok && showsChange(before[at] ?? [], await scene.ask(reader, token), token, prober.trial.dir);
    this.hasWritten ||= (mayWrite || hasEffect) && outcome.ok && !writesToApi(outcome);
    return { recipe, outcome, hasEffect };
  }
}

const saysItWrites = (tool: ToolInfo): boolean =>
  !looksReadOnly(tool) && (verbOf(tool.name) !== undefined || isDestructive(tool));

async function withinBudget(work: () => Promise<void>): Promise<void> {
  await work().catch((error) => {
    if (!(error instanceof OutOfBudget)) throw error;
  });
}
