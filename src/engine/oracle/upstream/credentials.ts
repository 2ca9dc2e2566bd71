// Which redacted values a target used to identify itself to its API.
import { REDACTED } from "../../secrets/labels.js";
import { isSecretName } from "../../secrets/names.js";
import { API_KEY_NAME } from "../../upstream/credentials.js";
import type { Request } from "./requests.js";

/** Ends where a value begins: in a query, a form, JSON or XML. */
const NAME_BEFORE = /([\w-]+)(?:\\?["'])?(?:\s*[=:>]\s*(?:\\?["'])?|\r\n\r\n)(?:\w+ )?$/;
const LOOKS_BACK = 80;

const namesCredential = (name: string): boolean => isSecretName(name) || API_KEY_NAME.test(name);

/** The labels of those that it sent under a credential's name. */
export function sentAsCredentials({ url, headers, body }: Request): string[] {
  const text = `${url}\n${body}`;
  const nameAt = (index: number): string =>
    NAME_BEFORE.exec(text.slice(Math.max(0, index - LOOKS_BACK), index))?.[1] ?? "";
  return [
    ...Object.entries(headers).flatMap(([name, value]) => (namesCredential(name) ? [...value.matchAll(REDACTED)] : [])),
    ...[...text.matchAll(REDACTED)].filter(({ index }) => namesCredential(nameAt(index))),
  ].map(([, label = ""]) => label);
}
