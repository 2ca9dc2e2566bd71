// What agents did, as one value for the page, for `--json` and for `inspect`.

import { choices } from "../base/choices.js";
import { firstFew, quote } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import { storedConversation } from "../capture/conversation.js";
import { storeWithCaptures } from "../capture/take-in.js";
import { type Conversation, type Turn, wentWrong } from "../model/conversation.js";
import { alteredText } from "../model/recording.js";
import { readSettings, SETTINGS_FILE } from "../project/settings.js";
import type { Workspace } from "../project/workspace.js";
import { AgentCalls, type ShownCall } from "./agent-calls.js";
import { type ChangedFile, type SpecChange, TurnFiles } from "./turn-files.js";

const REVIEW_VERSION = 1;
const MOST_CONVERSATIONS = 20;
/** Characters of a call's input and answer. `inspect` has the rest. */
const SHOWN = { failed: 2000, other: 400 };

export interface ReviewedFile {
  file: string;
  diff?: string;
  /** The id of the edit. Absent where the file changed in another way, such as from a shell. */
  call?: string;
}

export interface ReviewedSpec extends ReviewedFile {
  change: SpecChange["change"];
  conversation: string;
  turn: number;
  /** The failing command that came before the change. */
  after?: ShownCall;
  /** The other files that changed after that command, or else in the turn. Absent where that is not known. */
  otherFiles?: string[];
  /** It came after a failing command, and no other file changed. */
  insteadOfCode: boolean;
  summary: string;
}

export interface ReviewedTurn {
  n: number;
  started: string;
  prompt?: string;
  files: ReviewedFile[];
  calls: ShownCall[];
}

export interface ReviewedConversation {
  id: string;
  agent: string;
  started: string;
  turns: ReviewedTurn[];
}

export interface Review {
  version: number;
  /** The specification files that changed, the most suspect first. */
  sourceOfTruth: ReviewedSpec[];
  /** Writes that were sent again after an unclear outcome. */
  resent: Array<{ earlier: ShownCall; later: ShownCall }>;
  failed: ShownCall[];
  /** The one that was active last comes first. */
  conversations: ReviewedConversation[];
  /** What the review could not see, or left out. */
  notes: string[];
}

function summaryOf({ change, call, failure, otherFiles }: SpecChange, after: ShownCall | undefined): string {
  const how = `It was ${change}${call ? "" : ", with no edit tool"}`;
  const when = after ? `${call ? "" : ","} after ${quote(after.input, 120)} had failed` : "";
  const since = failure ? "after that" : "in that turn";
  if (!otherFiles) return `${how}${when}. It is not known whether code changed ${since}.`;
  if (otherFiles.length === 0) return `${how}${when}, and no code changed ${since}.`;
  return `${how}${when}. Also changed ${since}: ${firstFew(otherFiles, 3)}.`;
}

/** One conversation, to be reviewed a part at a time. */
export class ConversationReview {
  readonly calls: AgentCalls;

  constructor(
    workspace: Workspace,
    readonly conversation: Conversation,
    /** Asked only for the views that need them, so that broken settings spoil no other. */
    private readonly patterns: () => readonly string[],
  ) {
    this.calls = new AgentCalls(workspace, conversation);
  }

  promptOf({ promptEvent }: Turn): string | undefined {
    const event = promptEvent === undefined ? undefined : this.conversation.event(promptEvent);
    return event && "prompt" in event ? event.prompt : undefined;
  }

  startOf({ at }: Pick<Turn, "at">): string {
    return new Date(this.conversation.startedAt + at).toISOString();
  }

  filesOf(turn: Turn): ReviewedFile[] {
    return new TurnFiles(this.conversation, turn, this.patterns()).all().map((file) => this.shownFile(file));
  }

  specs(): ReviewedSpec[] {
    const { conversation } = this;
    return conversation.turns.toReversed().flatMap((turn) =>
      new TurnFiles(conversation, turn, this.patterns()).specChanges().map((spec) => {
        const { change, failure, otherFiles } = spec;
        const after = failure && this.calls.show(failure, SHOWN.failed);
        const insteadOfCode = failure !== undefined && otherFiles?.length === 0;
        const where = { conversation: conversation.id, turn: turn.n };
        return {
          ...this.shownFile(spec),
          change,
          ...where,
          after,
          otherFiles,
          insteadOfCode,
          summary: summaryOf(spec, after),
        };
      }),
    );
  }

  resent(): Review["resent"] {
    const { calls } = this;
    return calls
      .repeats()
      .filter(({ isUnclear }) => isUnclear)
      .map(({ earlier, later }) => ({
        earlier: calls.show(earlier, SHOWN.other),
        later: calls.show(later, SHOWN.other),
      }));
  }

  whole(): ReviewedConversation {
    const { id, agent, turns } = this.conversation;
    return {
      ...{ id, agent, started: this.startOf({ at: 0 }) },
      turns: turns.map((turn) => ({
        ...{ n: turn.n, started: this.startOf(turn), prompt: this.promptOf(turn), files: this.filesOf(turn) },
        calls: turn.calls.map((call) => this.calls.show(call, wentWrong(call) ? SHOWN.failed : SHOWN.other)),
      })),
    };
  }

  private shownFile({ file, diff, call }: ChangedFile): ReviewedFile {
    return { file, diff, call: call && this.calls.idOf(call) };
  }
}

function named(workspace: Workspace, id: string, known: readonly string[]): Conversation {
  const found = storedConversation(workspace, id);
  if (found) return found;
  throw new UserError(
    `There is no conversation ${quote(id, 60)}. ${known.length > 0 ? choices(id, known) : "None has been captured."}`,
  );
}

/** Of these conversations; with none, of the latest. */
export function reviewOf(workspace: Workspace, ids: readonly string[]): Review {
  const { sourceOfTruth: patterns } = readSettings(workspace.root);
  const store = storeWithCaptures(workspace);
  const latest = (store?.conversations.page(0, MOST_CONVERSATIONS) ?? []).map(({ recording }) => recording);
  const reviews = [...new Set(ids.length > 0 ? ids : latest)].map(
    (id) => new ConversationReview(workspace, named(workspace, id, latest), () => patterns),
  );
  const conversations = reviews.map((one) => one.whole());
  const rank = ({ insteadOfCode, after }: ReviewedSpec): number => Number(insteadOfCode) + Number(after !== undefined);
  const leftOut = ids.length > 0 ? 0 : (store?.retention.counts().conversations ?? 0) - latest.length;
  const unhashed = reviews.flatMap(({ conversation }) =>
    conversation.turns.filter(({ before, after, calls }) => calls.length > 0 && !(before && after)),
  ).length;
  return {
    version: REVIEW_VERSION,
    sourceOfTruth: reviews.flatMap((one) => one.specs()).sort((a, b) => rank(b) - rank(a)),
    resent: reviews.flatMap((one) => one.resent()),
    failed: conversations.flatMap(({ turns }) => turns.flatMap(({ calls }) => calls.filter(wentWrong)).reverse()),
    conversations,
    notes: [
      ...reviews.flatMap(({ conversation }) => (conversation.altered === undefined ? [] : alteredText(conversation))),
      patterns.length === 0 && `No specification file is watched. Name yours under sourceOfTruth in ${SETTINGS_FILE}.`,
      patterns.length > 0 &&
        unhashed > 0 &&
        `In ${unhashed} of the turns the files were not hashed at both ends, so an edit from a shell would not show there.`,
      leftOut > 0 &&
        `These are the latest ${latest.length} conversations, and ${leftOut} more are stored. Name one to review it.`,
    ].filter((note) => note !== false),
  };
}
