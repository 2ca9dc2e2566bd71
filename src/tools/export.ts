import { count, visible } from "../engine/base/quote.js";
import { openRecording } from "../engine/proxy/record/recording.js";
import { exportVcr, type VcrDestination } from "../engine/proxy/vcr/export.js";
import type { Context, Reply } from "./tool.js";

export function exportRecording(
  { source, ...destination }: VcrDestination & { source: string },
  { workspace }: Context,
): Reply {
  const recording = openRecording(workspace, source);
  const file = exportVcr(recording, workspace.root, destination);
  const requests = recording.calls.length;
  return {
    data: { recording: recording.id, file, requests },
    text: visible(
      `Wrote ${count(requests, "request")} of ${recording.id} to ${file}. Secrets are redacted; all other data is in it.`,
    ),
  };
}
