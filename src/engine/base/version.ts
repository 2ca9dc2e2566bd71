import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The folder of the installed package. This file runs from dist/src/engine/base. */
export const PACKAGE_ROOT: string = fileURLToPath(new URL("../../../../", import.meta.url));

export const VERSION: string = JSON.parse(readFileSync(`${PACKAGE_ROOT}package.json`, "utf8")).version;
