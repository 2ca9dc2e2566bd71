import { canaryPassed } from "./canary-passed.js";
import type { ClientCheck } from "./check.js";
import { neverCancelled } from "./never-cancelled.js";
import { unboundedRetry } from "./unbounded-retry.js";
import { unsafeRetry } from "./unsafe-retry.js";

/** Every check of a client. */
export const CLIENT_CHECKS: readonly ClientCheck[] = [unsafeRetry, unboundedRetry, canaryPassed, neverCancelled];
