import { basename, resolve } from "node:path";
import { choices } from "../../base/choices.js";
import { objectOf, parseJson } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { alteredText, RECORDING_VERSION, type Recording, type Stamped } from "../../model/recording.js";
import { refuseNewer } from "../../plan/plan.js";
import { isFile } from "../../project/files.js";
import type { Workspace } from "../../project/workspace.js";
import { pairCalls } from "../../protocol/recorded-calls.js";
import { Redactor } from "../../secrets/redactor.js";
import { readVcr, secretsOfVcr } from "../vcr/read.js";
import { redactEvent } from "./redact-event.js";

function assemble(facts: Pick<Recording, "id" | "name" | "status" | "altered">, events: Stamped[]): Recording {
  const header = events[0]?.kind === "start" ? events[0] : {};
  if (facts.altered === undefined) refuseNewer({ ...header }, RECORDING_VERSION, facts.id);
  const exchanges = pairCalls(events);
  return { ...facts, header, events, exchanges, calls: exchanges.filter(({ from }) => from === "client") };
}

/** The stored recording with this id, or the newest with this name. */
export function storedRecording(workspace: Workspace, idOrName: string): Recording | undefined {
  const store = workspace.existingStore;
  return store?.snapshot(() => {
    const row = store.recordings.find(idOrName);
    if (!row) return undefined;
    const { id, name, status, chain } = row;
    const events = Array.from(
      store.events.each(id),
      ({ seq, at, kind, body }) => ({ ...objectOf(parseJson(body)), seq, at, kind }) as Stamped,
    );
    return assemble({ id, name, status, altered: store.events.firstAltered(id, chain) }, events);
  });
}

/** A .vcr file as a recording, redacted as it would be in the store. */
export function fileRecording({ root }: Workspace, file: string): Recording {
  const read = readVcr(resolve(root, file), file);
  const redactor = new Redactor(secretsOfVcr(read));
  const events = read.map(({ at, event }, index) => ({ ...redactEvent(event, redactor), seq: index + 1, at }));
  return assemble({ id: file, name: basename(file, ".vcr"), status: "finished" }, events);
}

/** The recording that an id, a name or a .vcr file stands for. One that was altered is refused. */
export function openRecording(workspace: Workspace, source: string): Recording {
  if (/\.vcr$/i.test(source)) return fileRecording(workspace, source);
  const recording =
    storedRecording(workspace, source) ??
    (isFile(resolve(workspace.root, source)) ? fileRecording(workspace, source) : undefined);
  if (!recording) {
    const known = workspace.existingStore?.recordings.page(undefined, 10).flatMap(({ id, name }) => [id, name]) ?? [];
    const next = known.length > 0 ? choices(source, [...new Set(known)]) : "Make one with: shakedown proxy -- COMMAND";
    throw new UserError(
      `There is no recording ${quote(source, 80)} in ${workspace.storePath}, and no such file. ${next}`,
    );
  }
  if (recording.altered === undefined) return recording;
  throw new UserError(`${alteredText(recording)} It can be inspected but not used. Record the traffic again.`);
}
