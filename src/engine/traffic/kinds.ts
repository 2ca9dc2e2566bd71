import type { Kind } from "../run/planned.js";

export const TRAFFIC_KINDS: readonly Kind[] = [];
