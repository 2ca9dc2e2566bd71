// Holds a part of a message against its revision's schema. The schemas are ours, so that no SDK is loaded for them,
// and a test holds them against the official clients.
import type { z } from "zod";
import { isObject, rounded } from "../../../base/json.js";
import type { Level } from "../../../model/finding.js";
import { anyParams, paramsShapes } from "./params.js";
import { Reading } from "./reading.js";
import { resultShapes } from "./results.js";

export interface ShapeProblem {
  /** `error`: the official clients refuse it. `warning`: they take it and the revision does not, or the other way round. */
  level: Level;
  path: PropertyKey[];
  message: string;
}

type Part = "result" | "params";
type Shapes = (part: Part, method: string) => z.ZodType | undefined;

const built = new Map<string, Shapes>();

/** Built on first use: a run needs one revision's, and the lenient ones only once something is wrong. */
function shapesOf(revision: string, strict: boolean): Shapes {
  const key = `${revision} ${strict}`;
  const known = built.get(key);
  if (known) return known;
  const reading = new Reading(revision, strict);
  const results = new Map(Object.entries(resultShapes(reading)));
  const params = new Map(Object.entries(paramsShapes(reading)));
  const otherParams = anyParams();
  const shapes: Shapes = (part, method) =>
    part === "result" ? results.get(method) : (params.get(method) ?? otherParams);
  built.set(key, shapes);
  return shapes;
}

export function valueAt(root: unknown, path: readonly PropertyKey[]): unknown {
  return path.reduce<unknown>((value, step) => (value as Record<PropertyKey, unknown> | undefined)?.[step], root);
}

const isRedacted = (value: unknown): boolean => typeof value === "string" && value.includes("[redacted:");

/** Whether our own redaction may be what broke this place: of its text, of its blob, or of its name. */
function mayBeRedaction(root: unknown, path: readonly PropertyKey[]): boolean {
  const [value, parent] = [valueAt(root, path), valueAt(root, path.slice(0, -1))];
  if (value === undefined) return isObject(parent) && Object.keys(parent).some(isRedacted);
  return isObject(value) ? isRedacted(value.blob) : isRedacted(value);
}

/** What is wrong with the result or the params of a method. Of a result that the revision does not define, nothing. */
export function shapeProblems(revision: string, part: Part, method: string, value: unknown): ShapeProblem[] {
  // As the official clients read it.
  const read = rounded(value);
  const problems = (level: Level): ShapeProblem[] =>
    (shapesOf(revision, level === "warning")(part, method)?.safeParse(read, { jitless: true }).error?.issues ?? [])
      .filter(({ path }) => !mayBeRedaction(value, path))
      .map(({ path, message }) => ({ level, path, message: message.replace(/^Invalid \w+: /, "") }));
  const warnings = problems("warning");
  const errors = warnings.length > 0 ? problems("error") : [];
  return errors.length > 0 ? errors : warnings;
}
