import { approve } from "./approve.js";
import { bundle } from "./bundle.js";
import { compare } from "./compare.js";
import { inspect } from "./inspect.js";
import { plan } from "./plan.js";
import { regress } from "./regress.js";
import { run } from "./run.js";
import { stop } from "./stop.js";
import type { Tool } from "./tool.js";
import { verify } from "./verify.js";

/** Every tool, in the order of the workflow. */
export const TOOLS: readonly Tool[] = [plan, approve, run, stop, inspect, regress, verify, compare, bundle];
