// A bundle holds no frame and no state. What is left of others' text in it are names: the server's, the scenarios', the files'.
import { isContainer } from "../../base/json.js";
import type { Environment } from "../../model/plan.js";
import { evidentSecretsIn } from "../../secrets/names.js";
import { Redactor } from "../../secrets/redactor.js";

/** A shorter value of a variable would be found in the format's own words. */
const SHORTEST_SECRET = 8;

const PERSONAL: ReadonlyArray<[what: string, RegExp]> = [
  ["an e-mail address", /[\w.+-]@[a-z][\w-]*(\.[\w-]+)*\.(?![cm]?[jt]s\b|py\b)[a-z]{2,}\b/i],
  ["the path of a home folder", /(^|[\s=:]|^subject)[/\\](home|Users)[/\\][^/\\\s]/],
];

/** The first thing in a value that must not be shared, and where it is. It never gives the text itself. */
export function privateIn(value: unknown, environment: Environment): string | undefined {
  const secrets = Object.entries(environment).flatMap(([name, text]) => evidentSecretsIn(name, text ?? ""));
  const redactor = new Redactor(secrets.filter((secret) => secret.value.length >= SHORTEST_SECRET));
  const places: Array<[string, unknown]> = [["", value]];
  for (const [place, item] of places) {
    if (isContainer(item)) for (const [key, inner] of Object.entries(item)) places.push([`${place}.${key}`, inner]);
    if (typeof item !== "string") continue;
    const what =
      redactor.text(item) !== item ? "a credential" : PERSONAL.find(([, pattern]) => pattern.test(item))?.[0];
    if (what) return `what looks like ${what} in ${place.slice(1)}`;
  }
  return undefined;
}
