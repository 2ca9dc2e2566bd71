import type { Tags } from "../../../../store/recordings.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";

/** Reads each `NAME=value`. With none, `undefined`. */
export function readTags(typed: readonly string[] = []): Tags | undefined {
  const pairs = typed.map((text) => {
    const [, name, value] = /^([^=]{1,100})=(.{0,1000})$/s.exec(text) ?? [];
    if (name === undefined)
      throw new UserError(
        `--tag ${quote(text, 60)} is not NAME=value, with at most 100 and 1000 characters. Write one such as env=staging.`,
      );
    return [name, value];
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}
