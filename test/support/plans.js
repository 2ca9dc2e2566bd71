// Plans for the fixture servers, and the list of sound ones that the tests and scripts/sound.mjs share.
import { spawnSync } from "node:child_process";
import { join } from "node:path";

export const fixture = (name) => join(import.meta.dirname, "../fixtures", name);

export const ADD = {
  name: "add",
  call: { tool: "add_note", arguments: { text: "{{token}}" } },
  observe: { tool: "list_notes" },
};

export const notes = (env = {}) => ({
  command: process.execPath,
  args: [fixture("notes.mjs")],
  env: { DATA: "{{dir}}", ...env },
});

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
const python = spawnSync("python3", ["-c", "import sys; print(sys.executable, end='')"], { encoding: "utf8" }).stdout;
const inPython = { command: python, args: [fixture("notes.py")], env: { DATA: "{{dir}}" } };
const counting = { STORE: "counter", IDEMPOTENT: "no" };

/** Each is a plan with all default faults, in which no error may be found. */
export const SOUND = {
  "in memory only": planOf(notes({ STORE: "memory" })),
  SQLite: planOf(notes({ STORE: "sqlite" })),
  "one JSON file replaced by rename, read as files": planOf(notes(), undefined, byFiles),
  "last writer wins": planOf(notes({ STORE: "last-wins" })),
  "only the newest three kept": planOf(notes({ STORE: "newest" })),
  "a counter with no token": planOf(notes(counting), undefined, {
    ...ADD,
    call: { tool: "add_note", arguments: { text: "tick" } },
  }),
  "an upsert that counts versions": planOf(notes({ STORE: "upsert" })),
  slow: planOf(notes({ STORE: "slow" })),
  "writes that show late": planOf(notes({ STORE: "late" })),
  "refusals with no isError": planOf(notes({ STORE: "refusing" })),
  "a log and a backup beside the data": planOf(notes({ STORE: "logging" }), undefined, byFiles),
  "times, random ids and changing order": planOf(notes({ STORE: "shuffled" })),
  "behind a shell wrapper": planOf({
    ...notes(),
    command: "sh",
    args: ["-c", '"$0" "$1"; exit', process.execPath, fixture("notes.mjs")],
  }),
  "the 1.x SDK": planOf(peer("1", "stdio")),
  ...(python
    ? { "Python, by its tool": planOf(inPython), "Python, by its CSV file": planOf(inPython, undefined, byFiles) }
    : {}),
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
