// Plans for the fixture servers, and the list of sound ones that the tests and scripts/sound.mjs share.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const fixture = (name) => join(import.meta.dirname, "../fixtures", name);

export const ADD = {
  name: "add",
  call: { tool: "add_note", arguments: { text: "{{token}}" } },
  observe: { tool: "list_notes" },
};

export const IN_MEMORY = { ...ADD, expect: { durable: false } };

export const notes = (env = {}) => ({
  command: process.execPath,
  args: [fixture("notes.mjs")],
  env: { DATA: "{{dir}}", ...env },
});

export const POST = {
  name: "post",
  call: { tool: "post", arguments: { text: "{{token}}", amount: 7 } },
  observe: { tool: "list" },
};

export const POST_BY_FILES = { ...POST, observe: undefined };

export const ledger = (BOOK, env = {}) => ({ ...notes({ BOOK, ...env }), args: [fixture("ledger.mjs")] });

/** A ledger whose code a test can change, as a fix does: `become` picks its book. */
export function changingLedger(project) {
  const become = (BOOK) =>
    project.write(
      "server.mjs",
      `process.env.BOOK = ${JSON.stringify(BOOK)}; await import(${JSON.stringify(fixture("ledger.mjs"))});`,
    );
  return { target: { ...notes(), args: ["server.mjs"] }, become };
}

export function peer(sdk, transport, env = {}) {
  const target = { ...notes(env), args: [fixture("peer.mjs"), sdk, transport] };
  return transport === "stdio"
    ? target
    : { ...target, args: [...target.args, "{{port}}"], url: "http://127.0.0.1:{{port}}/mcp" };
}

export const planOf = (target, faults, scenario = ADD, rest = {}) => ({
  target,
  scenarios: [scenario],
  faults,
  ...rest,
});

const byFiles = { ...ADD, observe: undefined };
export const python = spawnSync("python3", ["-c", "import sys; print(sys.executable, end='')"], {
  encoding: "utf8",
}).stdout;
const inPython = { command: python, args: [fixture("notes.py")], env: { DATA: "{{dir}}" } };
const counting = { STORE: "counter", IDEMPOTENT: "no" };

const RETRY_COUNTS = "warning duplicate-effect lost-reply";
const STRAY_FILE = ["kill", "signal", "disk-full"].map((fault) => `warning damaged-state ${fault}`);

/**
 * A plan with all default faults, in which no error may be found. `warnings` are always given, and `perhaps` only where a
 * fault happens to fall between two files. `inconclusive` is the reason of a run that cannot pass.
 */
const sound = (target, scenario = ADD, { warnings = [], perhaps = [], inconclusive } = {}) => ({
  plan: planOf(target, undefined, scenario),
  warnings,
  perhaps,
  inconclusive,
});

const ignoring = ({ observe, ...scenario }, ...ignore) => ({ ...scenario, observe: { ...observe, ignore } });

export const SOUND = {
  "in memory only": sound(notes({ STORE: "memory" }), IN_MEMORY),
  SQLite: sound(notes({ STORE: "sqlite" })),
  "SQLite, by its files": sound(ledger("sqlite"), POST_BY_FILES),
  "one JSON file replaced by rename, read as files": sound(notes(), byFiles),
  "an append-only journal": sound(ledger("journal"), POST_BY_FILES),
  "a file for each record, and an index": sound(ledger("index"), POST_BY_FILES, {
    perhaps: STRAY_FILE,
  }),
  "a ledger with a balance": sound(ledger("balance"), POST),
  "last writer wins": sound(notes({ STORE: "last-wins" })),
  "only the newest three kept": sound(notes({ STORE: "newest" })),
  // A counter that does not claim to be idempotent does count a retry.
  "a counter with no token": sound(
    notes(counting),
    { ...ADD, call: { tool: "add_note", arguments: { text: "tick" } } },
    { warnings: [RETRY_COUNTS] },
  ),
  "an upsert that counts versions": sound(notes({ STORE: "upsert" }), ADD, { warnings: [RETRY_COUNTS] }),
  "an upsert whose versions are ignored": sound(notes({ STORE: "upsert" }), ignoring(ADD, "version")),
  slow: sound(notes({ STORE: "slow" })),
  "writes that show late": sound(notes({ STORE: "late" }), IN_MEMORY),
  "refusals with no isError": sound(notes({ STORE: "refusing" }), ADD, {
    warnings: ["warning refuses-overlap race", "warning refuses-overlap two-processes"],
    inconclusive: /No two overlapping calls/,
  }),
  "a log and a backup beside the data": sound(notes({ STORE: "logging" }), byFiles, {
    warnings: [RETRY_COUNTS],
    perhaps: STRAY_FILE,
  }),
  "a log and a backup that are ignored": sound(notes({ STORE: "logging" }), ignoring(byFiles, "*.log", "*.bak")),
  "times, random ids and changing order": sound(notes({ STORE: "shuffled" })),
  "behind a shell wrapper": sound({
    ...notes(),
    command: "sh",
    args: ["-c", '"$0" "$1"; exit', process.execPath, fixture("notes.mjs")],
  }),
  "the 1.x SDK": sound(peer("1", "stdio")),
  ...(python ? { "Python, by its tool": sound(inPython), "Python, by its CSV file": sound(inPython, byFiles) } : {}),
};

/** A result's findings, as `level check fault`. Whether a start is slow depends on the machine, so that is left out. */
export const found = ({ findings }, withSlowStart = false) =>
  findings
    .filter(({ check }) => withSlowStart || check !== "slow-start")
    .map(({ level, check, fault }) => [level, check, fault].filter(Boolean).join(" "))
    .sort();

/** The entries of a fixture's own log. */
export const entries = (text) =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
