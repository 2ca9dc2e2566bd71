import { z } from "zod";
import { isModern, type Revision } from "../../../model/mcp.js";

/**
 * One reading of a revision's schema. A strict reading takes only what both the revision and the official clients
 * take. The other also lets through where just one of the two objects for no more than a formality.
 */
export class Reading {
  readonly modern: boolean;

  constructor(
    private readonly revision: string,
    private readonly strict: boolean,
  ) {
    this.modern = isModern(revision);
  }

  /** A field that is `strictly` by one authority, while the other expressly takes `otherwise`: by default, anything. */
  disputed(strictly: z.ZodType, otherwise: z.ZodType = z.unknown().optional()): z.ZodType {
    return this.strict ? strictly : otherwise;
  }

  /** What came with a revision. The official clients read it in any. */
  since<Option>(revision: Revision, option: Option): Option[] {
    return this.strict && this.revision < revision ? [] : [option];
  }
}

/** Any JSON object. */
export const fields = (): z.ZodType => z.record(z.string(), z.unknown(), "expected an object");
export const text = (): z.ZodType => z.string().optional();
export const flag = (): z.ZodType => z.boolean().optional();
export const amount = (): z.ZodType => z.number().optional();
export const texts = (): z.ZodType => z.array(z.string());
export const share = (): z.ZodType => z.number().min(0).max(1).optional();
export const idOrToken = (): z.ZodType => z.union([z.string(), z.int()], "expected a string or an integer");
