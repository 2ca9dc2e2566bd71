import { choices } from "../../base/choices.js";
import type { Environment } from "../../model/plan.js";
import { isSecretName } from "../../secrets/names.js";
import { SLOTS } from "./spec.js";

/** A near miss counts, so that it is refused as a slot that does not exist. */
function meansSlot(name: string): boolean {
  return SLOTS.includes(name.toLowerCase()) || (name.length > 2 && choices(name, SLOTS).startsWith("Did you mean"));
}

/** The user's shell has had its turn, so an argument means itself, but for our slots and a credential's `${NAME}`. */
export function escapeTypedWord(argument: string, environment: Environment): string {
  return argument.replace(/\{\{(?=\s*(\w+)\s*\}\})|\$\{(?=(\w+)\})|\{\{|\$\{/g, (opening, slot = "", variable = "") =>
    meansSlot(slot) || (isSecretName(variable) && variable in environment) ? opening : `\\${opening}`,
  );
}
