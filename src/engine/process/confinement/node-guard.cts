// Runs inside a Node target that no namespace confines, before its own code. It refuses writes outside the scratch
// folders, and the machine's sockets: see guard-hooks.ts.
import fs = require("node:fs");
import net = require("node:net");
import path = require("node:path");
import url = require("node:url");

type Callable = (...args: unknown[]) => unknown;

const log = process.env.SHAKEDOWN_REFUSED ?? "";
/** A server that npx starts lives in its cache, and may keep real data there. */
const isNpm = /^np[mx](-cli\.js)?$/.test(path.basename(process.argv[1] ?? ""));
const writable = [
  ...(process.env.SHAKEDOWN_WRITABLE ?? "").split(path.delimiter),
  (isNpm && process.env.SHAKEDOWN_NPM_CACHE) || "",
].filter(Boolean);
const { appendFileSync, existsSync, lstatSync, readlinkSync, realpathSync, constants } = fs;
const WRITING = constants.O_WRONLY | constants.O_RDWR | constants.O_CREAT | constants.O_TRUNC;
const DATABASE = /\.(db|db3|sqlite3?|duckdb|lance|mdb)(\?.*)?$/i;

/** Where a write to this path would land, through any link. */
function landing(file: string, hops: number = 0): string {
  if (existsSync(file)) return realpathSync(file);
  const folder = path.dirname(file);
  const isLink =
    hops < 40 &&
    existsSync(folder) &&
    lstatSync(folder).isDirectory() &&
    lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink) return landing(path.resolve(folder, readlinkSync(file)), hops + 1);
  return folder === file ? file : path.join(landing(folder, hops), path.basename(file));
}

/** `ofEntry`: the operation acts on a link, and not on what it leads to. A refused path is noted. */
function isRefused(given: unknown, ofEntry: boolean = false): boolean {
  if (typeof given === "number" || given === undefined || given === null) return false;
  const file = path.resolve(String(given).replace(/^\\\\\?\\/, ""));
  if (/^\/dev\/(?!shm\/)|^\/proc\/self\/fd\//.test(file)) return false;
  const real = ofEntry ? path.join(landing(path.dirname(file)), path.basename(file)) : landing(file);
  if (writable.some((folder) => real === folder || real.startsWith(folder + path.sep))) return false;
  appendFileSync(log, `${real}\n`);
  return true;
}

/** Nothing can be made below a file, so the system itself fails, in whatever way the caller waits for that. */
const nowhere = (given: unknown): string => path.join(log, "refused by Shakedown", path.basename(String(given)));

function around(holder: object, name: string, change: (args: unknown[]) => unknown[]): void {
  const original: unknown = Object.getOwnPropertyDescriptor(holder, name)?.value;
  if (typeof original !== "function") return;
  const handler: ProxyHandler<Callable> = {
    apply: (target, self, args) => Reflect.apply(target, self, change(args)),
    construct: (target, args, made) => Reflect.construct(target, change(args), made),
  };
  Reflect.defineProperty(holder, name, { value: new Proxy(original as Callable, handler) });
}

const guarding =
  (places: readonly number[], ofEntry: boolean = false, applies: (args: unknown[]) => boolean = () => true) =>
  (args: unknown[]): unknown[] =>
    applies(args) ? args.map((one, at) => (places.includes(at) && isRefused(one, ofEntry) ? nowhere(one) : one)) : args;

function guardFiles(): void {
  const binding = (process as unknown as { binding(name: string): object }).binding("fs");
  const guards: Array<[names: string, guard: (args: unknown[]) => unknown[]]> = [
    ["open openFileHandle", guarding([0], false, ([, flags]) => (Number(flags) & WRITING) !== 0)],
    ["mkdir", guarding([0], false, ([folder]) => !existsSync(String(folder)))],
    ["writeFileUtf8 mkdtemp chmod chown utimes", guarding([0])],
    ["unlink rmdir rmSync lchown lutimes", guarding([0], true)],
    ["copyFile cpSyncOverrideFile cpSyncCopyDir symlink", guarding([1])],
    ["rename link", guarding([0, 1], true)],
  ];
  for (const [names, guard] of guards) for (const name of names.split(" ")) around(binding, name, guard);
}

/** A database inside the process opens its file by itself, so its path is checked as it is handed over. */
function guardDatabases(): void {
  const fileOf = (given: unknown): string =>
    given instanceof URL ? url.fileURLToPath(given) : String(given).replace(/^file:(\/\/)?|\?.*$/g, "");
  const isDatabase = (given: unknown): boolean =>
    typeof given === "string" && given.length < 1024 && !/\s\S+\s|^https?:/.test(given) && DATABASE.test(given);
  const guard = (args: unknown[]): unknown[] =>
    args.map((one, at) => (at < 2 && isDatabase(one) && isRefused(fileOf(one)) ? nowhere(one) : one));
  process.dlopen = new Proxy(process.dlopen, {
    apply(load, self, args: [{ exports: object }]) {
      const result = Reflect.apply(load, self, args);
      for (const name of Object.getOwnPropertyNames(args[0].exports ?? {})) around(args[0].exports, name, guard);
      return result;
    },
  });
  // Loading Node's own SQLite warns, and the target may not use it at all.
  const { emitWarning } = process;
  process.emitWarning = (): void => {};
  try {
    around(require("node:sqlite"), "DatabaseSync", ([file, ...rest]) => [
      file && file !== ":memory:" && isRefused(fileOf(file)) ? nowhere(file) : file,
      ...rest,
    ]);
  } catch {
    // This Node has none.
  }
  process.emitWarning = emitWarning;
}

function guardSockets(): void {
  around(net.Socket.prototype, "connect", (args) => {
    const [first, ...rest] = Array.isArray(args[0]) ? (args[0] as unknown[]) : args;
    const file =
      typeof first === "string" && !Number(first) ? first : (first as net.IpcNetConnectOpts | undefined)?.path;
    return file && !file.includes("\0") && isRefused(file) ? [{ path: nowhere(file) }, ...rest] : args;
  });
}

if (log) for (const guard of [guardFiles, guardDatabases, guardSockets]) guard();
