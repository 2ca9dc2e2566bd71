import { createCipheriv, createDecipheriv, createHmac, hkdfSync, randomBytes } from "node:crypto";
import { appendFileSync, existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { PRIVATE_FILE, PRIVATE_FOLDER } from "../../../store/private.js";
import { objectOf, parseJson } from "../base/json.js";
import { messageOf, UserError } from "../base/user-error.js";

const VERSION = 1;
const CIPHER = "aes-256-gcm";
const [KEY_BYTES, NONCE_BYTES, TAG_BYTES] = [32, 12, 16];

/** Starts the name of each variable that stands for a plan's literal credential. */
export const VAULT_PREFIX = "SHAKEDOWN_SECRET_";

/** Ends the name of one that stands for a JSON number. */
export const AS_NUMBER = "_AS_NUMBER";

export function vaultVariablesIn(value: unknown): string[] {
  return [...new Set(JSON.stringify(value ?? null).match(new RegExp(`(?<=\\$\\{)${VAULT_PREFIX}\\w+`, "g")))];
}

/** Where the user's key cannot be kept, this one serves, and what it seals is lost with the process. */
const PASSING_KEY = randomBytes(KEY_BYTES);

/**
 * Texts that a later process needs and that must not be stored in clear. They are encrypted in a file beside the store,
 * one to a line, under a key in the user's home: a copy of the project gives none of them away.
 */
export class Vault {
  constructor(
    private readonly file: string,
    private readonly keyFile: string,
  ) {}

  /** A variable's name for a text: the same each time for this user, and of no use for guessing the text. */
  variableFor(field: string, text: string): string {
    const print = createHmac("sha256", this.key("names", true)).update(text).digest().subarray(0, 6);
    const words =
      field
        .replace(/([a-z])([A-Z])/g, "$1_$2")
        .toUpperCase()
        .match(/[A-Z0-9]+/g) ?? [];
    return `${VAULT_PREFIX}${[...words.slice(-3), String.fromCharCode(...print.map((byte) => 65 + (byte % 26)))].join("_")}`;
  }

  /** The store's folder must exist. A name that has a text keeps it. */
  put(texts: ReadonlyMap<string, string>): void {
    const key = this.key("texts", true);
    const held = this.get([...texts.keys()]);
    const lines = [...texts]
      .filter(([name]) => !held.has(name))
      .map(([name, text]) => {
        const nonce = randomBytes(NONCE_BYTES);
        const cipher = createCipheriv(CIPHER, key, nonce).setAAD(Buffer.from(name));
        const body = Buffer.concat([cipher.update(text), cipher.final()]);
        const sealed = Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64");
        return JSON.stringify({ version: VERSION, name, sealed });
      });
    try {
      // The first line break ends a line that a full disk cut short.
      if (lines.length > 0) appendFileSync(this.file, `\n${lines.join("\n")}\n`, { mode: PRIVATE_FILE });
    } catch (error) {
      throw new UserError(
        `The plan's literal credentials cannot be kept in ${this.file}: ${messageOf(error)}. Correct that, or write \${NAME} in their place.`,
      );
    }
  }

  /** The texts of those of these names that this user's key opens. */
  get(names: readonly string[]): Map<string, string> {
    const texts = new Map<string, string>();
    if (names.length === 0 || !existsSync(this.file)) return texts;
    const key = this.key("texts", false);
    for (const line of readFileSync(this.file, "utf8").split("\n")) {
      const { version, name, sealed } = objectOf(parseJson(line));
      if (version !== VERSION || typeof name !== "string" || !names.includes(name)) continue;
      const text = opened(Buffer.from(String(sealed), "base64"), name, key);
      if (text !== undefined) texts.set(name, text);
    }
    return texts;
  }

  private key(purpose: "names" | "texts", mayCreate: boolean): Buffer {
    if (mayCreate && !existsSync(this.keyFile)) createKey(this.keyFile);
    return Buffer.from(hkdfSync("sha256", readKey(this.keyFile) ?? PASSING_KEY, "", purpose, KEY_BYTES));
  }
}

function opened(sealed: Buffer, name: string, key: Buffer): string | undefined {
  try {
    const decipher = createDecipheriv(CIPHER, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    decipher.setAAD(Buffer.from(name)).setAuthTag(sealed.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES + TAG_BYTES)), decipher.final()]).toString();
  } catch {
    // It is damaged, or was sealed under another key.
    return undefined;
  }
}

function readKey(path: string): Buffer | undefined {
  try {
    const key = readFileSync(path);
    return key.length === KEY_BYTES ? key : undefined;
  } catch {
    return undefined;
  }
}

/** A link appears whole, and only for the first of several processes that try at once. */
function createKey(path: string): void {
  const draft = `${path}.${randomBytes(4).toString("hex")}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_FOLDER });
    writeFileSync(draft, randomBytes(KEY_BYTES), { mode: PRIVATE_FILE, flush: true });
    linkSync(draft, path);
  } catch {
    // Another process was first, or the home cannot be written.
  }
  if (existsSync(draft)) rmSync(draft);
}
