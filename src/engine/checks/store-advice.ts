// How to repair a loss, in words that fit where the target keeps its data.
import type { Baseline } from "../oracle/baseline.js";

interface Advice {
  /** The cause, and the repair, where two processes lose a write. */
  acrossProcesses: string;
  /** The repair where calls in one process do. */
  overlap: string;
  /** How a write comes to have a middle. */
  steps: string;
  atomic: string;
  escaping: string;
  /** For calls that fail when they overlap. */
  refusal: string;
  durability: string;
  /** The cause, and the repair, where a call that was ended keeps later ones out. */
  staleLock: string;
}

const FILES: Advice = {
  acrossProcesses:
    "each process writes back its own copy. Lock the file across processes and read it again inside the lock.",
  overlap: "Queue the writes, or use a transaction.",
  steps: "the store is overwritten in place, in several steps",
  atomic:
    "Write the whole change to a temporary file and rename it over the old one, or use a transaction; reply only after that.",
  escaping: "Use the format's own encoder.",
  refusal: "Queue the calls, or wait for the lock: in SQLite, set a busy timeout and begin with BEGIN IMMEDIATE.",
  durability: "Write it to disk before the reply.",
  staleLock:
    "Likely cause: a lock or an unfinished file that an ended call left behind. Use a lock that the system releases, such " +
    "as flock or a transaction, or one that names its owner from the moment that it exists, and take it over when that is gone. " +
    "Write a new file under another name, and rename it once it is whole.",
};

const IN_THE_DATABASE =
  "Let the database make the change: in SQL, one UPDATE, or SELECT … FOR UPDATE in a transaction; in Redis, one command such as HINCRBY, a script, or WATCH.";

const DATABASE: Advice = {
  acrossProcesses: `each process writes back what it read, and a lock in one does not hold the other. ${IN_THE_DATABASE}`,
  overlap: IN_THE_DATABASE,
  steps: "the change is sent to the database in several steps",
  atomic: "Make it one step: a transaction in SQL, MULTI or a script in Redis. Reply only after that.",
  escaping: "Pass it as a parameter, and not as part of a query.",
  refusal: "Queue the calls, or try a transaction again when the database reports a conflict.",
  durability: "Commit it to the database before the reply, and let no start empty that.",
  staleLock:
    "Likely cause: a key or a row that an ended call set as its lock. Use a transaction or an advisory lock in SQL; in " +
    "Redis, a script in its place, or SET with NX and a short expiry.",
};

/** For real data, and for a target that has both a folder and a database. */
const ANY_STORE: Advice = {
  acrossProcesses:
    "each process writes back its own copy. Read and write in one transaction, or under a lock that all processes share.",
  overlap: FILES.overlap,
  steps: "the change is written in several steps",
  atomic: "Make it one step that happens whole or not at all, such as a transaction; reply only after that.",
  escaping: "Use the store's own encoder, or its parameters.",
  refusal: "Queue the calls, wait for the store's lock, or try again when it reports a conflict.",
  durability: "Store it before the reply.",
  staleLock:
    "Likely cause: a lock that an ended call left behind. Use a transaction, or a lock that ends with its owner or expires.",
};

export function adviceFor({ isolated, external, touchesDir }: Baseline): Advice {
  if (external) return touchesDir ? ANY_STORE : DATABASE;
  return isolated || touchesDir ? FILES : ANY_STORE;
}
