import { verbOf } from "../plan/draft/names.js";
import type { ToolArguments } from "./arguments.js";
import type { Attempt, Knowledge } from "./attempt.js";
import { namesItsSubject } from "./candidates.js";
import { isIdName } from "./offers.js";
import { carriesToken } from "./recipe.js";

/** The same with each optional text filled in that it still works with: a server may take one and drop it. */
export async function withOptionalTexts(args: ToolArguments, found: Attempt, known: Knowledge): Promise<Attempt> {
  let best = found;
  for (const slot of args.optionalTexts().slice(0, 6)) {
    if (best.recipe.values.some(([own]) => own === slot)) continue;
    const literal = carriesToken(best.recipe) ? `some${slot.name.toLowerCase().replace(/[^a-z]/g, "")}` : "{{token}}";
    const attempt = await known.attempt(args.with(args.including(best.recipe, slot.within, known), slot, { literal }));
    if (attempt.outcome.ok && attempt.hasEffect) best = attempt;
  }
  return best;
}

/** A tool that works with an id that nothing made, for the very thing that it writes, takes that id as a new one. */
export async function withOwnIds(args: ToolArguments, found: Attempt, known: Knowledge): Promise<Attempt> {
  const { tool } = args;
  const own = found.recipe.values.flatMap(([slot, value]) => {
    const isOwn = namesItsSubject(slot, tool);
    return isOwn && isIdName(slot.name) && "literal" in value && value.literal === "1" ? slot : [];
  });
  if (own.length === 0 || verbOf(tool.name) === "changes" || found.outcome.requests.length > 0) return found;
  const attempt = await known.attempt(
    own.reduce((recipe, slot) => args.with(recipe, slot, { literal: "{{token}}" }), found.recipe),
  );
  return attempt.outcome.ok && attempt.hasEffect ? attempt : found;
}
