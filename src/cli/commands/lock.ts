import { resolve } from "node:path";
import { readText } from "../../engine/base/document.js";
import { count, named } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import { type Contract, readLock, writeLock } from "../../engine/contract/contract.js";
import { driftBetween } from "../../engine/contract/drift.js";
import { isFile } from "../../engine/proxy/record/recording.js";
import { driftLine } from "../../tools/views/drift.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";
import { contractOfServer, type ServerFlags } from "./live-server.js";

/** What the file holds now. Anything but a lock file or an empty one is somebody's work, and is not overwritten. */
function earlier({ workspace }: Invocation["context"], file: string): Contract | undefined {
  if (!isFile(workspace, file) || readText(resolve(workspace.root, file), file).trim() === "") return undefined;
  try {
    return readLock(workspace.root, file);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${file} was left as it is. Delete it first, or choose another file.\n${error.message}`);
  }
}

export async function execute(invocation: Invocation<ServerFlags>): Promise<number> {
  const [file = ""] = invocation.args;
  const before = earlier(invocation.context, file);
  const contract = await contractOfServer(invocation);
  if (!contract) return EXIT.inconclusive;
  writeLock(invocation.context.workspace.root, file, contract);
  // The first time all of it is new, and only what a reader of the file could miss is worth a line.
  const items = driftBetween(before ?? { name: contract.name, tools: [] }, contract).filter(
    ({ kind }) => before || kind === "hidden-characters",
  );
  const accepted = items.length > 0 ? ["", "This accepts:", ...items.map(driftLine)] : [];
  invocation.print({
    data: { file, name: contract.name, tools: contract.tools.length, items },
    text: [`Locked ${named(contract.name)} with ${count(contract.tools.length, "tool")} in ${file}.`, ...accepted].join(
      "\n",
    ),
  });
  return EXIT.passed;
}
