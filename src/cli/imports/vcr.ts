import { basename, resolve } from "node:path";
import { count, named } from "../../engine/base/quote.js";
import { RecordingBuffer } from "../../engine/proxy/record/recording-buffer.js";
import { Scrubber } from "../../engine/proxy/record/scrubber.js";
import { readVcr, secretsOfVcr } from "../../engine/proxy/vcr/read.js";
import { callText } from "../../tools/reply.js";
import type { Reply } from "../../tools/tool.js";
import type { Invocation } from "../invocation.js";

/** The file is checked whole before the store is opened, and saved in one transaction. */
export async function importVcr(path: string, { flags, context }: Invocation<{ name?: string }>): Promise<Reply> {
  const events = readVcr(resolve(context.workspace.root, path), path);
  const name = flags.name ?? basename(path, ".vcr");
  const ledger = new RecordingBuffer(name, "import", new Scrubber(secretsOfVcr(events)));
  for (const { at, event } of events) ledger.add(at, event);
  ledger.save(context.workspace.store, "finished");
  const { id, calls } = ledger;
  const next = callText(context, "inspect", { id });
  return {
    data: { id, recording: id, name, calls, next },
    text: `Imported ${count(calls, "tool call")} as ${id}, named ${named(name)}.\nNext: ${next}`,
  };
}
