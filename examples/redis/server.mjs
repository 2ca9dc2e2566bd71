// Accounts of points on Redis, at REDIS_URL and under KEY_PREFIX. It is broken unless FIXED is set.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { createClient } from "redis";
import { z } from "zod";

const { REDIS_URL, KEY_PREFIX = "points", FIXED } = process.env;
const BALANCES = `${KEY_PREFIX}:balances`;
const TRANSFERS = `${KEY_PREFIX}:transfers`;
const redis = await createClient({ url: REDIS_URL, socket: { reconnectStrategy: false } }).connect();

/** Two calls can read the same balance, and a kill can fall between any two of the writes. */
async function transferBroken({ id, from, to, points }) {
  if (await redis.sIsMember(TRANSFERS, id)) return true;
  const balance = Number(await redis.hGet(BALANCES, from));
  if (balance < points) return false;
  await redis.hSet(BALANCES, from, balance - points);
  await redis.hIncrBy(BALANCES, to, points);
  await redis.sAdd(TRANSFERS, id);
  return true;
}

/** Redis runs a script whole, and nothing else meanwhile. */
async function transferFixed({ id, from, to, points }) {
  const script = `
    local balances, transfers = KEYS[1], KEYS[2]
    local id, from, to, points = ARGV[1], ARGV[2], ARGV[3], tonumber(ARGV[4])
    if redis.call('SISMEMBER', transfers, id) == 1 then return 1 end
    if tonumber(redis.call('HGET', balances, from) or 0) < points then return 0 end
    redis.call('HINCRBY', balances, from, -points)
    redis.call('HINCRBY', balances, to, points)
    redis.call('SADD', transfers, id)
    return 1`;
  return (await redis.eval(script, { keys: [BALANCES, TRANSFERS], arguments: [id, from, to, String(points)] })) === 1;
}

const reply = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const server = new McpServer({ name: "points", version: "1.0.0" });

server.registerTool(
  "open_account",
  { description: "Opens an account.", inputSchema: { name: z.string(), points: z.number().int().nonnegative() } },
  async ({ name, points }) => {
    await redis.hSet(BALANCES, name, points);
    return reply({ opened: name });
  },
);

server.registerTool(
  "transfer",
  {
    description: "Moves points between accounts. Sending the same id again is safe.",
    inputSchema: { id: z.string(), from: z.string(), to: z.string(), points: z.number().int().positive() },
    annotations: { idempotentHint: true },
  },
  async (transfer) => {
    if (!(await (FIXED ? transferFixed : transferBroken)(transfer))) throw new Error("There are too few points.");
    return reply({ done: true });
  },
);

server.registerTool(
  "balances",
  { description: "Lists the points of each account.", annotations: { readOnlyHint: true } },
  async () => {
    const entries = Object.entries(await redis.hGetAll(BALANCES));
    return reply(Object.fromEntries(entries.sort().map(([name, points]) => [name, Number(points)])));
  },
);

// The connection would keep the process alive after its client has gone.
process.stdin.on("end", () => redis.close());
process.stdout.on("error", () => process.exit());
await server.connect(new StdioServerTransport());
