import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type ParseError, parseTree } from "jsonc-parser";
import { valueOfNode } from "../../base/document.js";
import { messageOf, UserError } from "../../base/user-error.js";
import { writeWhole } from "../../base/write-file.js";

const BACKUP = /\.shakedown-(\d+)\.bak$/;

/** The text of a file exactly as it is, byte-order mark and line ends included, and the way back to bytes. */
function decoded(bytes: Buffer): { text: string; encode(text: string): Buffer } {
  const [first, second] = bytes;
  if ((first === 0xfe && second === 0xff) || first === 0) {
    return {
      text: Buffer.from(bytes).swap16().toString("utf16le"),
      encode: (text) => Buffer.from(text, "utf16le").swap16(),
    };
  }
  const encoding = (first === 0xff && second === 0xfe) || second === 0 ? "utf16le" : "utf8";
  return { text: bytes.toString(encoding), encode: (text) => Buffer.from(text, encoding) };
}

/** What a JSON file's exact text holds; `undefined` if it is broken. */
export function parseJsonFile(text: string): unknown {
  const errors: ParseError[] = [];
  const json = text.replace(/^\uFEFF+/, "");
  const tree = parseTree(json, errors, { allowTrailingComma: true });
  return tree && errors.length === 0 ? valueOfNode(tree, json) : undefined;
}

/** A file of the user's that is changed in place. It keeps its encoding and mode, and each change leaves a backup. */
export class BackedUpFile {
  readonly text: string;
  private readonly bytes: Buffer;

  /** `name` is how messages call it. */
  constructor(
    private readonly path: string,
    private readonly name: string,
  ) {
    this.bytes = readFileSync(path);
    this.text = decoded(this.bytes).text;
  }

  /** The texts of its backups, newest first. */
  backups(): string[] {
    return this.backupNumbers().map((number) => decoded(readFileSync(this.backupPath(number))).text);
  }

  /** Backs the file up, then replaces it in one step. Returns the backup's path. */
  save(text: string): string {
    const backup = this.backupPath((this.backupNumbers()[0] ?? 0) + 1);
    if (!readFileSync(this.path).equals(this.bytes))
      throw new UserError(`${this.name} was changed meanwhile, and was left as it is. Try again.`);
    try {
      // It holds whatever credentials the config does.
      writeFileSync(backup, this.bytes, { flag: "wx", mode: statSync(this.path).mode & 0o600 });
    } catch (error) {
      throw new UserError(
        `${this.name} cannot be backed up, and was left as it is: ${messageOf(error)}. Make its folder writable.`,
      );
    }
    writeWhole(this.path, this.name, decoded(this.bytes).encode(text));
    return backup;
  }

  private backupPath(number: number): string {
    return join(dirname(this.path), `${basename(this.path)}.shakedown-${number}.bak`);
  }

  private backupNumbers(): number[] {
    const own = readdirSync(dirname(this.path)).filter(
      (name) => BACKUP.test(name) && name.replace(BACKUP, "") === basename(this.path),
    );
    return own.map((name) => Number(BACKUP.exec(name)?.[1])).sort((a, b) => b - a);
  }
}
