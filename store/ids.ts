import { customAlphabet } from "nanoid";

const random = customAlphabet("23456789abcdefghijkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ", 8);

/** The prefix says what an id names: `r` a run, `t` a trial, `f` a finding, `rec` a recording. */
export function newId(prefix: string): string {
  return `${prefix}_${random()}`;
}
