import type { Offer } from "./offers.js";
import type { Outcome } from "./prober.js";
import type { Recipe } from "./recipe.js";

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
