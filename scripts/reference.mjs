// Writes the pages that are made from definitions.
import { writeFileSync } from "node:fs";
import { PAGES } from "./reference/pages.mjs";

for (const [path, page] of Object.entries(PAGES)) writeFileSync(new URL(`../${path}`, import.meta.url), page);
