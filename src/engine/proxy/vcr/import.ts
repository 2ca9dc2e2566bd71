import { resolve } from "node:path";
import type { Workspace } from "../../project/workspace.js";
import { Redactor } from "../../secrets/redactor.js";
import { RecordingBuffer } from "../record/recording-buffer.js";
import { readVcr, secretsOfVcr } from "./read.js";

/** The file is checked whole before the store is opened, and saved in one transaction. */
export function importVcr(workspace: Workspace, file: string, name: string): { id: string; calls: number } {
  const events = readVcr(resolve(workspace.root, file), file);
  const buffer = new RecordingBuffer(name, "import", new Redactor(secretsOfVcr(events)));
  for (const { at, event } of events) buffer.add(at, event);
  buffer.save(workspace.store, "finished");
  return { id: buffer.id, calls: buffer.calls };
}
