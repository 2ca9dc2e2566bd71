import { z } from "zod/v3";
import type { Store } from "../../../../store/store.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import type { RunOptions } from "../../run/planned.js";

/** As many jobs as a GitHub Actions matrix may have. */
const MOST_SHARDS = 256;

export type Shard = NonNullable<RunOptions["shard"]>;

const number = z.number().int().min(1).max(MOST_SHARDS);

/** What a shard's run keeps, so that any one shard can say what the others owe. It may come from a bundle. */
const shardRecordSchema = z.object({
  index: number,
  of: number,
  /** The whole plan's trials after the controls, each with its shard. */
  layout: z.array(
    z.object({ scenario: z.string().optional(), fault: z.string(), variant: z.string().optional(), shard: number }),
  ),
  /** A hash of the git revision and of the scripts that the target starts. */
  code: z.string(),
  /** The accepted findings that this shard no longer saw. */
  gone: z.array(z.string()),
});

export type ShardRecord = z.infer<typeof shardRecordSchema>;

export function shardOf(store: Store, run: string): ShardRecord | undefined {
  return shardRecordSchema.safeParse(store.runs.attachment(run, "shard")).data;
}

export function parseShard(text: string): Shard {
  const [index = 0, of = 0] = /^(\d+)\/(\d+)$/.exec(text)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= of && of <= MOST_SHARDS) return { index, of };
  throw new UserError(
    `--shard ${quote(text, 40)} is not I/N with I from 1 to N and N at most ${MOST_SHARDS}. For the first of three, give --shard 1/3.`,
  );
}
