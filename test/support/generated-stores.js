// Generated stores for the simulations of histories.js: what they keep, how they lay it out, and what they add by chance.
import fc from "fast-check";

const FIELDS = ["records", "text", "id", "time", "amount", "index", "balance", "count", "revision", "reads"];
const FILES = ["records", "index", "balance", "folder", "log", "backup", "temporary"];
const TELLING_FIELDS = (
  "version position shares id revision count total balance timestamp updatedAt seq index items log history cache " +
  "error status etag nonce duration size amount offset"
).split(" ");
const TELLING_FILES = (
  "server.log notes.tmp data.json index.json state.db backup.bak history.jsonl rows.csv notes.md .cache lock " +
  "debug.txt store.json.tmp"
).split(" ");

const word = fc.stringMatching(/^[a-z]{3,8}([A-Z_][a-z]{1,5})?[0-9]?$/);
const fileName = fc.tuple(word, fc.constantFrom("", ".json", ".txt", ".dat")).map((pieces) => pieces.join(""));
const naming = (roles, name) =>
  fc
    .uniqueArray(name, { minLength: roles.length, maxLength: roles.length })
    .map((names) => Object.fromEntries(roles.map((role, index) => [role, names[index]])));

/** A name for every field and file. Telling names are dealt out with no regard to what they name. */
export const namings = fc.record({
  field: naming(FIELDS, fc.oneof(fc.constantFrom(...TELLING_FIELDS), word)),
  file: naming(FILES, fc.oneof(fc.constantFrom(...TELLING_FILES), fileName)),
});

const HEX = "0123456789abcdef";
const BASE36 = `${HEX}ghijklmnopqrstuvwxyz`;
const IDS = {
  none: () => undefined,
  serial: (_, serial) => serial,
  prefixed: (_, serial) => `rec-${serial}`,
  uuid: (draw) => [8, 4, 4, 4, 12].map((length) => draw(HEX, length)).join("-"),
  hex: (draw) => draw(HEX, 8),
  base36: (draw) => draw(BASE36, 10),
  nanoid: (draw) => draw(`${BASE36}${BASE36.slice(10).toUpperCase()}_-`, 21),
  number: (draw) => Number(`1${draw("0123456789", 6)}`),
};
const TIMES = {
  none: () => undefined,
  iso: (ms) => new Date(ms).toISOString(),
  milliseconds: (ms) => ms,
  seconds: (ms) => Math.floor(ms / 1000),
  http: (ms) => new Date(ms).toUTCString(),
};
const DOCUMENTS = ["list", "by id", "by token", "tables"];
const LAYOUTS = [...DOCUMENTS, "json lines", "csv", "prose", "file by id", "file by token"];

const keysOf = (object) => fc.constantFrom(...Object.keys(object));

export const stores = fc
  .record({
    model: fc.constantFrom("set", "log", "register", "counter", "bounded"),
    layout: fc.constantFrom(...LAYOUTS),
    byFiles: fc.boolean(),
    /** Each part has a file, or a block of the reply, to itself. */
    apart: fc.boolean(),
    index: fc.boolean(),
    /** The call's numeric argument. With one, there is a balance that follows it. */
    amount: fc.constantFrom(undefined, undefined, 7, 2.5, "{{n}}"),
    spends: fc.boolean(),
    keeps: fc.integer({ min: 2, max: 5 }),
    /** A counter's call has a key, by which a repeat is known. */
    keyed: fc.boolean(),
    id: keysOf(IDS),
    time: keysOf(TIMES),
    revision: fc.boolean(),
    reads: fc.boolean(),
    shuffled: fc.boolean(),
    log: fc.constantFrom("none", "none", "requests", "requests and starts"),
    backup: fc.constantFrom("none", "none", "previous", "mirror"),
    temporary: fc.boolean(),
    indented: fc.boolean(),
    seed: fc.noBias(fc.nat()),
  })
  .map((store) => ({
    ...store,
    // A map needs keys, and one by token cannot hold a call twice.
    id: store.layout.endsWith("by id") && store.id === "none" ? "serial" : store.id,
    model: store.layout.endsWith("by token") && store.model === "log" ? "set" : store.model,
  }));

