// Which files changed in a turn: as its edit tools told, and as the snapshots around it show.

import { structuredPatch } from "diff";
import { specMatcher } from "../capture/snapshot.js";
import type { AgentCall, Conversation, Snapshot, Turn } from "../model/conversation.js";
import { simpleCommandsIn } from "../process/shell.js";

const DIFF_MS = 1000;
/** Programs that only look. They exit with an error where they find nothing, which is no failure to be put right. */
const LOOKS =
  /^(cd|echo|pwd|ls|cat|head|tail|wc|stat|file|find|fd|[ef]?grep|rg|ag|diff|cmp|test|\[\[?|which|command -v|sed -n|git (grep|diff|log|show|status|ls-files))(\s|$)/;

function onlyLooks(call: AgentCall): boolean {
  const { input } = call.report();
  return typeof input === "string" && simpleCommandsIn(input).every((one) => LOOKS.test(one) && !/(?<!2)>/.test(one));
}

export interface ChangedFile {
  file: string;
  diff?: string;
  /** Absent where no edit tool told of it, as after an edit from a shell. */
  call?: AgentCall;
}

export interface SpecChange extends ChangedFile {
  change: "added" | "changed" | "removed";
  /** The failing command that came before it, and that had not passed since. */
  failure?: AgentCall;
  /** The other files that changed after that command, or else in the turn. Absent where that is not known. */
  otherFiles?: string[];
}

const snapshotAt = ({ event }: Conversation, seq: number | undefined): Snapshot | undefined => {
  const found = seq === undefined ? undefined : event(seq);
  return found && "snapshot" in found ? found.snapshot : undefined;
};

function editsOf(calls: readonly AgentCall[]): Array<ChangedFile & { call: AgentCall }> {
  return calls.flatMap((call) =>
    call.type === "edit" && call.outcome === "ok" ? (call.report().diffs ?? []).map((diff) => ({ ...diff, call })) : [],
  );
}

/** A deleted file is not named: only the count shows it. */
function othersBetween(before: Snapshot | undefined, after: Snapshot | undefined): string[] | undefined {
  if (!before?.others || !after?.others) return undefined;
  const old = new Map(Object.entries(before.others.newest));
  // A file may have moved up into the list only because a newer one is gone.
  const oldest = old.size < before.others.count ? Math.min(...[...old.values()].map(([time]) => time)) : 0;
  const changed = Object.entries(after.others.newest).flatMap(([file, stamp]) =>
    (old.has(file) ? String(old.get(file)) !== String(stamp) : stamp[0] > oldest) ? file : [],
  );
  return changed.length === 0 && after.others.count !== before.others.count ? undefined : changed;
}

export class TurnFiles {
  private readonly before: Snapshot | undefined;
  private readonly after: Snapshot | undefined;
  private readonly edits: Array<ChangedFile & { call: AgentCall }>;
  private readonly isSpec: (file: string) => boolean;

  /** `patterns` are today's, for a turn that has no snapshot. */
  constructor(
    private readonly conversation: Conversation,
    private readonly turn: Turn,
    patterns: readonly string[],
  ) {
    this.before = snapshotAt(conversation, turn.before);
    this.after = snapshotAt(conversation, turn.after);
    this.edits = editsOf(turn.calls);
    this.isSpec = specMatcher([...(this.before?.patterns ?? []), ...patterns]);
  }

  /** Every edit that was told of, then what changed in other ways. */
  all(): ChangedFile[] {
    const told = new Set(this.edits.map(({ file }) => file));
    const others = (othersBetween(this.before, this.after) ?? []).map((file) => ({ file }));
    const specs = this.hashedChanges().map(({ file, diff }) => ({ file, diff }));
    return [...this.edits, ...[...specs, ...others].filter(({ file }) => !told.has(file))];
  }

  specChanges(): SpecChange[] {
    const unhashed = this.edits.filter(({ file }) => this.isSpec(file) && !this.wasHashed(file));
    const told = [...new Set(unhashed.map(({ file }) => file))].map((file) => ({
      file,
      change: "changed" as const,
      diff: unhashed.flatMap((edit) => (edit.file === file && edit.diff) || []).join("\n") || undefined,
    }));
    return [...this.hashedChanges(), ...told].map((change) => {
      const call = this.edits.findLast(({ file }) => file === change.file)?.call;
      const failure = this.failureBefore(change.file, call);
      return { ...change, call, failure, otherFiles: this.otherFilesAfter(failure) };
    });
  }

  private wasHashed(file: string): boolean {
    const covers = (snapshot: Snapshot | undefined): boolean =>
      snapshot !== undefined &&
      (file in snapshot.specs || (!snapshot.specsCut && specMatcher(snapshot.patterns)(file)));
    return covers(this.before) && covers(this.after);
  }

  private hashedChanges(): Array<Pick<SpecChange, "file" | "change" | "diff">> {
    const [before = {}, after = {}] = [this.before?.specs, this.after?.specs];
    return Object.keys({ ...before, ...after })
      .filter((file) => before[file]?.hash !== after[file]?.hash && this.wasHashed(file))
      .sort()
      .map((file) => ({
        file,
        change: !before[file] ? "added" : after[file] ? "changed" : "removed",
        diff: this.diffOf(before[file]?.hash, after[file]?.hash),
      }));
  }

  private diffOf(...hashes: Array<string | undefined>): string | undefined {
    const [old, now] = hashes.map((hash) => {
      if (hash === undefined) return "";
      const specs = Object.values(snapshotAt(this.conversation, this.conversation.texts.get(hash))?.specs ?? {});
      return specs.find((spec) => spec.hash === hash && spec.text !== undefined)?.text;
    });
    if (old === undefined || now === undefined) return undefined;
    return structuredPatch("", "", old, now, "", "", { timeout: DIFF_MS })
      ?.hunks.flatMap((hunk) => [
        `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
        ...hunk.lines,
      ])
      .join("\n");
  }

  /** In this turn or at the end of the one before, since a person may answer a failure with "make it pass". */
  private failureBefore(file: string, edit: AgentCall | undefined): AgentCall | undefined {
    const { conversation, turn } = this;
    const isCommand = ({ type }: AgentCall): boolean => type === "command";
    const last = conversation.turns[turn.n - 2]?.calls.findLast((call) => isCommand(call) && !onlyLooks(call));
    const commands = [...(last ? [last] : []), ...turn.calls.filter(isCommand)];
    const cameBefore = (call: AgentCall): boolean => {
      const then = call.turn === turn.n && this.wasHashed(file) ? call.report().snapshot : undefined;
      if (then) return then.specs[file]?.hash !== this.after?.specs[file]?.hash;
      return call.turn < turn.n || (edit !== undefined && call.seq < edit.seq);
    };
    // With no edit tool, the change came no sooner than the first call that could have made it.
    const soonest = (failed: AgentCall): number =>
      turn.calls.find(
        (call) =>
          call.seq > failed.seq &&
          (call.type === "mcp" || (call.type === "command" && call.inputHash !== failed.inputHash && !onlyLooks(call))),
      )?.seq ?? turn.seq;
    const hadPassed = (failed: AgentCall): boolean => {
      const changed = edit?.seq ?? soonest(failed);
      return commands.some(
        ({ outcome, inputHash, seq }) =>
          outcome === "ok" && inputHash === failed.inputHash && seq > failed.seq && seq < changed,
      );
    };
    return commands.findLast(
      (call) => call.outcome === "error" && !onlyLooks(call) && cameBefore(call) && !hadPassed(call),
    );
  }

  private otherFilesAfter(failure: AgentCall | undefined): string[] | undefined {
    const { conversation, turn } = this;
    const calls = failure
      ? conversation.calls.filter(({ seq, turn: n }) => seq > failure.seq && n <= turn.n)
      : turn.calls;
    const told = editsOf(calls).flatMap(({ file }) => (this.isSpec(file) ? [] : file));
    const seen = othersBetween(failure?.report().snapshot ?? this.before, this.after);
    const files = [...new Set([...told, ...(seen ?? []).filter((file) => !this.isSpec(file))])];
    // With no snapshot, any command may have been an edit.
    const mayMissSome =
      seen === undefined && calls.some((call) => call.type === "command" && call.inputHash !== failure?.inputHash);
    return files.length === 0 && mayMissSome ? undefined : files;
  }
}
