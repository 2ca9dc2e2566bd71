// At least one broken server for each check, with its sound twin. The tests and scripts/repeatable.mjs share them.

import { desk, httpDesk, OPEN, SEARCH } from "./desk.js";
import { ADD, ledger, notes, POST, peer, planOf } from "./plans.js";
import { GIVE, shop } from "./shop.js";
import { ADD_NOTE, LIST_NOTES, wrapper } from "./wrapper.js";

function targetOf(settings, finding) {
  if (settings.DESK) return (settings.DESK === "http" ? httpDesk : desk)(settings);
  if ("HABITS" in settings) return wrapper(settings.HABITS);
  if (settings.SHOP) return shop(settings);
  if (settings.BOOK) return ledger(settings.BOOK);
  return finding.includes("http-rule") ? peer("1", "http", settings) : notes(settings);
}

const TICK = { ...ADD, call: { tool: "add_note", arguments: { text: "tick" } } };
const FILES = { ...ADD, observe: undefined };
const calling = (tool) => ({ call: { tool } });
const expecting = (expect) => ({ ...ADD, expect });
const AMEND = {
  setup: [{ tool: "post", arguments: { text: "rent", amount: 7, memo: "for {{token}}" } }],
  call: { tool: "amend", arguments: { text: "rent", amount: 9 } },
  observe: POST.observe,
};
// A number that merely counts along may be bookkeeping, so the plan says which numbers are.
const VERSIONED = { ...ADD, observe: { ...ADD.observe, ignore: ["version"] } };
const COUNTED = { ...ADD, call: { tool: "add_note", arguments: { text: "tick {{n}}" } }, expect: { model: "counter" } };