/** The parts of a store that a call changes. */
export function partsOf({ model, index, amount }) {
  const own = model === "counter" ? ["count"] : index ? ["records", "index"] : ["records"];
  return amount ? [...own, "balance"] : own;
}

export const isIdempotent = ({ model, keyed }) => (model === "counter" ? keyed : model !== "log");

/** How many calls its records and its index hold. */
export const capacityOf = ({ model, keeps }) => ({ register: 1, bounded: keeps })[model] ?? Number.POSITIVE_INFINITY;

export const hasFilePerRecord = ({ layout, model }) => layout.startsWith("file") && model !== "counter";

/** Numbers from 0 up to 1, the same for the same seed. */
function randomFrom(seed) {
  let state = seed;
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((again ^ (again >>> 16)) >>> 0) / 2 ** 32;
  };
}

const lines = (all) => all.map((line) => `${line}\n`).join("");
const cell = (value) => (String(value).includes(",") ? `"${value}"` : value);
const defined = (entries) => entries.filter(([, value]) => value !== undefined);

/** A state as texts by file name. */
function layOut(store, { field, file }, state) {
  const { layout, apart, model } = store;
  const json = (value) => JSON.stringify(value, null, store.indented ? 2 : 0);
  const named = (values) =>
    Object.fromEntries(defined(Object.entries(values)).map(([role, one]) => [field[role], one]));
  const labelled = (values) => lines(Object.entries(named(values)).map((pair) => pair.join(": ")));
  const table = (columns, rows) =>
    lines([columns.map((role) => field[role]), ...rows].map((row) => row.map(cell).join()));
  const { records, index, balance, count, revision, reads } = state;
  const keyOf = ({ id, text }) => (layout.endsWith("by id") ? id : text);

  if (DOCUMENTS.includes(layout)) {
    const byKey = () =>
      Object.fromEntries(
        records.map((one) => [keyOf(one), named({ ...one, [layout === "by id" ? "id" : "text"]: undefined })]),
      );
    const held = model === "counter" ? undefined : layout.startsWith("by") ? byKey() : records.map(named);
    const document = ({ records: own, index: tokens, ...numbers }) => {
      if (layout !== "tables") return json(named({ records: own, index: tokens, ...numbers }));
      const row = named(numbers);
      const tables = { records: own, index: tokens?.map((text) => named({ text })) };
      return JSON.stringify(named({ ...tables, count: Object.keys(row).length > 0 ? [row] : undefined }));
    };
    if (!apart) return { [file.records]: document({ records: held, index, balance, count, revision, reads }) };
    const isBare = held && layout !== "tables" && revision === undefined && reads === undefined;
    return Object.fromEntries(
      defined([
        [file.records, isBare ? json(held) : document({ records: held, count, revision, reads })],
        [file.index, index && document({ index })],
        [file.balance, balance === undefined ? undefined : document({ balance })],
      ]),
    );
  }

  const numbers = { balance, count, revision, reads };
  const roles = defined(Object.entries(numbers)).map(([role]) => role);
  const columns = [store.id !== "none" && "id", "text", store.amount && "amount", store.time !== "none" && "time"];
  const sentence = ({ id, text, amount, time }) =>
    [`- ${text}`, amount && `for ${amount}`, id && `(${field.id} ${id})`, time && `saved ${time}`]
      .filter(Boolean)
      .join(" ");
  const [ofRecords, ofNumbers] = {
    "json lines": () => [lines(records.map((one) => JSON.stringify(named(one)))), json(named(numbers))],
    csv: () => [
      table(
        columns.filter(Boolean),
        records.map((one) => columns.filter(Boolean).map((role) => one[role])),
      ),
      table(roles, [roles.map((role) => numbers[role])]),
    ],
    prose: () => [lines([`# ${field.records}`, ...records.map(sentence)]), labelled(numbers)],
  }[layout]?.() ?? [undefined, json(named(numbers))];
  if (layout === "prose" && !apart)
    return { [file.records]: `${ofRecords}${ofNumbers}${index ? `${field.index}: ${index.join(", ")}\n` : ""}` };
  const ownFiles = records.map((one) => [`${file.folder}/${keyOf(one)}.json`, json(named(one))]);
  return Object.fromEntries(
    defined([
      ...(hasFilePerRecord(store) ? [[`${file.folder}/`, ""], ...ownFiles] : []),
      [file.records, model === "counter" ? undefined : ofRecords],
      [file.index, index && lines(index)],
      [file.balance, roles.length > 0 ? ofNumbers : undefined],
    ]),
  );
}

