// Where the controls' replies repeat the caller's own token, and the replies that have another caller's there.
import { type Attempt, type Call, callsOf, type History, isPlain } from "../model/history.js";
import { textsOf } from "../model/mcp.js";
import type { Controls } from "./inference/samples.js";
import { marksOf, ReplyPattern } from "./replies.js";
import { type Slotted, slotsOf, wordsAt } from "./slots.js";

/** A reply that speaks of another call. `word` is the token or the id that belongs to `other`. */
export interface Crossing {
  call: Call;
  attempt: Attempt;
  other: Call;
  word: string;
}

/** Every token is in this slot too, for replies whose wording varies. */
const ANYWHERE = "§anywhere";

/** The controls teach only how the scenario's own tool replies. */
export const isOwnTool = ({ scenario }: History, { tool }: Call): boolean => tool === scenario?.call.tool;

export function slotsInReply({ reply }: Attempt): Slotted[] {
  return slotsOf(reply?.error ? reply.error.message : textsOf(reply?.result));
}

/** The tokens of calls, and not of setup, which any reply may name. */
function tokensIn(attempt: Attempt, history: History): Slotted[] {
  const ofSetup = history.calls.flatMap(({ role, token }) => (role === "setup" ? token : []));
  const found = slotsInReply(attempt).filter(({ isToken, word }) => isToken && !ofSetup.includes(word));
  return [...found, ...found.map((one) => ({ ...one, slot: ANYWHERE }))];
}

interface Echo {
  /** What a reply that repeats its token looks like. One that says "busy with" another call does not. */
  pattern: ReplyPattern;
  /** The slots that held the caller's token, and no other, in every control. */
  own: string[];
  /** Those that held other calls' tokens too, and always the caller's: lists of what is stored. */
  lists: string[];
}

function learnEcho({ once, twice, series, reversed }: Controls): Echo {
  const replies = [once, twice, series, reversed].flatMap((history) =>
    (history ? callsOf(history) : []).flatMap(({ token, attempts: [attempt] }) =>
      history && attempt ? { token, tokens: tokensIn(attempt, history), marks: marksOf(attempt, history.dir) } : [],
    ),
  );
  const examples = replies.filter(({ token, tokens }) => tokens.some(({ word }) => word === token));
  const pattern = new ReplyPattern(examples.map(({ marks }) => marks));
  const alike = replies.filter(({ marks }) => pattern.matches(marks));
  const always = [...new Set(examples[0]?.tokens.map(({ slot }) => slot))].filter((slot) =>
    examples.every(({ token, tokens }) => wordsAt(tokens, slot).includes(token)),
  );
  const own = always.filter((slot) =>
    alike.every(({ token, tokens }) => wordsAt(tokens, slot).every((word) => word === token)),
  );
  const lists = always.filter((slot) => slot !== ANYWHERE && !own.includes(slot));
  return { pattern, own, lists };
}

export function crossedTokens(history: History, controls: Controls): Crossing[] {
  const { pattern, own, lists } = learnEcho(controls);
  const calls = own.length > 0 ? callsOf(history) : [];
  const byToken = new Map(calls.map((call) => [call.token, call]));
  return calls
    .filter((call) => isOwnTool(history, call))
    .flatMap((call) =>
      call.attempts.flatMap((attempt) => {
        const tokens = tokensIn(attempt, history);
        const held = own.map((slot) => wordsAt(tokens, slot));
        const other = byToken.get(held.find((words) => words.length === 1)?.[0] ?? "");
        if (!other || held.flat().includes(call.token)) return [];
        if (!pattern.matches(marksOf(attempt, history.dir), !isPlain(call))) return [];
        // Beside the caller's own record, a reply may name the newest. That one is then stored, so its list has it too.
        const isListed = ({ token }: Call): boolean => lists.some((slot) => wordsAt(tokens, slot).includes(token));
        const mayBeNewest = wordsAt(tokens, ANYWHERE).includes(call.token) && (lists.length === 0 || isListed(other));
        return mayBeNewest ? [] : { call, attempt, other, word: other.token };
      }),
    );
}
