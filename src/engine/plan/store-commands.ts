// `target.prepare` and `target.cleanup`: the commands that make and remove one trial's store.
import { UserError } from "../base/user-error.js";
import type { Plan, TargetInput } from "../model/plan.js";
import { checkSlots, usesSlot } from "./placeholders.js";

const FIELDS = ["prepare", "cleanup"] as const;

/** The words of each that the target has. */
export function storeCommandsOf(target: TargetInput): string[][] {
  return FIELDS.map((field) => target[field]).filter((words) => words !== undefined);
}

/** A command that is the same in every trial would act on what they all share, which may be real data. */
export function checkStoreCommands(target: TargetInput): void {
  for (const field of FIELDS) {
    const words = target[field];
    if (!words) continue;
    checkSlots(words, `target.${field}`, ["trial", "dir"]);
    if (words[0]?.trim() === "") throw new UserError(`target.${field} names no program. Put it first.`);
    if (words.some((word) => word.includes("\0")))
      throw new UserError(`target.${field} holds a NUL character. Remove it.`);
    if (usesSlot(words, "trial", "dir")) continue;
    const example = field === "prepare" ? "createdb" : "dropdb";
    throw new UserError(
      `target.${field} must name {{trial}} or {{dir}}, so that it acts on one trial's data alone, as in ["${example}", "t_{{trial}}"].`,
    );
  }
}

/** Whether any data may be kept under `{{trial}}`. The target may also learn the name from a file or from a call. */
export function usesTrialName({ target, scenarios }: Plan): boolean {
  return usesSlot([{ ...target, fileEnv: {} }, scenarios], "trial");
}
