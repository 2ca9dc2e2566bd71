import { arrayOf, objectOf } from "../base/json.js";
import type { RecordedTarget } from "../model/recording.js";
import { secretsInEnvFiles } from "../plan/project-secrets.js";
import { type Project, search, usualPlaces } from "../project/config/files.js";
import { wordsOf } from "../project/config/wrapped.js";
import { secretsIn, secretsInArguments } from "../secrets/names.js";
import type { Secret } from "../secrets/values.js";

const inValues = (values: unknown): Secret[] =>
  Object.entries(objectOf(values)).flatMap(([name, value]) =>
    typeof value === "string" ? secretsIn(name, value) : [],
  );

/** The credentials written out in a server's entry, in any host's dialect. */
export function secretsInEntry(given: RecordedTarget | unknown): Secret[] {
  const entry = objectOf(given);
  const { env, environment, headers, http_headers, url, httpUrl, serverUrl } = entry;
  return [
    ...secretsInArguments(arrayOf(wordsOf(entry)).flatMap((word) => (typeof word === "string" ? word : []))),
    ...[{ url, httpUrl, serverUrl }, headers, http_headers, environment, env].flatMap(inValues),
  ].filter(({ value }) => !/\$\{|^\$\w+$/.test(value));
}

/** What an agent's calls may repeat: the credentials of its environment, of `.env` files and of its host's servers. */
export function knownSecrets(project: Project, hostTitle?: string): Secret[] {
  const places = hostTitle ? usualPlaces(project).filter(({ owner }) => owner?.name === hostTitle) : [];
  return [
    ...search(places, project.root).flatMap(({ servers }) => servers.flatMap(({ entry }) => secretsInEntry(entry))),
    ...secretsInEnvFiles([project.root]),
    ...inValues(project.environment),
  ];
}
