// The fixed twin of orders.mjs, which it replaces in the demo's project.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

const file = process.env.ORDERS_FILE ?? "orders.json";

export const listOrders = () => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : []);

export function placeOrder(orderId, item) {
  const orders = listOrders();
  const placed = orders.find((order) => order.orderId === orderId);
  if (placed) return placed;
  const order = { receipt: randomUUID(), placedAt: new Date().toISOString(), orderId, item };
  writeFileSync(`${file}.${process.pid}`, JSON.stringify([...orders, order]));
  renameSync(`${file}.${process.pid}`, file);
  return order;
}
