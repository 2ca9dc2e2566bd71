import type { Define } from "./define.js";

export function defineInvestigationCommands(_define: Define): void {}
