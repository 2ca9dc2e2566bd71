import { lstatSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod/v3";
import { MAX_FILE_BYTES, readDocument } from "../../base/document.js";
import { canonical, type JsonObject, objectOf, parseJson, sha256 } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { validate } from "../../base/validate.js";
import { refuseNewer } from "../../plan/plan.js";
import { staysBelow } from "../../project/files.js";

export const BUNDLE_FORMAT = "shakedown-bundle";
export const BUNDLE_VERSION = 1;
export const MANIFEST = "manifest.json";
export const REGRESSION = "regression.json";
export const EVIDENCE = "evidence.json";

/** The ending keeps the project's test runner and compiler from taking the copy for the original. */
export const bundledName = (path: string): string => `source/${path}.copy`;

const below = z.string().refine(staysBelow, "must be a relative path inside the bundle");

const manifestSchema = z
  .object({
    format: z.literal(BUNDLE_FORMAT),
    version: z.literal(BUNDLE_VERSION),
    title: z.string(),
    /** To be run in the bundle's folder. */
    replay: z.string().optional(),
    /** A shard's bundle holds evidence alone. */
    shard: z.object({ index: z.number().int(), of: z.number().int() }).optional(),
    /** The project's files that it holds. `support` are those, such as package.json, that any project may have. */
    source: z.array(z.object({ path: below, executable: z.boolean().optional(), support: z.boolean().optional() })),
    /** The SHA-256 of every other file. */
    files: z.record(below, z.string().regex(/^[0-9a-f]{64}$/)),
  })
  .strict();

export type Manifest = z.infer<typeof manifestSchema>;

export interface Bundle {
  manifest: Manifest;
  /** The very bytes whose hashes were checked. */
  contents: Map<string, Buffer>;
}

/** A replay may run the bundle's own code, so its digest covers that too. */
export function replayDigest(regression: string, { source, files }: Pick<Manifest, "source" | "files">): string {
  const code = source.map((file) => ({ ...file, hash: files[bundledName(file.path)] }));
  return sha256(canonical({ regression, code, version: BUNDLE_VERSION }));
}

/** Reads a bundle and checks every hash. It follows no link. `name` is how messages call the folder. */
export function readBundle(folder: string, name: string): Bundle {
  const damaged = (problem: string): UserError =>
    new UserError(`The bundle ${name} cannot be trusted: ${problem}. Nothing was used. Get a fresh copy.`);
  if (!lstatSync(join(folder, MANIFEST), { throwIfNoEntry: false })?.isFile())
    throw new UserError(`${name} has no ${MANIFEST}: it is no bundle, or one that was never finished. Make it again.`);
  const document = objectOf(readDocument(join(folder, MANIFEST), `${name}/${MANIFEST}`));
  refuseNewer(document, BUNDLE_VERSION, `The bundle ${name}`);
  const manifest = validate(manifestSchema, document, `${name}/${MANIFEST}`);
  const needed = [
    ...(manifest.shard ? [] : [REGRESSION]),
    EVIDENCE,
    ...manifest.source.map(({ path }) => bundledName(path)),
  ];
  const unlisted = needed.find((path) => !Object.hasOwn(manifest.files, path));
  if (unlisted) throw damaged(`the manifest has no hash for ${quote(unlisted)}`);
  const contents = new Map<string, Buffer>();
  for (const [path, hash] of Object.entries(manifest.files)) {
    const at = join(realpathSync(folder), path);
    const stats = lstatSync(at, { throwIfNoEntry: false });
    if (!stats) throw damaged(`${quote(path)} is missing`);
    if (!stats.isFile() || realpathSync(at) !== at) throw damaged(`${quote(path)} is a link, or no file`);
    const bytes = stats.size > 4 * MAX_FILE_BYTES ? undefined : readFileSync(at);
    if (!bytes || sha256(bytes) !== hash) throw damaged(`${quote(path)} does not match its hash`);
    contents.set(path, bytes);
  }
  return { manifest, contents };
}

export function documentIn({ contents }: Bundle, path: string): JsonObject {
  return objectOf(parseJson(String(contents.get(path))));
}
