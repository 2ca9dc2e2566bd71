import type { RunRow } from "../../../../store/runs.js";
import type { Store } from "../../../../store/store.js";
import { canonical } from "../../base/json.js";
import { type ShardRecord, shardOf } from "./shard.js";

export interface Member {
  run: RunRow;
  record: ShardRecord;
}

/** The shards of one run that a store has. */
export interface Group extends Pick<ShardRecord, "of" | "layout"> {
  /** In the order of their numbers. */
  members: Member[];
  missing: number[];
  /** Runs of the same plan that were not counted, each with why. */
  passedOver: string[];
}

function mismatch(record: ShardRecord, wanted: ShardRecord): string | undefined {
  if (record.code !== wanted.code) return "it ran other code";
  return canonical(record.layout) === canonical(wanted.layout) ? undefined : "another version of Shakedown split it";
}

/** A shard's run with, for each other number, the newest run of the same plan, split and code. */
export function groupOf(store: Store, run: RunRow): Group | undefined {
  const own = shardOf(store, run.id);
  if (!own) return undefined;
  const members = new Map<number, Member>([[own.index, { run, record: own }]]);
  const unlike = new Map<number, string>();
  for (const other of store.runs.ofDigest(run.digest)) {
    const record = shardOf(store, other.id);
    if (record?.of !== own.of || members.has(record.index)) continue;
    const why = mismatch(record, own);
    if (!why) members.set(record.index, { run: other, record });
    else if (!unlike.has(record.index))
      unlike.set(record.index, `${other.id} does not count as shard ${record.index}: ${why}.`);
  }
  const numbers = Array.from({ length: own.of }, (_, index) => index + 1);
  const missing = numbers.filter((index) => !members.has(index));
  return {
    of: own.of,
    layout: own.layout,
    members: numbers.flatMap((index) => members.get(index) ?? []),
    missing,
    passedOver: missing.flatMap((index) => unlike.get(index) ?? []),
  };
}

export function missingText({ missing, of }: Group): string | undefined {
  if (missing.length === 0) return undefined;
  return missing.length === 1
    ? `Shard ${missing[0]} of ${of} is missing.`
    : `Shards ${missing.join(", ")} of ${of} are missing.`;
}
