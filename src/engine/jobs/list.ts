import type { Kind } from "../run/planned.js";
import { bisectKind } from "./bisect/kind.js";
import { bundleKind } from "./bundle/kind.js";
import { checkKind } from "./check/kind.js";
import { commandKind, commandRegressionKind } from "./command/kind.js";
import { recordedCallKind } from "./from-recording/kind.js";
import { minimizeKind } from "./minimize/kind.js";
import { planKind } from "./plan/kind.js";
import { regressionKind } from "./regression/kind.js";

/** Every kind of job. The first that recognises a document loads it. A plain plan takes whatever is left. */
export const JOB_KINDS: readonly Kind[] = [
  bundleKind,
  recordedCallKind,
  commandRegressionKind,
  commandKind,
  minimizeKind,
  bisectKind,
  regressionKind,
  checkKind,
  planKind,
];
