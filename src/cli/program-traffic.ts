import type { Define } from "./define.js";

export function defineTrafficCommands(_define: Define): void {}
