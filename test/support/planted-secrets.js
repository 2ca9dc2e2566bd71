// Made-up secrets in the places and encodings where real ones turn up, and a search for them that shares no code with
// the redactor.
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "node:util";
import fc from "fast-check";
import { fixture } from "./plans.js";

const base64 = (text) => Buffer.from(text).toString("base64");

/** No escape changes letters and digits, so a secret that leaks in any spelling shows one of its two cores. */
const core = fc
  .noBias(fc.array(fc.constantFrom(..."ABCDEFGHJKMNPRSTUVWXYabcdefghjkmnprstuvwxy"), { minLength: 8, maxLength: 12 }))
  .map((letters) => `${letters.join("")}7`);
const secretOf = (middle) =>
  fc.tuple(core, middle, core).map(([first, between, last]) => ({
    cores: [first, last],
    value: `${first}${between}${last}`,
  }));
const key = secretOf(fc.constantFrom("", "-", "_"));
const slashed = secretOf(fc.constantFrom("/", "/+/"));
const number = fc
  .noBias(fc.integer({ min: 100_000_000_000, max: 999_999_999_999 }))
  .map((value) => ({ cores: [String(value)], value }));
const password = secretOf(fc.constantFrom("@", "/", '"', "\\", " ", "é", "&", "#", "+", "'", ":"));

/** How a secret stands in a setting: the variable that holds it, and that variable's value. */
const SETTINGS = {
  "a token": [key, "SERVICE_TOKEN", (secret) => secret],
  "a URL's password": [password, "DB_URL", (secret) => `postgres://app:${strictlyEncoded(secret)}@db.invalid/app`],
  "an Oracle URL": [key, "JDBC_URL", (secret) => `jdbc:oracle:thin:scott/${secret}@db.invalid`],
  "a URL's password with a slash": [slashed, "STORE_URL", (secret) => `postgres://app:${secret}@db.invalid/app`],
  "an Authorization header": [key, "HEADER", (secret) => `Authorization: Token ${secret}`],
  "password=": [key, "CONNINFO", (secret) => `host=db.invalid password=${secret} dbname=app`],
  "a DSN": [key, "DSN", (secret) => `app:${secret}@tcp(db.invalid:3306)/app`],
  "a URL's user": [key, "REMOTE", (secret) => `https://${secret}@git.invalid/app.git`],
  "a service's webhook": [key, "ALERTS", (secret) => `https://hooks.chat.invalid/services/T01/B02/${secret}`],
  "a webhook by its name": [key, "WEBHOOK_URL", (secret) => `https://chat.invalid/in/${secret}`],
};
/** A plan that holds one of the others is refused, and the last is told only by its variable's name. */
export const IN_ANY_TEXT = Object.keys(SETTINGS).slice(2, -1);

const strictlyEncoded = (text) => encodeURIComponent(text).replaceAll("'", "%27");

const ENCODINGS = {
  plain: (secret) => secret,
  JSON: (secret) => JSON.stringify({ seen: secret }),
  "JSON in JSON": (secret) => JSON.stringify(JSON.stringify(secret)),
  "ASCII JSON": (secret) => JSON.stringify(secret).replace("é", "\\u00e9"),
  URL: (secret) => `?q=${encodeURIComponent(secret)}`,
  form: (secret) => String(new URLSearchParams({ q: secret })),
  base64,
  ...Object.fromEntries(
    ["u", "me", "app"].map((user) => [`Basic ${user}`, (it) => `Basic ${base64(`${user}:${it}`)}`]),
  ),
  "inside base64url": (secret) => Buffer.from(`{"k":"${secret}"}`).toString("base64url"),
};

/** How a secret stands in a field: its name, and its value. */
const FIELDS = {
  authorization: [key, (secret) => `Token ${secret}`],
  Authorization: [key, (secret) => `Basic ${base64(`me:${secret}`)}`],
  cookie: [key, (secret) => `theme=dark; sid=${secret}`],
  "set-cookie": [key, (secret) => `sid=${secret}; Path=/; HttpOnly`],
  "Set-Cookie": [key, (secret) => ["theme=dark", `sid=${secret}`]],
  token: [key, (secret) => secret],
  privateKey: [password, (secret) => secret],
  secretAccessKey: [password, (secret) => secret],
  password: [password, (secret) => secret],
  apiKey: [key, (secret) => secret],
};

/** How a server shows a field in a text. */
const TEXTS = {
  JSON: (field) => JSON.stringify({ rows: [field] }),
  "JSON in a line": (field) => `12:00 got ${JSON.stringify(field)} ok`,
};
const printed = (field) => inspect(field, { breakLength: Number.POSITIVE_INFINITY });

