import { createRequire } from "node:module";
import { maskTrialName } from "../base/mask.js";
import { namesOf, type Path } from "./path.js";

/**
 * Whether `observe.ignore` names a path or anything that holds it. A glob may name a file or a folder, a field alone,
 * a field with those above it (`stats.calls`), or a field of one file (`data.json:stats.calls`).
 */
export function ignoreMatcher(globs: readonly string[] = []): (path: Path) => boolean {
  if (globs.length === 0) return () => false;
  const picomatch = createRequire(import.meta.url)("picomatch") as typeof import("picomatch");
  const written = globs.map((glob) => glob.replace(/^(\{\{dir\}\}|\.)\/|\/$/g, "")).filter(Boolean);
  const patterns = written.map((glob) => glob.replaceAll("{{trial}}", "\\{\\{trial\\}\\}"));
  const isGlobbed = picomatch(patterns, { dot: true, nonegate: true });
  const matches = (name: string): boolean =>
    name !== "" && [name, maskTrialName(name)].some((one) => written.includes(one) || isGlobbed(one));
  const known = new Map<string, boolean>();
  const isNamed = (path: Path): boolean => {
    const key = path.join("\0");
    if (path.length > 0 && !known.has(key)) {
      const { file, field } = namesOf(path);
      const own = field ? [field, `${file}:${field}`] : [file];
      known.set(key, isNamed(path.slice(0, -1)) || [path.at(-1)?.slice(1) ?? "", ...own].some(matches));
    }
    return known.get(key) ?? false;
  };
  return isNamed;
}
