/**
 * Migration N takes a store from version N - 1 to N, which is kept in `PRAGMA user_version`.
 * A released migration never changes: add another.
 */
export const MIGRATIONS: readonly string[] = [
  `
  CREATE TABLE approvals (
    digest TEXT NOT NULL,
    seal TEXT NOT NULL,
    decision TEXT NOT NULL,
    given_by TEXT NOT NULL,
    user TEXT NOT NULL,
    source TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (digest, seal)
  ) STRICT;

  CREATE TABLE runs (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    digest TEXT NOT NULL,
    title TEXT NOT NULL,
    plan TEXT NOT NULL,
    approved_by TEXT NOT NULL,
    seal TEXT NOT NULL,
    status TEXT NOT NULL,
    verdict TEXT,
    summary TEXT NOT NULL,
    evidence TEXT,
    host TEXT NOT NULL,
    pid INTEGER NOT NULL,
    stop_requested INTEGER NOT NULL DEFAULT 0,
    started_at INTEGER NOT NULL,
    seen_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX runs_by_digest ON runs (digest, seq);

  CREATE TABLE trials (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    label TEXT NOT NULL,
    verdict TEXT,
    reason TEXT,
    ms INTEGER,
    chain TEXT
  ) STRICT;
  CREATE INDEX trials_by_run ON trials (run, seq);

  CREATE TABLE findings (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    body TEXT NOT NULL
  ) STRICT;
  CREATE INDEX findings_by_run ON findings (run, seq);

  CREATE TABLE attachments (
    run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (run, name)
  ) STRICT;

  CREATE TABLE recordings (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    mode TEXT NOT NULL,
    status TEXT NOT NULL,
    calls INTEGER NOT NULL,
    failed INTEGER NOT NULL,
    chain TEXT NOT NULL,
    host TEXT NOT NULL,
    pid INTEGER NOT NULL,
    started_at INTEGER NOT NULL
  ) STRICT;
  CREATE INDEX recordings_by_name ON recordings (name, seq);

  CREATE TABLE events (
    stream TEXT NOT NULL,
    seq INTEGER NOT NULL,
    at REAL NOT NULL,
    kind TEXT NOT NULL,
    body TEXT NOT NULL,
    hash TEXT NOT NULL,
    PRIMARY KEY (stream, seq)
  ) STRICT;
  `,
  `
  ALTER TABLE recordings ADD COLUMN tags TEXT NOT NULL DEFAULT '{}';

  ALTER TABLE approvals ADD COLUMN asked_at INTEGER;

  CREATE TABLE conversations (
    recording TEXT PRIMARY KEY REFERENCES recordings (id) ON DELETE CASCADE,
    agent TEXT NOT NULL,
    session TEXT NOT NULL,
    root TEXT NOT NULL,
    turns INTEGER NOT NULL,
    last_at INTEGER NOT NULL,
    UNIQUE (agent, session, root)
  ) STRICT;

  CREATE TABLE inbox_taken (name TEXT PRIMARY KEY) STRICT;

  CREATE INDEX landmarks ON events (stream, seq)
    WHERE kind IN ('start', 'ready', 'state', 'fired', 'paused', 'action', 'exit', 'end');
  `,
];
