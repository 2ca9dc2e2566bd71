import { mapStrings } from "../../base/json.js";
import { escapeRegExp } from "../../base/quote.js";
import { escapePlaceholders } from "../../plan/placeholders.js";
import { REDACTED } from "../../secrets/labels.js";

/** Turns recorded text into a plan's: it means itself, but for redacted secrets and folders that the target has moved. */
export class Literals {
  /** The variables that stand for what was redacted. */
  readonly variables: Set<string> = new Set();
  /** Recorded paths, and what the plan's target has in their place. */
  readonly moved: Map<string, string> = new Map();

  of<T>(value: T): T {
    return mapStrings(value, (text) => {
      let literal = escapePlaceholders(text);
      for (const [path, now] of this.moved)
        literal = literal.replace(new RegExp(`${escapeRegExp(path)}(?![\\w.-])`, "g"), () => now);
      return this.withVariables(literal);
    });
  }

  /** For text that is already in a plan's syntax. */
  withVariables<T>(value: T): T {
    return mapStrings(value, (text) =>
      text.replace(REDACTED, (_, name: string) => {
        const words = name
          .replace(/([a-z])([A-Z])(?=[a-z]+(?:#\d+)?$)/, "$1_$2")
          .replace(/\W+/g, "_")
          .replace(/^[_\d]+/, "");
        const variable = (/^[A-Z_][A-Z\d_]*$/.test(name) ? name : words.toUpperCase()) || "SECRET";
        this.variables.add(variable);
        return `\${${variable}}`;
      }),
    );
  }
}