/**
 * A target for a simulation. A call's effect may have `only`, the parts that it reaches, and `again`, which applies it
 * even if it is known as a repeat.
 */
export function targetOf(store, names, { idempotentHint = isIdempotent(store) } = {}) {
  const { model, amount, byFiles } = store;
  const sendsToken = model !== "counter" || store.keyed;
  return {
    byFiles,
    annotations: { idempotentHint },
    arguments: Object.fromEntries(
      defined([
        [names.field.text, sendsToken ? "{{token}}" : undefined],
        [names.field.amount, amount],
      ]),
    ),
    open: (trial) => openStore(store, names, randomFrom(store.seed + 7919 * trial)),
  };
}

function openStore(store, names, random) {
  const { field, file } = names;
  const parts = partsOf(store);
  const draw = (alphabet, length) =>
    Array.from({ length }, () => alphabet[Math.floor(random() * alphabet.length)]).join("");
  const inAnyOrder = (all) =>
    all
      .map((one) => [random(), one])
      .sort(([a], [b]) => a - b)
      .map(([, one]) => one);
  const state = {
    records: [],
    index: parts.includes("index") ? [] : undefined,
    balance: store.amount ? 1000 : undefined,
    count: store.model === "counter" ? 0 : undefined,
    revision: store.revision ? 1 : undefined,
  };
  const texts = (more) =>
    layOut(store, names, { ...state, records: store.shuffled ? inAnyOrder(state.records) : state.records, ...more });
  const known = new Set();
  const beside = {};
  let [now, serial, reads, stored] = [1.79e12 + Math.floor(random() * 3000), 0, 0, texts()];
  const tick = () => (now += Math.floor(random() * 400));
  const note = (line) => {
    beside[file.log] = `${beside[file.log] ?? ""}${new Date(tick()).toISOString()} ${line}\n`;
  };
  const main = () => stored[file.records] ?? stored[file.index] ?? stored[file.balance];
  const add = (list, item) => [...list, item].slice(-capacityOf(store));

  return {
    start: () => store.log === "requests and starts" && note(`started as process ${draw("123456789", 5)}`),
    request: (call) => store.log !== "none" && note(`write ${JSON.stringify(call.arguments)}`),
    apply({ token: text, arguments: given }, { only = parts, again = false }) {
      if (isIdempotent(store) && known.has(text) && !again) return;
      // It knows a repeat by its first part.
      if (only.includes(parts[0])) known.add(text);
      const amount = given[field.amount];
      const record = { id: IDS[store.id](draw, ++serial), text, amount, time: TIMES[store.time](tick()) };
      if (only.includes("records")) state.records = add(state.records, record);
      if (only.includes("index")) state.index = add(state.index, text);
      if (only.includes("balance")) state.balance += store.spends ? -amount : amount;
      if (only.includes("count")) state.count++;
      if (store.revision) state.revision++;
      const previous = main();
      stored = texts();
      if (store.backup !== "none" && previous !== undefined)
        beside[file.backup] = store.backup === "mirror" ? main() : previous;
    },
    /** It leaves the temporary file that it was writing, whole or cut short. */
    killed({ token }) {
      const whole = Object.values(texts({ records: add(state.records, { id: 99, text: token }) })).at(0);
      if (store.temporary) beside[file.temporary] = whole.slice(0, random() < 0.5 ? undefined : -5);
    },
    files: () => ({ ...stored, ...beside }),
    show: () => Object.values(texts({ reads: store.reads ? ++reads : undefined })).filter(Boolean),
  };
}