/** The finding, what breaks the server, the faults, the scenario, and how the sound twin differs from the default. */
export const BROKEN = [
  ["error duplicate-effect lost-reply", { STORE: "duplicating" }, ["lost-reply", "stall"]],
  ["error duplicate-effect lost-reply", { STORE: "duplicating" }, ["lost-reply"], FILES],
  ["error duplicate-effect lost-reply", { STORE: "tally" }, ["lost-reply"], VERSIONED, { STORE: "upsert" }],
  ["error duplicate-effect lost-reply", { STORE: "counter" }, ["lost-reply"], TICK, { STORE: "distinct" }],
  ["error duplicate-effect lost-reply", { STORE: "counter" }, ["lost-reply"], COUNTED, { STORE: "distinct" }],
  ["warning duplicate-effect lost-reply", { STORE: "duplicating", IDEMPOTENT: "no" }, ["lost-reply"]],
  [
    "error duplicate-effect lost-reply",
    { STORE: "duplicating", IDEMPOTENT: "no" },
    ["lost-reply"],
    expecting({ retrySafe: true }),
  ],
  [
    "error duplicate-effect lost-reply",
    { STORE: "sequence" },
    ["lost-reply"],
    { ...TICK, observe: undefined },
    { STORE: "distinct" },
  ],
  [
    "error duplicate-effect lost-reply",
    { STORE: "ring" },
    ["lost-reply"],
    { ...ADD, setup: [ADD.call] },
    { STORE: "newest" },
    { retries: 3 },
  ],
  ["error duplicate-effect stall", { STORE: "check-then-act" }, ["lost-reply", "stall"]],
  ["error lost-write race", { STORE: "racy" }, ["race"]],
  ["error lost-write race", { STORE: "racy-counter" }, ["race"], TICK, { STORE: "counter" }],
  ["error lost-write two-processes", { STORE: "cached" }, ["race", "two-processes"]],
  ["error lost-write kill", { STORE: "write-behind" }, ["kill"]],
  ["error lost-write disk-full", { STORE: "swallowing" }, ["disk-full"]],
  ["error lost-write disk-full", { STORE: "skips-existing" }, ["disk-full"]],
  ["warning lost-write", { STORE: "first-only" }, ["race"], ADD, { STORE: "last-wins" }],
  ["error damaged-state kill", { STORE: "in-place" }, ["kill"]],
  ["error damaged-state disk-full", { STORE: "in-place" }, ["disk-full"], FILES],
  ["error damaged-state kill", { STORE: "torn-transfer" }, ["kill"], TICK, { STORE: "counter" }, { retries: 0 }],
  [
    "error crossed-reply race",
    { DESK: "stdio", REPLY: "prose", BUG: "last-text" },
    ["race"],
    OPEN,
    { DESK: "stdio", REPLY: "prose" },
  ],
  [
    "error race-anomaly race",
    { SHOP: "json", STOCK: "5", BUG: "lock-for-each-tool" },
    ["race"],
    GIVE,
    { SHOP: "json", STOCK: "5" },
  ],
  ["warning refuses-overlap race", { STORE: "refusing" }, ["race"]],
  ["warning collateral-change", { BOOK: "amend-replaces" }, [], AMEND, { BOOK: "plain" }],
  ["warning failed-but-applied", { STORE: "failing-late" }, []],
  ["error false-annotation", { BUG: "false-read-only" }, []],
  ["warning false-annotation", { BUG: "remembers" }, ["race"], calling("peek")],
  ["error damaged-state awkward-text", { STORE: "raw-lines" }, ["awkward-text"], FILES, { STORE: "lines" }],
  ["error garbled-text awkward-text", { STORE: "garbling" }, ["awkward-text"]],
  ["error garbled-text split-bytes", { BUG: "chunk-decoding" }, ["split-bytes"], ADD, {}, { repeat: 3 }],
  ["error expectation", { BUG: "wrong-reply" }, ["race"], expecting({ replyContains: "Saved {{token}}" })],
  ["error expectation", { STORE: "counter" }, [], expecting({ stateContains: "{{token}}" })],
  ["error crash", { BUG: "crash-on-call" }, ["race"]],
  ["error crash lost-reply", { BUG: "crash-on-cancel" }, ["lost-reply", "cancel"]],
  ["warning crash garbage", { BUG: "crash-on-garbage" }, ["garbage"]],
  ["warning crash garbage", { BUG: "crash-on-garbage", BATCHES: "1" }, ["garbage"], ADD, { BATCHES: "1" }],
  ["error hang", { BUG: "hang-on-call" }, [], ADD, {}, { timeoutMs: 3000 }],
  [
    "warning hang unanswered-request",
    { BUG: "waits-for-roots" },
    ["unanswered-request"],
    ADD,
    { ASKS: "1" },
    { timeoutMs: 3000 },
  ],
  ["error outlives-client", { BUG: "leaves-child" }, []],
  ["error outlives-client pipes-close", { BUG: "survives-epipe" }, ["pipes-close"]],
  ["error stdout-noise", { BUG: "noisy-start" }, ["race"]],
  ["error stdout-noise", { BUG: "noisy-call" }, ["race"]],
  ["error bad-message", { BUG: "stray-reply" }, []],
  ["error bad-message", { BUG: "second-reply" }, []],
  ["error bad-message", { BUG: "answers-notifications" }, []],
  ["warning bad-message", { BUG: "endless-list" }, []],
  ["error bad-message", { BUG: "bad-progress" }, [], calling("work")],
  ["error bad-message garbage", { BUG: "no-ping" }, ["garbage"]],
  ["warning ignores-cancel cancel", { BUG: "ignores-cancel" }, ["cancel"], calling("work")],
  ["error bad-schema", { BUG: "empty-schema" }, []],
  ["warning bad-schema", { BUG: "no-items" }, []],
  ["error output-mismatch", { BUG: "bad-output" }, []],
  ["error unvalidated-input bad-arguments", { BUG: "unvalidated" }, ["bad-arguments"]],
  ["error http-rule session-expiry", { BUG: "expired-400" }, ["session-expiry"]],
  [
    "error broken-session two-sessions",
    { DESK: "http", BUG: "one-session" },
    ["two-sessions"],
    SEARCH,
    { DESK: "http" },
  ],
  ["warning http-rule bad-headers", { BUG: "any-origin" }, ["bad-headers"]],
  [
    "warning secret-leak",
    { BUG: "tells-secret", API_KEY: "${PLANTED}" },
    [],
    calling("peek"),
    { API_KEY: "${PLANTED}" },
  ],
  [
    "warning memory-growth soak",
    { BUG: "leaky", STORE: "memory" },
    ["soak"],
    expecting({ durable: false }),
    { STORE: "memory" },
  ],
  [
    "warning resource-leak soak",
    { DESK: "stdio", BUG: "call-descriptor" },
    ["soak"],
    calling("search"),
    { DESK: "stdio", HOLDS: "descriptors" },
  ],
  ["error false-success upstream-garbage", { HABITS: "swallows" }, ["upstream-garbage"], LIST_NOTES, { HABITS: "" }],
  [
    "warning unflagged-error upstream-garbage",
    { HABITS: "unflagged" },
    ["upstream-garbage"],
    LIST_NOTES,
    { HABITS: "" },
  ],
  [
    "warning retry-storm upstream-rate-limit",
    { HABITS: "ignores-retry-after" },
    ["upstream-rate-limit"],
    ADD_NOTE,
    { HABITS: "one-attempt" },
  ],
  ["warning slow-start", { BUG: "slow-start" }, [], ADD, {}, { slowStartMs: 1000 }],
].map(([finding, env, faults, scenario = ADD, repaired = {}, limits = {}]) => {
  const upstream = env.HABITS && {};
  const [broken, twin] = [env, repaired].map((own) =>
    planOf(targetOf(own, finding), faults, scenario, { limits, upstream }),
  );
  return { name: `${finding}: ${Object.values(env).join(" ")}`, finding, broken, twin };
});
