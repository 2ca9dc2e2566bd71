// A lock file against what a stored run or recording saw. No server is started for it.
import { z } from "zod/v3";
import { objectOf } from "../../engine/base/json.js";
import { quote } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import { CONVERSATION_MODE } from "../../engine/capture/take-in.js";
import { type Contract, contractOf, readLock } from "../../engine/contract/contract.js";
import { driftBetween } from "../../engine/contract/drift.js";
import { insideProject } from "../../engine/project/files.js";
import type { Workspace } from "../../engine/project/workspace.js";
import { storedRecording } from "../../engine/proxy/record/recording.js";
import { recordedContract, runContract } from "../../engine/query/contracts.js";
import { type Status, statusOf } from "../../engine/query/status.js";
import { unknownId } from "../../tools/follow.js";
import type { Context } from "../../tools/tool.js";
import { after, PAGE, route, sliceOf, storedId } from "../route.js";

/** A wrapped entry may name a lock file elsewhere. */
function locksIn(workspace: Workspace): Status["locked"] {
  return statusOf(workspace).locked.filter(({ file }) => {
    try {
      return insideProject(workspace, file);
    } catch {
      return false;
    }
  });
}

function lockNamed(file: string, workspace: Workspace): Status["locked"][number] {
  const locked = locksIn(workspace).find((one) => one.file === file);
  if (locked) return locked;
  throw new UserError(`${quote(file)} is no lock file in this project.`);
}

export const locks = route({ after }, ({ after: from }, { workspace }) => sliceOf(locksIn(workspace), from));

/** The latest runs and recordings, the newest first. `isOfServer`: it is of the server that was locked. */
function candidatesFor({ server, enforcedFor }: Status["locked"][number], { existingStore: store }: Workspace) {
  if (!store) return [];
  const latest = [...store.runs.search({ text: server }, undefined, PAGE), ...store.runs.page(undefined, PAGE)];
  const runs = [...new Map(latest.map((run) => [run.id, run])).values()].flatMap(({ id, title, startedAt }) => {
    const seen = objectOf(store.runs.attachment(id, "contract"));
    return seen.tools ? { id, title, startedAt, isOfServer: contractOf(seen).name === server } : [];
  });
  const recordings = store.recordings
    .page(undefined, PAGE)
    .filter(({ mode }) => mode !== CONVERSATION_MODE)
    .map(({ id, name, startedAt }) => ({
      id,
      title: name,
      startedAt,
      isOfServer: [server, ...enforcedFor].includes(name),
    }));
  return [...runs, ...recordings].sort((a, b) => b.startedAt - a.startedAt);
}

function contractSeenBy(id: string, context: Context): Contract {
  const { workspace } = context;
  if (workspace.existingStore?.runs.get(id)) return runContract(workspace, id);
  const recording = storedRecording(workspace, id);
  if (!recording) throw unknownId(id, context);
  return recordedContract(recording);
}

export const lock = route({ file: z.string().min(1).max(1000) }, ({ file }, { workspace }) => {
  const locked = lockNamed(file, workspace);
  return { ...locked, candidates: candidatesFor(locked, workspace) };
});

export const drift = route({ file: z.string().min(1).max(1000), against: storedId }, ({ file, against }, context) => {
  const { workspace } = context;
  return driftBetween(readLock(workspace.root, lockNamed(file, workspace).file), contractSeenBy(against, context));
});
