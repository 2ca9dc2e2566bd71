// Runs inside a Node target, before its own code. It announces each write, and changes nothing else: see preload.ts.
import fs = require("node:fs");
import net = require("node:net");
import path = require("node:path");
import util = require("node:util");
import threads = require("node:worker_threads");

type Callable = (this: unknown, ...args: unknown[]) => unknown;
type Holder = Record<string, unknown>;
interface Told {
  operation: string;
  name?: string;
  to?: string;
  inode?: string;
}

const folder = process.env.SHAKEDOWN_TRACE ?? "";
const { existsSync, appendFileSync, fstatSync, statSync, truncateSync, constants } = fs;
const { setInterval: every, clearInterval: stopEvery } = globalThis;
const thread = `${process.pid}_${threads.threadId}`;
const sleeper = new Int32Array(new SharedArrayBuffer(4));
let announced = 0;
/** Our own use of `fs` passes through the same hooks. */
let isOurs = false;

const has = (name: string): boolean => existsSync(path.join(folder, name));
const isWatched = (): boolean => !isOurs && has("on");

function ourselves<T>(work: () => T): T | undefined {
  isOurs = true;
  try {
    return work();
  } catch {
    return undefined;
  } finally {
    isOurs = false;
  }
}

/** Blocks until the operation may go on. Where it `mayWait` and is deferred, returns a promise of that instead. */
function announce(told: Told | undefined, mayWait: boolean): Promise<void> | undefined {
  if (!told) return undefined;
  const id = `${thread}_${++announced}`;
  const line = `${JSON.stringify({ ...told, id, concurrent: mayWait || !threads.isMainThread })}\n`;
  if (ourselves(() => appendFileSync(path.join(folder, "log"), line) ?? true) === undefined) return undefined;
  const isFree = (): boolean => has(`go-${id}`) || !has("on");
  for (let turn = 0; !isFree(); turn++) {
    if (mayWait && has(`defer-${id}`)) {
      return new Promise((resolve) => {
        const timer = every(() => isFree() && resolve(stopEvery(timer)), 2);
      });
    }
    Atomics.wait(sleeper, 0, 0, turn < 10 ? 0.3 : 2);
  }
  return undefined;
}

/** A proxy keeps the function's name, length and properties. */
function wrap(
  holder: object,
  name: string,
  around: (original: Callable, self: unknown, args: unknown[]) => unknown,
): void {
  const original: unknown = Object.getOwnPropertyDescriptor(holder, name)?.value;
  if (typeof original === "function")
    Reflect.defineProperty(holder, name, { value: new Proxy(original as Callable, { apply: around }) });
}

const at = (operation: string, file: unknown): Told | undefined => {
  if (typeof file !== "number") return { operation, name: path.resolve(String(file)) };
  const stats = fstatSync(file, { bigint: true });
  return stats.isFile() ? { operation, inode: String(stats.ino) } : undefined;
};
const opening = ([file, flags]: unknown[]): Told | undefined =>
  Number(flags) & (constants.O_CREAT | constants.O_TRUNC) ? at("open", file) : undefined;
const onArgument = (operation: string, index: number = 0) => {
  return (args: unknown[]): Told | undefined => at(operation, args[index]);
};

/** The functions behind all of `fs`: synchronous, with callbacks, with promises and as streams. */
const FILE_OPERATIONS: Record<string, (args: unknown[]) => Told | undefined> = {
  open: opening,
  openFileHandle: opening,
  writeBuffer: onArgument("write"),
  writeBuffers: onArgument("write"),
  writeString: onArgument("write"),
  writeFileUtf8: onArgument("write"),
  copyFile: onArgument("write", 1),
  cpSyncOverrideFile: onArgument("write", 1),
  cpSyncCopyDir: onArgument("write", 1),
  ftruncate: onArgument("truncate"),
  rename: ([from, to]) => ({ operation: "rename", name: path.resolve(String(from)), to: path.resolve(String(to)) }),
  unlink: onArgument("remove"),
  rmdir: onArgument("remove"),
  rmSync: onArgument("remove"),
  mkdir: onArgument("mkdir"),
  mkdtemp: onArgument("mkdir"),
  symlink: onArgument("link", 1),
  link: onArgument("link", 1),
};

