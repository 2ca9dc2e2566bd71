import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";

/** The first bytes of a file as text, or none where it cannot be read. */
export function beginningOf(path: string, bytes: number): string {
  try {
    const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    try {
      const start = Buffer.alloc(Math.min(bytes, fstatSync(file).size));
      return start.toString("utf8", 0, readSync(file, start));
    } finally {
      closeSync(file);
    }
  } catch {
    return "";
  }
}

/** As far as the kernel reads a script's `#!` line. */
export const firstLineOf = (path: string): string => beginningOf(path, 256).split("\n")[0] ?? "";
