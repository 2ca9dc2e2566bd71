import { statSync } from "node:fs";
import { resolve } from "node:path";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute(invocation: Invocation<{ name?: string }>): Promise<number> {
  const [path = ""] = invocation.args;
  const isFolder = statSync(resolve(invocation.context.workspace.root, path), { throwIfNoEntry: false })?.isDirectory();
  const read = isFolder
    ? (await import("../imports/bundle.js")).importBundle
    : (await import("../imports/vcr.js")).importVcr;
  invocation.print(await read(path, invocation));
  return EXIT.passed;
}
