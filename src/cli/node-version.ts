// This loads before the rest, also on a Node that cannot load that: keep its syntax old, and import nothing.

/** The oldest minor version of each major one that has all that we use. It agrees with `engines` in package.json. */
const OLDEST: Record<number, number> = { 20: 12, 21: Number.POSITIVE_INFINITY };

/** What to tell the user of a Node that is too old. */
export function nodeProblem(version: string = process.versions.node): string | undefined {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  if (major >= 20 && minor >= (OLDEST[major] || 0)) return undefined;
  return (
    `Shakedown needs Node 20.12 or a later 20, or Node 22 or later. This is Node ${version}, at ${process.execPath}. ` +
    "Install a newer one. In a host's config, give its full path as the command."
  );
}
