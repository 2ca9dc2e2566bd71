import type { RunRow } from "../../store/runs.js";
import { stringifyJson } from "../engine/base/json.js";
import { count, visible } from "../engine/base/quote.js";
import { UserError } from "../engine/base/user-error.js";
import { writeUnlessThere } from "../engine/base/write-file.js";
import { joinedRecording, openRecording } from "../engine/proxy/record/recording.js";
import { exportVcr, type VcrDestination } from "../engine/proxy/vcr/export.js";
import { harOf } from "../engine/query/har.js";
import type { Context, Reply } from "./tool.js";

const ALL_BUT_SECRETS = "Secrets are redacted; all other data is in it.";

export function exportTraffic(
  { source, ...destination }: VcrDestination & { source: string },
  context: Context,
): Reply {
  const { workspace } = context;
  const run = workspace.existingStore?.runs.get(source);
  if (run) return exportHar(run, destination, context);
  const recording = openRecording(workspace, source);
  const file = exportVcr(recording, workspace.root, destination);
  const requests = recording.calls.length;
  return {
    data: { recording: recording.id, file, requests },
    text: visible(`Wrote ${count(requests, "request")} of ${recording.id} to ${file}. ${ALL_BUT_SECRETS}`),
  };
}

/** For the library: writes the connections of one session to one file, over any that is there. */
export function saveSession({ ids, file }: { ids: readonly string[]; file: string }, { workspace }: Context): void {
  const [first, ...later] = ids
    .map((id) => openRecording(workspace, id))
    .filter(({ calls }) => calls.some(({ reply }) => reply));
  if (!first)
    throw new UserError(
      `No request was answered, so ${file} was not written. Connect the client to the server's url or stdio, and see that the server starts.`,
    );
  exportVcr(joinedRecording(first, later), workspace.root, { file, force: true });
}

function exportHar(run: RunRow, { file = `${run.id}.har`, force }: VcrDestination, { workspace }: Context): Reply {
  const { har, requests } = harOf(workspace.store, run);
  writeUnlessThere(workspace.root, file, `${stringifyJson(har, null, 2)}\n`, force);
  const next = `In the plan's upstream, put "har": ${JSON.stringify(file)} in place of forward.`;
  return {
    data: { run: run.id, file, requests },
    text: visible(`Wrote ${count(requests, "request")} of ${run.id} to ${file}. ${ALL_BUT_SECRETS} ${next}`),
  };
}
