import { basename, resolve } from "node:path";
import { StreamReader } from "../../../../store/stream-reader.js";
import { choices } from "../../base/choices.js";
import { type JsonObject, objectOf } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { trafficOf } from "../../capture/as-traffic.js";
import { conversationOf } from "../../capture/conversation.js";
import { CONVERSATION_MODE, storeWithCaptures } from "../../capture/take-in.js";
import {
  alteredText,
  type Frame,
  RECORDING_VERSION,
  type Recording,
  type Stamped,
  type TrafficEvent,
} from "../../model/recording.js";
import { refuseNewer } from "../../plan/plan.js";
import { isFile } from "../../project/files.js";
import type { Workspace } from "../../project/workspace.js";
import { pairCalls } from "../../protocol/recorded-calls.js";
import { Redactor } from "../../secrets/redactor.js";
import { readVcr, secretsOfVcr } from "../vcr/read.js";
import { redactEvent } from "./redact-event.js";

class StoredFrame implements Frame {
  constructor(
    private readonly reader: StreamReader,
    readonly seq: number,
    readonly at: number,
  ) {}

  get message(): JsonObject {
    return objectOf(this.reader.get(this.seq).message);
  }
}

function assemble(
  facts: Pick<Recording, "id" | "name" | "status" | "altered" | "events" | "ms">,
  frameOf?: (frame: Frame) => Frame,
): Recording {
  const [first] = facts.events();
  const header = first?.kind === "start" ? first : {};
  if (facts.altered === undefined) refuseNewer({ ...header }, RECORDING_VERSION, facts.id);
  const exchanges = pairCalls(facts.events(["sent", "received", "fired"]), frameOf);
  return { ...facts, header, exchanges, calls: exchanges.filter(({ from }) => from === "client") };
}

type Unnumbered = TrafficEvent & { at: number };

function inMemory(id: string, name: string, given: readonly Unnumbered[]): Recording {
  const all = given.map((event, index): Stamped => ({ ...event, seq: index + 1 }));
  const events: Recording["events"] = (kinds, after = 0) =>
    all.slice(after).filter(({ kind }) => kinds?.includes(kind) ?? true);
  return assemble({ id, name, status: "finished", events, ms: all.at(-1)?.at ?? 0 });
}

/** The stored recording with this id, or the newest with this name or tag. Of a conversation, its MCP calls. */
export function storedRecording(workspace: Workspace, idOrName: string): Recording | undefined {
  const store = storeWithCaptures(workspace);
  return store?.snapshot(() => {
    const row = store.recordings.find(idOrName);
    if (!row) return undefined;
    if (row.mode === CONVERSATION_MODE) return trafficOf(conversationOf(store, row));
    const { id, name, status, chain } = row;
    const reader = new StreamReader(store.events, id);
    const events: Recording["events"] = (kinds, after) => reader.each(kinds, after) as Iterable<Stamped>;
    return assemble(
      { id, name, status, events, ms: reader.last.at, altered: store.events.firstAltered(id, chain) },
      ({ seq, at }) => new StoredFrame(reader, seq, at),
    );
  });
}

/** A .vcr file as a recording, redacted as it would be in the store. It is one JSON value, and is read whole. */
export function fileRecording({ root }: Workspace, file: string): Recording {
  const read = readVcr(resolve(root, file), file);
  const redactor = new Redactor(secretsOfVcr(read));
  return inMemory(
    file,
    basename(file, ".vcr"),
    read.map(({ at, event }) => ({ ...redactEvent(event, redactor), at })),
  );
}

/** The connections of one client as one recording, to be saved and shared: it does not say where it was made. */
export function joinedRecording(first: Recording, later: readonly Recording[]): Recording {
  const began = ({ header }: Recording): number => Date.parse(header.time ?? "") || 0;
  const events = [first, ...later].flatMap((recording) =>
    [...recording.events()].flatMap((event): Unnumbered[] => {
      if (event.kind !== "start") return [{ ...event, at: event.at + began(recording) - began(first) }];
      return recording === first
        ? [{ ...event, inherited: undefined, target: { ...event.target, cwd: undefined } }]
        : [];
    }),
  );
  return inMemory(first.id, first.name, events);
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
