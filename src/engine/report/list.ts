// `--help` reads this list, so it imports nothing that runs.
import type { Format } from "./report.js";

export const FORMATS: ReadonlyMap<string, () => Promise<Format>> = new Map<string, () => Promise<Format>>([
  ["junit", () => import("./formats/junit.js")],
  ["sarif", () => import("./formats/sarif.js")],
  ["markdown", () => import("./formats/markdown.js")],
  ["json", () => import("./formats/json.js")],
  ["html", () => import("./formats/html.js")],
  ["mcp-res", () => import("./formats/mcp-res.js")],
]);
