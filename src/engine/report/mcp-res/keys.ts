// No message here repeats what it was given: in place of a file's name, that may be the key itself.
import { createPrivateKey, createPublicKey, type KeyObject } from "node:crypto";
import { resolve } from "node:path";
import { readText } from "../../base/document.js";
import { sha256 } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";

const MOST_BYTES = 1024 * 1024;

function readKey(path: string, flag: string, make: (pem: string) => KeyObject, wanted: string): KeyObject {
  const refuse = (problem: string): UserError => new UserError(`The file given to ${flag} ${problem}. ${wanted}`);
  let pem: string;
  let key: KeyObject;
  try {
    pem = readText(path, flag, MOST_BYTES);
  } catch {
    throw refuse("is not there, or cannot be read as text");
  }
  // With a passphrase, OpenSSL would ask for it at the terminal.
  if (pem.includes("ENCRYPTED")) throw refuse("has a passphrase");
  try {
    key = make(pem);
  } catch {
    throw refuse("holds no such key");
  }
  if (key.asymmetricKeyType === "ed25519") return key;
  throw refuse(`holds a key of the type ${key.asymmetricKeyType}`);
}

export function readSigningKey(root: string, file: string): KeyObject {
  const wanted =
    "Name a file with an Ed25519 private key in PEM, as from: openssl genpkey -algorithm ed25519 -out key.pem";
  return readKey(resolve(root, file), "--sign", createPrivateKey, wanted);
}

export function readPublicKey(root: string, file: string): KeyObject {
  const wanted =
    "Name a file with an Ed25519 public key in PEM, as from: openssl pkey -in key.pem -pubout -out public.pem";
  return readKey(resolve(root, file), "--key", createPublicKey, wanted);
}

/** The public half of either kind of key, as DER. */
export function spkiOf(key: KeyObject): Buffer {
  return (key.type === "public" ? key : createPublicKey(key)).export({ format: "der", type: "spki" });
}

export const keyIdOf = (key: KeyObject): string => sha256(spkiOf(key));
