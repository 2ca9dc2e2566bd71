// The demo's bug: placeOrder never looks for the orderId, so a retry places the order again.
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";

const file = process.env.ORDERS_FILE ?? "orders.json";

export const listOrders = () => (existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : []);

export function placeOrder(orderId, item) {
  const orders = listOrders();
  const order = { receipt: randomUUID(), placedAt: new Date().toISOString(), orderId, item };
  writeFileSync(`${file}.${process.pid}`, JSON.stringify([...orders, order]));
  renameSync(`${file}.${process.pid}`, file);
  return order;
}
