// The shop's crash and race bugs, each with its repaired twin. The tests and scripts/repeatable.mjs share them.
import { platform } from "../../dist/src/engine/process/platform.js";
import { fixture, planOf, python } from "./plans.js";

export const SELL = {
  name: "sell",
  call: { tool: "sell", arguments: { text: "{{token}}" } },
  observe: { tool: "overview" },
};
export const GIVE = { ...SELL, alongside: [{ tool: "give", arguments: { text: "{{token}}" } }] };
export const LOGGED_IN = { ...SELL, setup: [{ tool: "give", arguments: { text: "login" } }] };
const MOVE = { ...SELL, call: { tool: "sell", arguments: { text: "move" } } };
const LOOK = { ...SELL, alongside: [{ tool: "overview" }] };

const RUNTIMES = {
  node: { command: process.execPath, args: [fixture("shop.mjs")] },
  python: python && { command: python, args: [fixture("shop.py")] },
  // With -I, Python loads no hook, and so stands for a compiled program.
  compiled: python && platform.tool("strace") && { command: python, args: ["-I", fixture("shop.py")] },
};

/** Absent where this machine cannot run it. */
export const shop = (env = {}, runtime = "node") =>
  RUNTIMES[runtime] ? { ...RUNTIMES[runtime], env: { DATA: "{{dir}}", ...env } } : undefined;

/** The finding, words of it, the broken shop, and what else differs from a Node shop that sells. */
const BUGS = [
  ["error damaged-state kill", 'after it emptied "shop.json", before it wrote "shop.json"', { BUG: "in-place" }],
  ["error damaged-state kill", 'after it truncated "shop.json"', { BUG: "copied-over" }],
  ["error damaged-state kill", 'in its first start, after it created "shop.json"', { BUG: "made-in-place" }],
  ["error damaged-state kill", 'as it started again, after it emptied "shop.json"', { BUG: "rewritten-at-start" }],
  ["error damaged-state kill", "sell fails, and still does", { BUG: "ownerless-lock" }],
  ["error damaged-state kill", 'before it wrote "shop.json.lock"', { BUG: "owner-written-late" }],
  ["error lost-write kill", 'in a later call, after it emptied "log"', { SHOP: "journal", BUG: "log-emptied-first" }],
  [
    "error lost-write kill",
    'as it shut down, after it emptied "log"',
    { SHOP: "journal", FOLD: "at-exit", BUG: "log-emptied-first" },
  ],
  [
    "error damaged-state kill",
    "sell fails, and still does",
    { LOGIN: "all", BUG: "ownerless-lock" },
    { scenario: LOGGED_IN },
  ],
  ["error lost-write two-processes", "acknowledged", { LOGIN: "blank", BUG: "no-lock" }, { scenario: LOGGED_IN }],
  [
    "error lost-write kill",
    'on SIGTERM, after it emptied "log"',
    { SHOP: "journal", FOLD: "on-sigterm", BUG: "log-emptied-first" },
  ],
  ["error damaged-state kill", "holds", { SHOP: "tills", BUG: "replays-twice" }, { scenario: MOVE, retries: 0 }],
  [
    "error damaged-state kill",
    "which no order",
    { SHOP: "tills", SHOWS: "back", BUG: "replays-twice" },
    { scenario: MOVE, retries: 0 },
  ],
  ["error race-anomaly two-processes", 'stored with "seated"', { SHOP: "tickets", BUG: "counts-early" }],
  ["error damaged-state two-processes", "have one number", { SHOP: "tickets", BUG: "remembers-number" }],
  ["warning damaged-state kill", "It worked after", { BUG: "expiring-lock" }],
  ["error damaged-state kill", '"INSERT" on "shop.db-wal"', { SHOP: "sqlite", BUG: "two-commits" }],
  ["error damaged-state kill", '"INSERT" on "shop.db"', { SHOP: "sqlite", JOURNAL: "DELETE", BUG: "two-commits" }],
  ["error damaged-state kill", '"bytes"', { SHOP: "receipts", BUG: "offers-half" }],
  ["error damaged-state kill", 'after it emptied "shop.json"', { BUG: "in-place" }, { runtime: "python" }],
  ["error damaged-state kill", '"shop.db"', { SHOP: "sqlite", BUG: "two-commits" }, { runtime: "python" }],
  ["error damaged-state kill", 'after it emptied "shop.json"', { BUG: "in-place" }, { runtime: "compiled" }],
  ["error damaged-state cancel", 'before it emptied "shop.json"', { BUG: "aborts-write" }],
  ["error damaged-state cancel", "Cancelled after it created", { SHOP: "receipts", BUG: "offers-half" }],
  ["error damaged-state signal", '"bytes"', { SHOP: "receipts", BUG: "offers-half" }],
  [
    "error damaged-state signal",
    '"UPDATE"',
    { SHOP: "sqlite", HANDLER: "1", BUG: "commits-on-signal" },
    { runtime: "python" },
  ],
  ["warning failed-but-applied stdin-close", "exited with no reply", { REPLY_MS: "600", BUG: "exits-at-once" }],
  ["error lost-write two-processes", "acknowledged", { BUG: "no-lock" }],
  ["error damaged-state two-processes", "Reading it fails", { SHOP: "sign", BUG: "in-place" }],
  ["error lost-write race", "acknowledged", { BUG: "no-lock" }, { runtime: "python" }],
  ["error lost-write race", '"stock"', { SHOP: "sqlite", JOURNAL: "WAL", BUG: "reads-early" }, { runtime: "python" }],
  [
    "error lost-write two-processes",
    '"stock"',
    { SHOP: "sqlite", JOURNAL: "DELETE", BUG: "reads-early" },
    { runtime: "python" },
  ],
  ["error lost-write two-processes", "acknowledged", { BUG: "no-lock" }, { runtime: "compiled" }],
  ["error race-anomaly race", "were acknowledged", { STOCK: "15", BUG: "checks-outside-lock" }],
  ["error race-anomaly race", "one of the two orders", { BUG: "lock-for-each-tool" }, { scenario: GIVE }],
  [
    "error race-anomaly race",
    "give is refused after sell",
    { STOCK: "5", BUG: "lock-for-each-tool" },
    { scenario: GIVE },
  ],
  ["error race-anomaly race", "overview answers as it does before", { BUG: "two-locked-steps" }, { scenario: LOOK }],
  [
    "error race-anomaly race",
    "overview answers as it does before",
    { BUG: "noted-before-charged" },
    { scenario: LOOK },
  ],
];

export const SHOPS = BUGS.flatMap(([finding, words, env, { runtime = "node", scenario = SELL, ...limits } = {}]) => {
  const { BUG: _, ...repaired } = env;
  const fault = finding.split(" ")[2];
  const name = [fault, runtime, ...Object.values(env), scenario.alongside?.[0].tool].filter(Boolean).join(" ");
  const [broken, twin] = [env, repaired].map((own) => planOf(shop(own, runtime), [fault], scenario, { limits }));
  return shop(env, runtime) ? { name, finding, words, broken, twin } : [];
});

/** The ones that `npm test` runs. `npm run test:slow` runs the others. */
export const QUICK_SHOPS = ["kill node made-in-place", "kill node ownerless-lock", "two-processes node no-lock"];
