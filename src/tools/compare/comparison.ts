import type { Context } from "../tool.js";
import type { Views } from "../views/view.js";

/** One kind of pair that `compare` takes: its views, or `undefined` where the two are not of this kind. */
export type Comparison = (a: string, b: string | undefined, context: Context) => Views | undefined;
