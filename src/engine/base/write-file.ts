import { randomBytes } from "node:crypto";
import {
  accessSync,
  chmodSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { messageOf, UserError } from "./user-error.js";

function writeNew(path: string, pieces: Iterable<string | Buffer>, mode: number | undefined): void {
  const file = openSync(path, "wx", mode);
  try {
    for (const piece of pieces) writeFileSync(file, piece);
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** Replaces a file in one step, or leaves it as it was. A link stays a link, and the file keeps its mode. */
export function writeWhole(
  path: string,
  name: string,
  content: string | Buffer | Iterable<string>,
  newMode?: number,
): void {
  const exists = existsSync(path);
  const real = exists ? realpathSync(path) : path;
  const draft = `${real}.${randomBytes(4).toString("hex")}.tmp`;
  try {
    if (exists && !statSync(real).isFile()) throw new Error("it is not a file");
    if (exists) accessSync(real, constants.W_OK);
    const mode = exists ? statSync(real).mode & 0o777 : newMode;
    mkdirSync(dirname(real), { recursive: true });
    writeNew(draft, typeof content === "string" || Buffer.isBuffer(content) ? [content] : content, mode);
    if (mode !== undefined) chmodSync(draft, mode);
    renameSync(draft, real);
  } catch (error) {
    if (existsSync(draft)) rmSync(draft);
    throw new UserError(
      `${name} cannot be written, and was left as it was: ${messageOf(error)}. Correct that and try again.`,
    );
  }
}

/** `file` is from the project root. One that exists is overwritten only with `force`. */
export function writeUnlessThere(
  root: string,
  file: string,
  content: string | Iterable<string>,
  force: boolean = false,
): void {
  const path = resolve(root, file);
  if (existsSync(path) && !force)
    throw new UserError(`${file} exists, and was left as it is. Choose another file, or add --force.`);
  writeWhole(path, file, content);
}

/** Refuses a file or folder that could not be written or made. It writes nothing. */
export function refuseUnwritable(path: string, kind: "file" | "folder", what: string): void {
  let nearest = path;
  while (!existsSync(nearest) && dirname(nearest) !== nearest) nearest = dirname(nearest);
  try {
    const wanted = nearest === path ? kind : "folder";
    const stats = statSync(nearest);
    if (!(wanted === "file" ? stats.isFile() : stats.isDirectory())) throw new Error(`${nearest} is not a ${wanted}`);
    accessSync(nearest, constants.W_OK);
    if (wanted === "file") accessSync(dirname(nearest), constants.W_OK);
  } catch (error) {
    throw new UserError(`${what} cannot be written: ${messageOf(error)}. Choose another path.`);
  }
}
