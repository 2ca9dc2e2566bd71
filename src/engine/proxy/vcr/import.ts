import { resolve } from "node:path";
import type { Tags } from "../../../../store/recordings.js";
import type { TrafficEvent } from "../../model/recording.js";
import type { Workspace } from "../../project/workspace.js";
import { Redactor } from "../../secrets/redactor.js";
import { RecordingBuffer } from "../record/recording-buffer.js";
import { readVcr, secretsOfVcr } from "./read.js";

/** The file is checked whole before the store is opened, and saved in one transaction. */
export function importVcr(
  workspace: Workspace,
  file: string,
  name: string,
  tags?: Tags,
): { id: string; calls: number } {
  const events = readVcr(resolve(workspace.root, file), file);
  const buffer = new RecordingBuffer(name, "import", new Redactor(secretsOfVcr(events)));
  const tagged = (event: TrafficEvent): TrafficEvent =>
    event.kind === "start" && tags ? { ...event, tags: { ...event.tags, ...tags } } : event;
  for (const { at, event } of events) buffer.add(at, tagged(event));
  buffer.save(workspace.store, "finished");
  return { id: buffer.id, calls: buffer.calls };
}
