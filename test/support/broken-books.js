// Ledgers that answer every call with "Done." and get their data wrong. The tests and scripts/repeatable.mjs share them.
import { ledger, POST, POST_BY_FILES, planOf } from "./plans.js";

/** What is wrong, the finding, the broken book and its twin, the faults, the scenario and more of the environment. */
export const BROKEN_BOOKS = [
  ["a balance that races beside safe entries", "error lost-write race", "racy-balance", "balance", ["race"]],
  ["every third write dropped with no fault", "error lost-write", "drops-third", "plain", ["race"]],
  ["a store wiped at the start", "error lost-write", "wipes-at-start", "plain", ["kill"]],
  ["an index that races beside safe files", "error lost-write race", "racy-index", "index", ["race"], POST_BY_FILES],
  ["a stale disk behind a right cache", "error lost-write race", "stale-flush", "write-through", ["race"]],
  ...["position", "shares"].map((FIELD) => [
    `a retry that doubles a field named ${FIELD}`,
    "error duplicate-effect lost-reply",
    "adds-to-field",
    "sets-field",
    ["lost-reply"],
    POST,
    { FIELD },
  ]),
  ["one call that makes two records", "error duplicate-effect", "two-records", "one-record", []],
  ...["sqlite", "sqlite-computed", "csv"].map((book) => [
    `a repeated row in ${book}, with no observer`,
    "error duplicate-effect lost-reply",
    `repeating-${book}`,
    book,
    ["lost-reply"],
    POST_BY_FILES,
  ]),
].map(([name, finding, broken, twin, faults, scenario = POST, env = {}]) => ({
  name,
  finding,
  broken: planOf(ledger(broken, env), faults, scenario),
  twin: planOf(ledger(twin, env), faults, scenario),
}));
