import { page as commands } from "./commands.mjs";
import { page as faults } from "./faults.mjs";

/** By their paths from the repository's root. */
export const PAGES = { "docs/reference.md": faults, "docs/cli.md": commands };
