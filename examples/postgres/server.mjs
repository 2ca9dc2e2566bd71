// A shop on Postgres, which the PG… variables name. It is broken unless FIXED is set.
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import pg from "pg";
import { z } from "zod";

const pool = new pg.Pool({ max: 4, allowExitOnIdle: true });
await pool.query(`
  CREATE TABLE IF NOT EXISTS stock (item text PRIMARY KEY, units integer NOT NULL CHECK (units >= 0));
  CREATE TABLE IF NOT EXISTS orders (id text PRIMARY KEY, item text NOT NULL, units integer NOT NULL)`);

const INSERT_ORDER = "INSERT INTO orders VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";

/** Two calls can read the same stock, a kill can fall between the two writes, and a retry takes the stock again. */
async function placeOrderBroken({ id, item, units }) {
  const { rows } = await pool.query("SELECT units FROM stock WHERE item = $1", [item]);
  if (rows.length === 0) throw new Error("There is no such item.");
  await pool.query("UPDATE stock SET units = $2 WHERE item = $1", [item, rows[0].units - units]);
  await pool.query(INSERT_ORDER, [id, item, units]);
}

/** One transaction, in which the database does the subtraction, and only for an order that is new. */
async function placeOrderFixed({ id, item, units }) {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    if ((await client.query(INSERT_ORDER, [id, item, units])).rowCount === 1) {
      const taken = await client.query("UPDATE stock SET units = units - $2 WHERE item = $1", [item, units]);
      if (taken.rowCount === 0) throw new Error("There is no such item.");
    }
    await client.query("COMMIT");
  } catch (error) {
    await client.query("ROLLBACK");
    throw error;
  } finally {
    client.release();
  }
}

const reply = (value) => ({ content: [{ type: "text", text: JSON.stringify(value) }] });
const units = z.number().int().positive();
const server = new McpServer({ name: "shop", version: "1.0.0" });

server.registerTool(
  "set_stock",
  { description: "Sets how many of an item there are.", inputSchema: { item: z.string(), units } },
  async ({ item, units }) => {
    await pool.query("INSERT INTO stock VALUES ($1, $2) ON CONFLICT (item) DO UPDATE SET units = $2", [item, units]);
    return reply({ item, units });
  },
);

server.registerTool(
  "place_order",
  {
    description: "Places an order. Sending the same id again is safe.",
    inputSchema: { id: z.string(), item: z.string(), units },
    annotations: { idempotentHint: true },
  },
  async (order) => {
    await (process.env.FIXED ? placeOrderFixed : placeOrderBroken)(order);
    return reply({ placed: order.id });
  },
);

server.registerTool(
  "overview",
  { description: "Lists the stock and the orders.", annotations: { readOnlyHint: true } },
  async () => {
    // One statement, so that both lists are of the same moment.
    const { rows } = await pool.query(`SELECT
      (SELECT coalesce(json_agg(stock ORDER BY item), '[]') FROM stock) AS stock,
      (SELECT coalesce(json_agg(orders ORDER BY id), '[]') FROM orders) AS orders`);
    return reply(rows[0]);
  },
);

process.stdout.on("error", () => process.exit());
await server.connect(new StdioServerTransport());
