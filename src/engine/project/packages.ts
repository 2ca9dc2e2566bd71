import { existsSync, mkdirSync, readdirSync, realpathSync, symlinkSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { isInside } from "./files.js";

/**
 * Lends the `node_modules` of `from`, and of the folders above it up to `top`, to the same places in a copy of `top`.
 * Each package is linked on its own, so caches and removals stay in the copy. A link to one of the repository's own
 * packages is pointed at the copy's.
 */
export function lendPackages(top: string, from: string, copy: string): void {
  const inCopy = (path: string): string => join(copy, relative(top, path));
  const lend = (folder: string, into: string): void => {
    mkdirSync(into, { recursive: true });
    for (const name of readdirSync(folder)) {
      const path = join(folder, name);
      if (name.startsWith("@") || name === ".bin") lend(path, join(into, name));
      else if (!name.startsWith(".") && existsSync(path)) {
        const real = realpathSync(path);
        const own = isInside(top, real) && !relative(top, real).split(sep).includes("node_modules");
        symlinkSync(own ? inCopy(real) : real, join(into, name), "junction");
      }
    }
  };
  for (let folder = from; ; folder = dirname(folder)) {
    const packages = join(folder, "node_modules");
    if (existsSync(packages) && !existsSync(inCopy(packages))) lend(packages, inCopy(packages));
    if (folder === top) return;
  }
}
