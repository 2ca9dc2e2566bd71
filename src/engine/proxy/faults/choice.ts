import { z } from "zod/v3";
import { choices } from "../../base/choices.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { validate } from "../../base/validate.js";
import type { ClientFault, Settings } from "./fault.js";
import { CLIENT_FAULTS } from "./list.js";

/** One `--fault`, read. */
export interface Choice {
  typed: string;
  fault: ClientFault;
  settings: Settings;
}

const number = z.coerce.number();
const settingsSchema = z
  .object({
    tool: z.string(),
    method: z.string(),
    nth: number.int().min(1),
    rate: number.min(0).max(1),
    ms: number.int().min(0).max(3_600_000),
    bytes: number
      .int()
      .min(1)
      .max(128 * 1024 * 1024),
    code: number.int(),
    message: z.string(),
  })
  .partial();

/** Reads `NAME` or `NAME:key=value,key=value`. */
export function readChoice(typed: string): Choice {
  const [, name = "", rest] = /^([^:,]*)(?:[:,](.*))?$/s.exec(typed) ?? [];
  const fault = CLIENT_FAULTS.find((one) => one.name === name);
  if (!fault)
    throw new UserError(
      `There is no client fault ${quote(name, 60)}. ${choices(
        name,
        CLIENT_FAULTS.map((one) => one.name),
      )}`,
    );
  const what = `--fault ${quote(typed, 80)}`;
  const valid = [...fault.takes, "nth", "rate"];
  const pairs = (rest?.split(/,(?=\w+=)/) ?? []).map((pair) => {
    const [, key, value] = /^(\w+)=(.+)$/s.exec(pair) ?? [];
    if (key === undefined)
      throw new UserError(
        `${what}: write each setting as key=value, such as ${name}:nth=2, and each fault with its own --fault.`,
      );
    if (!valid.includes(key))
      throw new UserError(`${what}: ${name} has no setting ${quote(key, 40)}. ${choices(key, valid)}`);
    return [key, value];
  });
  const settings = validate(settingsSchema, Object.fromEntries(pairs), what);
  if (settings.nth !== undefined && settings.rate !== undefined)
    throw new UserError(`${what}: give nth or rate, not both.`);
  if (settings.tool !== undefined && (settings.method ?? "tools/call") !== "tools/call")
    throw new UserError(`${what}: give tool or method, not both.`);
  return { typed, fault, settings };
}