function hookFiles(): void {
  const binding = (process as unknown as { binding(name: string): Record<string, Callable> }).binding("fs");
  for (const [name, describe] of Object.entries(FILE_OPERATIONS)) {
    wrap(binding, name, (original, self, args) => {
      if (!isWatched()) return original.apply(self, args);
      const promised = args.some((argument) => typeof argument === "symbol");
      const calledBack = args.some((argument) => typeof (argument as Holder | undefined)?.oncomplete === "function");
      const later = announce(
        ourselves(() => describe(args)),
        promised || calledBack,
      );
      const result = later ? later.then(() => original.apply(self, args)) : original.apply(self, args);
      return later && calledBack ? undefined : result;
    });
  }
  // Each of these empties a file and then fills it, in one native call that a kill can still fall inside.
  wrap(binding, "writeFileUtf8", (original, self, [file, text, flags, mode]) => {
    if (typeof file === "number" || !isWatched()) return original.call(self, file, text, flags, mode);
    const descriptor = binding.open?.(file, flags, mode);
    try {
      return original.call(self, descriptor, text, flags, mode);
    } finally {
      binding.close?.(descriptor);
    }
  });
  wrap(binding, "copyFile", (original, self, args) => {
    const [from, to] = args.map(String) as [string, string];
    const overwrites = (): boolean => {
      const [source, target] = [statSync(from), statSync(to)];
      return source.isFile() && target.isFile() && source.ino !== target.ino && !args[2];
    };
    if (isWatched() && ourselves(overwrites)) {
      announce(at("truncate", to), false);
      ourselves(() => truncateSync(to));
    }
    return original.apply(self, args);
  });
}

/** Only connections that the target opened. Its own clients' are where its replies go. */
function hookSockets(): void {
  const addresses = new WeakMap<object, string>();
  wrap(net.Socket.prototype, "connect", (original, self, args) => {
    const [first, second] = Array.isArray(args[0]) ? args[0] : args;
    const given = typeof first === "object" ? first : Number(first) ? { port: first, host: second } : { path: first };
    const host = typeof given?.host === "string" ? given.host : "localhost";
    addresses.set(self as object, String(given?.path ?? `${host}:${given?.port}`));
    return original.apply(self, args);
  });
  for (const method of ["_write", "_writev"]) {
    wrap(net.Socket.prototype, method, (original, self, args) => {
      const name = addresses.get(self as object);
      const later = name !== undefined && isWatched() ? announce({ operation: "send", name }, true) : undefined;
      return later ? void later.then(() => original.apply(self, args)) : original.apply(self, args);
    });
  }
}

const hooked = new WeakSet<object>();
const isNative = (value: unknown): value is Callable =>
  typeof value === "function" && Function.prototype.toString.call(value).includes("[native code]");

/** A database inside the process writes by itself. Each call of native code is announced, and the disk tells which mattered. */
function hookNative(holder: unknown): void {
  if (typeof holder !== "object" || holder === null || hooked.has(holder)) return;
  hooked.add(holder);
  for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(holder))) {
    if (name === "constructor" || !isNative(value)) continue;
    if (Object.getOwnPropertyNames(value.prototype ?? {}).length > 1) hookNative(value.prototype);
    else if (!/^[A-Z]/.test(name))
      wrap(holder, name, (original, self, args) => {
        if (isWatched()) announce({ operation: "run", name: ourselves(() => statementOf(self)) ?? `${name}()` }, false);
        return hookClassOf(original.apply(self, args));
      });
  }
}

/** The first word of the SQL of a prepared statement. */
function statementOf(self: unknown): string | undefined {
  const { source, sourceSQL } = (self ?? {}) as Holder;
  return /^\s*([a-z]{4,8})\b/i.exec(String(source ?? sourceSQL ?? ""))?.[1]?.toUpperCase();
}

/** An addon may export only the class that makes the others. */
function hookClassOf(value: unknown): unknown {
  const prototype: Holder | null = typeof value === "object" && value !== null ? Object.getPrototypeOf(value) : null;
  if (!prototype || hooked.has(prototype) || util.types.isProxy(value)) return value;
  const made = Object.getOwnPropertyDescriptor(prototype, "constructor")?.value;
  if (isNative(made) && !(made.name in globalThis)) hookNative(prototype);
  hooked.add(prototype);
  return value;
}

function hookAddons(): void {
  wrap(process, "dlopen", (original, self, args) => {
    const result = original.apply(self, args);
    hookNative((args[0] as Holder).exports);
    return result;
  });
  // Loading Node's own SQLite warns, and the target may not use it at all.
  const { emitWarning } = process;
  process.emitWarning = (): void => {};
  hookNative(ourselves(() => require("node:sqlite")));
  process.emitWarning = emitWarning;
}

// One that cannot be hooked, as under Node's permission model, only goes unseen.
if (folder) for (const hook of [hookFiles, hookSockets, hookAddons]) ourselves(hook);