const each = (table) => fc.record(Object.fromEntries(Object.entries(table).map(([name, [secret]]) => [name, secret])));

/** Fresh secrets for every place. */
export const plantings = fc.record({
  inConfig: each(SETTINGS),
  inEnvFile: each(SETTINGS),
  inArguments: each(SETTINGS),
  inPlan: each(SETTINGS),
  inReply: each(SETTINGS),
  inLog: each(SETTINGS),
  structured: each(FIELDS),
  asJson: each(FIELDS),
  logged: each(FIELDS),
  printed: key,
  printedList: key,
  inRow: key,
  numbers: fc.record({ structured: number, asJson: number, logged: number, inPlan: number }),
  many: fc.array(key, { minLength: 150, maxLength: 150 }),
  password,
});

/** The settings of one place, as `[variable, value]`. */
export function settingsOf(secrets, kinds = Object.keys(SETTINGS)) {
  return kinds.map((kind) => [SETTINGS[kind][1], SETTINGS[kind][2](secrets[kind].value)]);
}

const fieldsOf = (secrets) =>
  Object.entries(FIELDS).map(([name, [, holding]]) => ({ [name]: holding(secrets[name].value) }));

/** What keyring.mjs is to say: its own secrets in their places, and then those and the `given` in every encoding. */
export function scriptOf(planting, given) {
  const { inReply, inLog, structured, asJson, logged, many, numbers } = planting;
  const some = (secrets) => IN_ANY_TEXT.map((kind) => secrets[kind]);
  const repeated = (secrets) =>
    secrets.map(({ value }) =>
      Object.values(ENCODINGS)
        .map((encode) => encode(value))
        .join(" | "),
    );
  const sentences = (secrets) => settingsOf(secrets, IN_ANY_TEXT).map(([, value]) => `Cannot use ${value} today`);
  const inReplies = [...some(inReply), ...Object.values(structured), ...Object.values(asJson), many[0], many.at(-1)];
  const inLogs = [...some(inLog), ...Object.values(logged), planting.printed];
  return {
    password: planting.password.value,
    pin: numbers.inPlan.value,
    structured: {
      apiKey: numbers.structured.value,
      fields: fieldsOf(structured),
      many: many.map(({ value }) => ({ apiKey: value })),
    },
    texts: [
      ...repeated([...given, ...inReplies]),
      ...sentences(inReply),
      ...fieldsOf(asJson).map(TEXTS.JSON),
      TEXTS.JSON({ apiKey: numbers.asJson.value }),
    ],
    log: [
      ...sentences(inLog),
      ...fieldsOf(logged).map(TEXTS["JSON in a line"]),
      printed({ apiKey: planting.printed.value }),
      printed({ "set-cookie": ["theme=dark", `sid=${planting.printedList.value}`] }),
      TEXTS["JSON in a line"]({ name: "X-Api-Key", value: planting.inRow.value }),
      TEXTS["JSON in a line"]({ secret: numbers.logged.value }),
      ...repeated([...given, ...inLogs]),
    ],
  };
}

/** keyring.mjs as a target. Its script is outside the project. */
export function keyring(project, script = {}, env = {}) {
  const SCRIPT = join(project.tmp, "script.json");
  writeFileSync(SCRIPT, JSON.stringify(script));
  return { command: process.execPath, args: [fixture("keyring.mjs")], env: { DATA: "{{dir}}", SCRIPT, ...env } };
}

/** The secrets in a value of `plantings`, each with its place. */
function secretsIn(value, place) {
  if (value.cores) return [[place, value]];
  return Object.entries(value).flatMap(([name, inner]) => secretsIn(inner, `${place}/${name}`));
}

/** The places whose secrets these texts give away, in clear or in base64. */
export function leaks(planting, texts) {
  const all = texts.join("\n");
  const runs = new Set(all.match(/[\w+/-]{12,}/g));
  const decoded = [...runs].flatMap((run) =>
    [0, 1, 2, 3].map((at) => Buffer.from(run.slice(at), "base64").toString("latin1")),
  );
  // Every core ends with a 7, and the eight letters before that are enough to know it by.
  const seen = new Set([all, ...decoded].join("\n").match(/[A-Za-z]{8}7/g));
  return secretsIn(planting, "").flatMap(([place, { cores }]) =>
    cores.some((one) => (/^\d+$/.test(one) ? all.includes(one) : seen.has(one.slice(-9)))) ? place : [],
  );
}

/** The bytes of every file below a folder, by name. */
export function filesIn(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => statSync(join(folder, name)).isFile());
  return Object.fromEntries(names.map((name) => [name, readFileSync(join(folder, name), "latin1")]));
}
