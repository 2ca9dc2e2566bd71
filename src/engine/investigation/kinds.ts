import type { Kind } from "../run/planned.js";

export const INVESTIGATION_KINDS: readonly Kind[] = [];
