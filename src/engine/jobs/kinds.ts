import type { Kind } from "../run/planned.js";
import { bisectKind } from "./bisect/kind.js";
import { bundleKind } from "./bundle/kind.js";
import { commandKind, commandRegressionKind } from "./command/kind.js";
import { minimizeKind } from "./minimize/kind.js";

export const INVESTIGATION_KINDS: readonly Kind[] = [
  bundleKind,
  commandRegressionKind,
  commandKind,
  minimizeKind,
  bisectKind,
];
