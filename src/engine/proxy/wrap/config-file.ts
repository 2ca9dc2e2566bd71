import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type ParseError, parseTree } from "jsonc-parser";
import { valueOfNode } from "../../base/document.js";
import { canonical, isObject, type JsonObject, objectOf } from "../../base/json.js";
import { messageOf, UserError } from "../../base/user-error.js";
import { writeWhole } from "../../base/write-file.js";
import { entryNamed } from "../../project/config/dialects.js";
import { editEntry, type Path } from "./edit.js";
import { editJson } from "./edit-json.js";
import { editToml, parseToml } from "./edit-toml.js";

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

function pathTo(wanted: unknown, value: unknown): Path | undefined {
  if (value === wanted) return [];
  for (const [key, item] of Object.entries(objectOf(value))) {
    const rest = pathTo(wanted, item);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

/** One server's entry in a host's config, to be changed in place. */
export class ConfigFile {
  readonly isToml: boolean;
  readonly text: string;
  private readonly bytes: Buffer;

  constructor(
    private readonly path: string,
    private readonly name: string,
    private readonly server: string,
    private readonly root: string,
  ) {
    this.isToml = /\.toml$/i.test(path);
    this.bytes = readFileSync(path);
    this.text = decoded(this.bytes).text;
  }

  entryIn(text: string): JsonObject | undefined {
    const entry = entryNamed(this.parse(text), this.root, this.server);
    return isObject(entry) ? entry : undefined;
  }

  /** `text` with another entry; `undefined` unless reading the result gives exactly that, and all else as it was. */
  edited(text: string, after: JsonObject): string | undefined {
    const document = this.parse(text);
    const before = objectOf(entryNamed(document, this.root, this.server));
    const result = editEntry(text, this.isToml ? editToml : editJson, pathTo(before, document) ?? [], before, after);
    for (const key of Object.keys(before)) delete before[key];
    Object.assign(before, after);
    return canonical(this.parse(result)) === canonical(document) ? result : undefined;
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

  private parse(text: string): unknown {
    if (this.isToml) return parseToml(text);
    const errors: ParseError[] = [];
    const json = text.replace(/^\uFEFF+/, "");
    const tree = parseTree(json, errors, { allowTrailingComma: true });
    return tree && errors.length === 0 ? valueOfNode(tree, json) : undefined;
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
