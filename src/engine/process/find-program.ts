import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { firstLineOf } from "../base/file-start.js";

export function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** What a script names after `#!`. As for the kernel, a carriage return is part of that name. */
function interpreterOf(path: string): string | undefined {
  return /^#![ \t]*([^ \t]+)/.exec(firstLineOf(path))?.[1];
}

/** On POSIX: whether there is such a program, and the interpreter that it names. */
export function isStartable(command: string, cwd: string, searchPath: string = "/usr/bin:/bin"): boolean {
  const folders = command.includes("/") ? [""] : searchPath.split(delimiter);
  return folders
    .map((folder) => resolve(cwd, folder, command))
    .some((program) => isProgram(program) && isProgram(resolve(cwd, interpreterOf(program) ?? program)));
}

/** The first program of this name in `folders`. A relative folder is passed over: it would depend on where we are. */
export function findProgram(name: string, folders: readonly string[]): string | undefined {
  return folders
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, name))
    .find(isProgram);
}
