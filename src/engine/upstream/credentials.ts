// The credentials that a request carries. The target may have read them from a config that no plan names.
import { credentialFieldsIn } from "../secrets/fields.js";
import { holdsMarker, looksGenerated, type Secret } from "../secrets/values.js";
import type { ParsedRequest } from "./request.js";

/** In a tool's data these names are ordinary. In a query or a header, they are how an API takes its key. */
export const API_KEY_NAME: RegExp =
  /^(x-)?(key|auth|sig|appid)$|(app|application|auth|consumer|developer|license|subscription)[_-]?key$|signature$/i;

const isKey = (value: string): boolean => /^[\w+/=-]{16,}$/.test(value) && looksGenerated(value) && !holdsMarker(value);

export function credentialsOf({ url, query, headers, fields, text }: ParsedRequest): Secret[] {
  const keys = [...query, ...Object.entries(headers)].filter(
    ([name, value]) => API_KEY_NAME.test(name) && isKey(value),
  );
  return [...credentialFieldsIn([url, headers, fields, text]), ...keys.map(([name, value]) => ({ name, value }))];
}
