import { StoreError } from "../../../store/error.js";

/** Input that we will not act on. The message names the bad value and the next step. The CLI exits 2. */
export class UserError extends Error {
  /** Callers of the library see this name, so it stays as released. */
  override readonly name = "Refusal";
}

/** Whether an error is a message for the user, rather than a bug of ours. */
export function isAdvice(error: unknown): error is Error {
  return error instanceof UserError || error instanceof StoreError;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
