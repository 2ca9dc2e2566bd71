import { type JsonObject, stringifyJson } from "../engine/base/json.js";
import { visible } from "../engine/base/quote.js";
import { shellWord } from "../engine/process/shell.js";
import type { Context, Reply } from "./tool.js";

/** For the text and the structured content together, with room for the envelope. */
export const REPLY_BYTES = 7800;
export const PAGE_BYTES = 31_000;

export function sizeOf(reply: Reply<unknown>): number {
  return Buffer.byteLength(stringifyJson(reply));
}

/** The arguments that the CLI takes by position. */
const POSITIONAL = ["id", "finding", "file", "run", "a", "b"];

/** Whom a call is suggested to. Without a `workspace`, a command names no project or store. */
export type Audience = Pick<Context, "surface"> & Partial<Pick<Context, "workspace">>;

/** How to make a call on this surface: `inspect {"id": "r_1"}`, or `shakedown inspect r_1`. */
export function callText({ surface, workspace }: Audience, tool: string, input: JsonObject = {}): string {
  const given = Object.entries(input).filter(([, value]) => value !== undefined);
  if (surface === "mcp")
    return `${tool} {${given.map(([key, value]) => `"${key}": ${stringifyJson(value)}`).join(", ")}}`;
  const word = (value: unknown): string => visible(shellWord(String(value)));
  // A path that begins with a dash would be read as a flag.
  const positional = (value: unknown): string => word(String(value).replace(/^-/, "./-"));
  const flag = (key: string): string => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  const words = [
    "shakedown",
    tool,
    ...given.map(([key, value]) => (POSITIONAL.includes(key) ? positional(value) : `${flag(key)} ${word(value)}`)),
  ];
  return `${words.join(" ")}${workspace?.flags ?? ""}`;
}
