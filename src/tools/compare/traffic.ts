import { resolve } from "node:path";
import { count, named, quote } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import { type Contract, readLock } from "../../engine/contract/contract.js";
import { driftBetween } from "../../engine/contract/drift.js";
import { alteredText, type Call, type Recording } from "../../engine/model/recording.js";
import { isFile } from "../../engine/project/files.js";
import type { Workspace } from "../../engine/project/workspace.js";
import { latencyOf, toolsSeen } from "../../engine/protocol/recorded-calls.js";
import { type Difference, type Pairing, timelineOf } from "../../engine/proxy/differences.js";
import { fileRecording, storedRecording } from "../../engine/proxy/record/recording.js";
import { recordedContract, runContract } from "../../engine/query/contracts.js";
import { driftLine, driftTotals } from "../views/drift.js";
import { callId, callTitle } from "../views/recording.js";
import { type Listing, rowsOf, type Views } from "../views/view.js";
import type { Comparison } from "./comparison.js";

const MOST_DIFFERENCES = 8;

/** One side of a comparison. Its contract is read only when that view is opened. */
interface Side {
  recording?: Recording;
  contract(): Contract;
}

function sideOf(name: string, workspace: Workspace): Side | undefined {
  if (workspace.existingStore?.runs.get(name)) return { contract: () => runContract(workspace, name) };
  const recording = /\.vcr$/i.test(name) ? fileRecording(workspace, name) : storedRecording(workspace, name);
  if (recording) return { recording, contract: () => recordedContract(recording) };
  return isFile(resolve(workspace.root, name)) ? { contract: () => readLock(workspace.root, name) } : undefined;
}

function contractListing(a: Side, b: Side): Listing {
  const drift = driftBetween(a.contract(), b.contract());
  const { data, text } = driftTotals(drift);
  return {
    head: () => ({ data, text: `Contract: ${text}` }),
    rows: rowsOf(drift, driftLine),
    empty: "The name, instructions and tools are the same.",
  };
}

/** That a call is slower breaks nothing, and is a matter of chance. */
const breaks = ({ worse, kind }: Difference): boolean => worse && kind !== "slower";

/** What worked with the first and may not with the second: in the calls of two recordings, and in the tools of any two. */
function breakingListing(a: Side, b: Side): Listing {
  const [left, right] = [a.recording, b.recording];
  const altered = [left, right].find((recording) => recording?.altered !== undefined);
  if (altered) throw new UserError(`${alteredText(altered)} Record the traffic again.`);
  const pairings = left && right ? timelineOf(left.calls, right.calls) : [];
  const hasTools = !(left && right) || [left, right].every(({ calls }) => toolsSeen(calls));
  const inCalls = pairings.flatMap(({ a: call, differences }) =>
    differences.filter(breaks).map(({ kind, detail }) => ({ kind, summary: `${call && callTitle(call)}: ${detail}` })),
  );
  const inTools = hasTools ? driftBetween(a.contract(), b.contract()).filter(({ breaking }) => breaking) : [];
  const items = [...inTools, ...inCalls];
  // Any two sessions have their lists in common.
  const own = pairings.filter(({ a: call }) => call && !call.method.endsWith("/list"));
  const paired = own.filter((pairing) => pairing.b).length;
  const unpaired = own.length - paired;
  const verdict = items.length > 0 ? "fail" : paired > 0 || (hasTools && unpaired === 0) ? "pass" : "inconclusive";
  const compared = [left && right && count(paired, "call"), hasTools && "the tools"].filter(Boolean).join(" and ");
  const rest = unpaired > 0 ? ` · ${unpaired} of the first's calls are not in the second` : "";
  return {
    head: () => ({
      data: { verdict, breaking: items.length, calls: paired },
      text: `${verdict.toUpperCase()}  ${count(items.length, "breaking change")} in ${compared}${rest}`,
    }),
    rows: rowsOf(items, ({ kind, summary }) => `${kind} · ${summary}`),
    empty: verdict === "pass" ? "Nothing breaks." : "They have no call in common. Record the same calls in both.",
  };
}

function timelineListing(a: Recording, b: Recording, onlyChanges: boolean): Listing {
  const all = timelineOf(a.calls, b.calls);
  const changed = all.filter(({ differences }) => differences.length > 0);
  const isWorse = ({ differences }: Pairing): boolean => differences.some(({ worse }) => worse);
  const data = { calls: all.length, changed: changed.length, worse: changed.filter(isWorse).length };
  const warnings = [a, b].filter(({ altered }) => altered !== undefined).map(alteredText);
  const pairings = onlyChanges ? changed.toSorted((x, y) => Number(isWorse(y)) - Number(isWorse(x))) : all;
  const brief = (recording: Recording, call: Call | undefined): object | undefined =>
    call && { id: callId(recording, call), outcome: call.outcome, ms: latencyOf(call) };
  const items = pairings.map((pairing) => {
    const call = (pairing.a ?? pairing.b) as Call;
    const cut = pairing.differences.length - MOST_DIFFERENCES;
    const more = cut > 0 ? [{ kind: "more", worse: false, detail: `and ${cut} more; inspect both calls` }] : [];
    const differences = [...pairing.differences.slice(0, MOST_DIFFERENCES), ...more];
    const status = isWorse(pairing) ? "worse" : differences.length > 0 ? "changed" : "same";
    return {
      status,
      call: callTitle(call),
      tool: call.tool && named(call.tool),
      a: brief(a, pairing.a),
      b: brief(b, pairing.b),
      differences,
    };
  });
  return {
    head: () => ({
      data: { ...data, warnings },
      text: [
        ...warnings,
        `${named(a.id)} → ${named(b.id)} · ${count(data.calls, "call")} · ${data.changed} differ · ${data.worse} for the worse`,
      ].join("\n"),
    }),
    rows: rowsOf(items, ({ status, call, differences }) =>
      [`${status.padEnd(7)}  ${call}`, ...differences.map(({ kind, detail }) => `  ${kind}: ${detail}`)].join("\n"),
    ),
    empty: onlyChanges ? "No call differs." : "Neither has a call.",
  };
}

/** Any two of recordings, runs and lock files have contracts to compare; two recordings have calls too. */
const traffic: Comparison = (first, second, { workspace }): Views | undefined => {
  if (second === undefined) {
    if (workspace.existingStore?.runs.get(first) || !sideOf(first, workspace)) return undefined;
    throw new UserError(`A second recording or lock file is needed, to compare ${quote(first, 80)} with. Name it too.`);
  }
  const a = sideOf(first, workspace);
  const b = a && sideOf(second, workspace);
  if (!a || !b) return undefined;
  const contract = (): Listing => contractListing(a, b);
  const [left, right] = [a.recording, b.recording];
  const breaking = (): Listing => breakingListing(a, b);
  if (!left || !right) return { contract, breaking };
  return {
    timeline: () => timelineListing(left, right, false),
    changes: () => timelineListing(left, right, true),
    contract,
    breaking,
  };
};

export const TRAFFIC_COMPARISONS: readonly Comparison[] = [traffic];
