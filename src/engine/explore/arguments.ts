import { canonical } from "../base/json.js";
import type { ToolInfo } from "../model/mcp.js";
import { isPath, looksReadOnly } from "../plan/draft/names.js";
import { candidatesFor, isIdempotencyKey, isProse, PLAIN_WORD } from "./candidates.js";
import { isNaming, type Offer } from "./offers.js";
import { carriesToken, type Recipe, type Value } from "./recipe.js";
import { type Slot, slotsOf } from "./slots.js";

/** An optional argument with such a name steers the call, and is nothing that it stores. */
const STEERING =
  /cursor|page|filter|query|search|sort|order|format|encoding|cwd|version|etag|match|mode|type|branch|parent|zone|lang|model|token|secret|password/i;

export const isText = ({ type, rules }: Slot): boolean =>
  type === "string" && !["enum", "const", "format", "pattern"].some((rule) => rule in rules);

/** One tool's arguments: a first guess at them, and the changes that a recipe of its can take. */
export class ToolArguments {
  readonly slots: Slot[];

  constructor(readonly tool: ToolInfo) {
    this.slots = slotsOf(tool);
  }

  /** The required arguments, any idempotency key, and one optional text if nothing else can carry the token. */
  firstGuess(known: { offers: readonly Offer[] }): Recipe {
    const bare = this.including({ tool: this.tool, values: [], before: [], routes: [] }, [], known);
    if (looksReadOnly(this.tool)) return bare;
    const spare = carriesToken(bare) ? undefined : this.optionalTexts().find(({ name }) => isProse(name));
    const extra = [...this.slots.filter(isIdempotencyKey), ...(spare ? [spare] : [])];
    return extra.reduce(
      (recipe, slot) => this.with(this.including(recipe, slot.within, known), slot, { literal: "{{token}}" }),
      bare,
    );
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

  optionalTexts(): Slot[] {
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

  with(recipe: Recipe, slot: Slot, value: Value): Recipe {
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
  including(recipe: Recipe, optional: readonly string[], { offers }: { offers: readonly Offer[] }): Recipe {
    const sent = new Set([...optional, ...recipe.values.flatMap(([{ within }]) => within)]);
    return this.slots
      .filter((slot) => slot.within.every((key) => sent.has(key)) && !recipe.values.some(([own]) => own === slot))
      .reduce(
        (more, slot) => this.with(more, slot, candidatesFor(slot, this.tool, offers)[0] ?? { literal: null }),
        recipe,
      );
  }
}

const canonicalOf = (value: Value): string => canonical({ ...value, from: undefined });
