// Where the proxy saw a call that a hook told of too. It has the true names, the frames and the server's log.
import { canonical, objectOf, sha256 } from "../base/json.js";
import type { AgentCall, Conversation } from "../model/conversation.js";
import { isSpeltAs } from "../model/mcp.js";
import type { Call, Recording } from "../model/recording.js";
import type { Workspace } from "../project/workspace.js";
import { metaOf, paramsOf } from "../protocol/messages.js";
import { storedRecording } from "../proxy/record/recording.js";

/** The fields of `_meta` in which hosts send their own id for a call. */
const HOST_IDS = ["claudecode/toolUseId", "callId"];
/** A hook runs a little before or after the call that it tells of. */
const NEAR_MS = 5000;

export interface Proxied {
  recording: Recording;
  call: Call;
}

interface Seen extends Proxied {
  time: number;
  hostId?: string;
  inputHash: string;
}

const endOf = ({ at, ms = 0 }: AgentCall): number => at + ms;

function seenBetween(workspace: Workspace, from: number, to: number): Seen[] {
  return (workspace.existingStore?.recordings.proxiedBetween(from, to) ?? []).flatMap(({ id, startedAt }) => {
    const recording = storedRecording(workspace, id);
    if (!recording || recording.altered !== undefined) return [];
    return recording.calls.flatMap((call): Seen[] => {
      const time = startedAt + call.request.at;
      if (call.tool === undefined || time < from || time > to) return [];
      const { message } = call.request;
      const hostId = HOST_IDS.map((field) => metaOf(message)[field]).find((one) => typeof one === "string");
      const inputHash = sha256(canonical(objectOf(paramsOf(message).arguments))).slice(0, 16);
      return [{ recording, call, time, hostId, inputHash }];
    });
  });
}

/** By the host's id where that went over the wire; else by tool, arguments and time. Each is joined once at most. */
export function proxiedCalls(workspace: Workspace, { calls, startedAt }: Conversation): Map<AgentCall, Proxied> {
  const wanted = calls.filter(({ type }) => type === "mcp");
  const joined = new Map<AgentCall, Proxied>();
  if (wanted.length === 0) return joined;
  const [first, last] = [
    Math.min(0, wanted[0]?.at ?? 0),
    wanted.reduce((most, call) => Math.max(most, endOf(call)), 0),
  ];
  // A person may take any time over a permission, between the hook and the call.
  const isOpen = wanted.some(({ ms }) => ms === undefined);
  const seen = seenBetween(workspace, startedAt + first - NEAR_MS, isOpen ? Date.now() : startedAt + last + NEAR_MS);
  const byKey = new Map<string, Seen[]>();
  for (const one of seen)
    for (const key of [one.hostId, one.inputHash]) if (key && !byKey.get(key)?.push(one)) byKey.set(key, [one]);
  const taken = new Set<Seen>();
  for (const call of wanted) {
    const [began, ended] = [startedAt + call.at, startedAt + endOf(call)];
    const fits = (one: Seen): boolean => !taken.has(one) && isSpeltAs(one.call.tool ?? "", call.tool);
    const distance = ({ time }: Seen): number => Math.max(began - time, time - ended, 0);
    const withId = (byKey.get(call.hostId ?? "") ?? []).filter(fits);
    const alike = (byKey.get(call.inputHash) ?? []).filter(
      (one) => fits(one) && !(one.hostId && call.hostId) && call.outcome !== "not-run" && distance(one) <= NEAR_MS,
    );
    const [found] = (withId.length > 0 ? withId : alike).sort((a, b) => distance(a) - distance(b));
    if (!found) continue;
    taken.add(found);
    joined.set(call, found);
  }
  return joined;
}
