import { choices } from "../../base/choices.js";
import { isNumeric, isObject, type JsonObject } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { metaOf, paramsOf, questionOf } from "../../protocol/messages.js";
import { REDACTED } from "../../secrets/labels.js";

/** How a request finds its recorded answer, among the recorded requests of its method. */
export interface Strategy {
  name: string;
  /** Tried in order: the first under which anything fits decides. */
  tests: ReadonlyArray<(recorded: JsonObject, asked: JsonObject) => boolean>;
  /** Once all that fit are used, the last of them answers again. */
  repeats: boolean;
  /** Whether the call of another tool can fit. Where none can, those are not even read. */
  takesOtherTool?: boolean;
}

/** What was redacted stands for any text. */
function textFits(recorded: string, asked: string): boolean {
  const [first = "", ...rest] = recorded.split(REDACTED).filter((_, index) => index % 2 === 0);
  const last = rest.pop();
  if (last === undefined) return recorded === asked;
  let at = asked.startsWith(first) ? first.length : -1;
  for (const part of rest) at = at < 0 || !asked.includes(part, at) ? -1 : asked.indexOf(part, at) + part.length;
  return at >= 0 && asked.slice(at).endsWith(last);
}

/** Deep equality. With `partly`, the request may leave out fields that were recorded. */
export function fits(recorded: unknown, asked: unknown, partly: boolean = false): boolean {
  if (typeof recorded === "string" && typeof asked === "string") return textFits(recorded, asked);
  if (typeof recorded === "string" && isNumeric(asked)) return recorded.match(REDACTED)?.[0] === recorded;
  if (Array.isArray(recorded) && Array.isArray(asked)) {
    return recorded.length === asked.length && recorded.every((item, index) => fits(item, asked[index], partly));
  }
  if (!isObject(recorded) || !isObject(asked)) return recorded === asked;
  return Object.keys(partly ? asked : { ...recorded, ...asked }).every((key) =>
    fits(recorded[key], asked[key], partly),
  );
}

export const sameQuestion = (recorded: JsonObject, asked: JsonObject): boolean =>
  fits(questionOf(recorded), questionOf(asked));

/** A progress token is an id, which no two connections share. */
const sameMeta = (recorded: JsonObject, asked: JsonObject): boolean =>
  fits({ ...metaOf(recorded), progressToken: 0 }, { ...metaOf(asked), progressToken: 0 });

const partOf = (recorded: JsonObject, asked: JsonObject): boolean =>
  fits(questionOf(recorded), questionOf(asked), true);

/** The same tool, or the same prompt. */
const sameName = (recorded: JsonObject, asked: JsonObject): boolean => paramsOf(recorded).name === paramsOf(asked).name;

type Test = Strategy["tests"][number];

const labelsIn = (request: JsonObject): string[] => JSON.stringify(questionOf(request)).match(REDACTED) ?? [];

/**
 * A client sends back the redacted values that a replay gave it, and any redacted value fits them. So the requests that
 * hold those very ones are tried first.
 */
function labelsFirst(test: Test): Test[] {
  const withLabels: Test = (recorded, asked) =>
    test(recorded, asked) && labelsIn(asked).every((label) => labelsIn(recorded).includes(label));
  return [withLabels, test];
}

const STRATEGIES: readonly Strategy[] = [
  {
    name: "exact",
    tests: labelsFirst((recorded, asked) => sameQuestion(recorded, asked) && sameMeta(recorded, asked)),
    repeats: true,
  },
  { name: "method", tests: [...labelsFirst(sameQuestion), sameName, () => true], repeats: true, takesOtherTool: true },
  { name: "method_and_params", tests: labelsFirst(sameQuestion), repeats: true },
  { name: "fuzzy", tests: [...labelsFirst(sameQuestion), ...labelsFirst(partOf)], repeats: true },
  { name: "sequential", tests: [() => true], repeats: false, takesOtherTool: true },
];

export function strategyNamed(name: string = "method_and_params"): Strategy {
  const found = STRATEGIES.find((one) => one.name === (name === "subset" ? "fuzzy" : name.replaceAll("-", "_")));
  if (found) return found;
  throw new UserError(
    `There is no match strategy ${quote(name, 40)}. ${choices(
      name,
      STRATEGIES.map((one) => one.name),
    )}`,
  );
}
