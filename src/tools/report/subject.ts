import { UserError } from "../../engine/base/user-error.js";
import { storedRecording } from "../../engine/proxy/record/recording.js";
import type { Section } from "../../engine/report/report.js";
import { unknownId } from "../follow.js";
import { digestSchema } from "../gate.js";
import type { Context } from "../tool.js";
import { recordingSection } from "./recording.js";
import { wholeSection } from "./run.js";

/** What an id names: a run, the newest run of a digest, or a recording. */
export function sectionNamed(id: string, context: Context): Section {
  const { workspace } = context;
  const store = workspace.existingStore;
  const isDigest = digestSchema.safeParse(id).success;
  const run = isDigest ? store?.runs.ofDigest(id)[0] : store?.runs.get(id);
  if (store && run) return store.snapshot(() => wholeSection(store, run));
  if (isDigest)
    throw new UserError(`This store has no run of the digest ${id}. Run that plan, or import its shards' bundles.`);
  const recording = storedRecording(workspace, id);
  if (recording) return recordingSection(recording);
  const owner = (store?.findings.get(id) ?? store?.trials.get(id))?.run;
  throw owner ? new UserError(`${id} is only a part of a run. Report its run, ${owner}.`) : unknownId(id, context);
}
