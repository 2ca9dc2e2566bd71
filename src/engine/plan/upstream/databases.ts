// Which ports and passwords lead to a target's own data, and so stay within its reach beside a stand-in.
import type { Plan } from "../../model/plan.js";
import type { Secret } from "../../secrets/values.js";
import { fillText, placeholdersIn } from "../placeholders.js";
import { usesTrialName } from "../store-commands.js";
import type { Variables } from "../variables.js";

/** Where the clients of Postgres, MySQL, Redis and MongoDB connect when they are told no port. */
const USUAL_PORTS: Record<string, number> = { postgres: 5432, mysql: 3306, maria: 3306, redis: 6379, mongo: 27017 };
const ADDRESS =
  /(?:([a-z][\w+]*):\/\/(?:[^\s/]*@)?)?(?<![\w.-])(?:localhost|127\.0\.0\.1|\[::1\])(?![\w.-])(?::(\d+))?/gi;
const NAMED_PORT = /(?:port["']?\s*[=: ]\s*|(?:^|\s)-p ?)(\d{2,5})\b/gi;
const TRIAL = "\uE000";
const ENGINES =
  "postgres|pg|mysql|maria|redis|valkey|mongo|mssql|sqlserver|oracle|cockroach|clickhouse|cassandra|couchbase|libsql|memcache|neo4j|bolt";
const DATABASE_SCHEME = new RegExp(`^(${ENGINES})`, "i");
/** The word before `PASSWORD`, or any earlier one: `PGPASSWORD`, `APP_DB_PASSWORD`, `MYSQL_ROOT_PASSWORD`. */
const DATABASE_NAME = new RegExp(`(^|_)(${ENGINES}|db|database|sql)(db|ql|sql|cli|d)?(_|$)`, "i");
const WEB_SCHEME = /^(https?|wss?)$/i;
/** Behind a proxy is the whole network. */
const PROXY = /proxy|socks/i;
/** Inside a script or a list of options: `--proxy HOST:PORT`, `-DsocksProxyPort=PORT`. */
const PROXY_OPTION = /(?:proxy|socks)[\w.-]{0,32}(?:=| |": ?)[^\s,;]+/gi;
const PASSWORD = /_?(pass|pwd).*/i;

export interface DatabasePort {
  port: number;
  /** The plan shows that it is one which speaks HTTP. On any other, HTTP may be the real API's. */
  speaksHttp: boolean;
}

export const hasOwnDatabase = (plan: Plan): boolean => usesTrialName(plan) || plan.target.prepare !== undefined;

/** A variable, or one word of a command under the name of its flag, filled in. */
interface Setting {
  name: string;
  text: string;
}

/** Less those of a proxy. */
function settingsOf({ target }: Plan, variables: Variables): Record<"env" | "args" | "prepare", Setting[]> {
  const fill = (text: string): string =>
    fillText(text, (found) =>
      found.kind === "variable"
        ? (variables.get(found.name) ?? found.fallback ?? "")
        : found.name === "trial"
          ? TRIAL
          : "",
    );
  const setting = (name: string, written: string, text: string = fill(written)): Setting[] =>
    [name, ...placeholdersIn(written).map((one) => one.name)].some((one) => PROXY.test(one))
      ? []
      : [{ name, text: text.replace(PROXY_OPTION, "") }];
  const ofWords = (words: readonly string[]): Setting[] =>
    words.flatMap((word, at) => {
      const flag = /^-[\w-]+|^\w+(?==)/.exec(word) ?? /^-[\w-]+$/.exec(words[at - 1] ?? "");
      return setting(flag?.[0] ?? "", word);
    });
  return {
    env: [
      ...Object.entries(target.env).flatMap(([name, value]) => setting(name, value)),
      ...Object.entries(target.fileEnv).flatMap(([name, value]) => setting(name, "", value)),
    ],
    args: ofWords(target.args),
    prepare: ofWords(target.prepare ?? []),
  };
}

const inWords = (name: string): string =>
  name
    .replace(/^-+/, "")
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replaceAll("-", "_")
    .toLowerCase();

/** The addresses on this machine that are a database's. A port is absent where none is given or usual. */
function addressesIn({ name, text }: Setting, owns: boolean): Array<Partial<DatabasePort> & { scheme: string }> {
  return [...text.matchAll(ADDRESS)].flatMap(([, scheme = "", given]) => {
    const isUnknown = scheme !== "" && !WEB_SCHEME.test(scheme);
    const isDatabase = DATABASE_SCHEME.test(scheme) || (isUnknown && DATABASE_NAME.test(inWords(name)));
    const speaksHttp = !isDatabase && text.includes(TRIAL);
    if (PROXY.test(scheme) || !(isDatabase || speaksHttp || (owns && scheme === ""))) return [];
    const usual = Object.entries(USUAL_PORTS).find(([engine]) => scheme.toLowerCase().startsWith(engine))?.[1];
    return { scheme, port: given ? Number(given) : usual, speaksHttp };
  });
}

export function databasePortsOf(plan: Plan, variables: Variables): DatabasePort[] {
  const owns = hasOwnDatabase(plan);
  // One that is not the trial's own holds real data.
  if (plan.confine && !owns) return [];
  const { env, args, prepare } = settingsOf(plan, variables);
  const lineOf = (words: readonly Setting[]): string => words.map(({ text }) => text).join(" ");
  const addressed = [...env, ...args, { name: "", text: lineOf(prepare) }].flatMap((one) => addressesIn(one, owns));
  const named = [...env.map(({ name, text }) => `${name}=${text}`), lineOf(args), lineOf(prepare)].flatMap((text) =>
    [...text.matchAll(NAMED_PORT)].map(([, port]) => Number(port)),
  );
  const guessed = owns ? [...named, ...Object.values(USUAL_PORTS)] : [];
  const ports = [...addressed.map(({ port = 0 }) => port), ...guessed].filter((port) => port > 0 && port < 65536);
  return [...new Set(ports)].map((port) => ({
    port,
    speaksHttp: addressed.some((one) => one.port === port && one.speaksHttp),
  }));
}

/** Tells the credentials that a database needs: those in its URL, and a password that is named as its settings are. */
export function databaseSecretTest(plan: Plan, variables: Variables): (secret: Secret) => boolean {
  const owns = hasOwnDatabase(plan);
  const { cleanup = [], previous } = plan.target;
  const beside = { ...plan.target, args: previous?.args ?? [], env: previous?.env ?? {}, prepare: cleanup };
  const settings = [plan, { ...plan, target: beside }].flatMap((one) =>
    Object.values(settingsOf(one, variables)).flat(),
  );
  const urls = settings.flatMap(({ name, text }) =>
    text
      .split(/[\s"]/)
      .filter((word) =>
        addressesIn({ name, text: word }, false).some(({ scheme }) => scheme !== "" && !WEB_SCHEME.test(scheme)),
      ),
  );
  const prefixes = settings.flatMap((setting) => {
    const [, prefix = "", last = ""] = /^(?:(.*)_)?(.*)$/s.exec(inWords(setting.name)) ?? [];
    // A bare HOST may as well be where the target listens.
    const isAddress = prefix !== "" && addressesIn(setting, owns).length > 0;
    return isAddress || (/^(db|dbname|database)$/.test(last) && setting.text.includes(TRIAL)) ? prefix : [];
  });
  return ({ name, value }) => {
    const prefix = inWords(name).replace(PASSWORD, "");
    const isNamedSo = PASSWORD.test(name) && (DATABASE_NAME.test(prefix) || prefixes.includes(prefix));
    return urls.some((url) => url.includes(value)) || (owns && isNamedSo);
  };
}
