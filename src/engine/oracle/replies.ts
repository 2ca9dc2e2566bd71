// Many tools say no in an ordinary result. What a yes looks like is learnt from the calls that were seen to take effect.
import { type Attempt, type Call, isPlain, replyText, succeeded } from "../model/history.js";
import { wordsOf } from "./words.js";

const MOST_CHARACTERS = 2000;
const FLAG = /([\w-]+)\W{0,2}[:=]\s*(true|false|null|0(?![\d.]))/gi;

/** What a text is made of, less all that holds a digit: ids, counts and times vary among texts that mean the same. */
export function marksOfText(whole: string, dir: string): Set<string> {
  const text = whole.length > MOST_CHARACTERS ? whole.slice(0, MOST_CHARACTERS).replace(/(?<!\S)\S*$/, "") : whole;
  const flags = [...text.matchAll(FLAG)].map(([, key, value]) => `${key}=${value}`);
  return new Set([...wordsOf(text, dir).filter((word) => !/\d|§/.test(word)), ...flags]);
}

/** Each reading of a trial asks about every reply before it. */
const known = new WeakMap<object, ReadonlySet<string>>();

/** `dir` is that of the attempt's trial. */
export function marksOf(attempt: Attempt, dir: string): ReadonlySet<string> {
  const body = attempt.reply?.result ?? attempt.reply?.error;
  const marks =
    (body && known.get(body)) ?? marksOfText(replyText(attempt), dir).add(succeeded(attempt) ? "§result" : "§error");
  if (body) known.set(body, marks);
  return marks;
}

/** A kind of reply, known by examples. */
export class ReplyPattern {
  private readonly common: string[];
  private readonly seen: Set<string>;
  /** The most marks that one example has to itself. */
  private readonly freedom: number;

  constructor(private readonly examples: ReadonlyArray<ReadonlySet<string>>) {
    this.seen = new Set(examples.flatMap((marks) => [...marks]));
    const holders = (mark: string): number => examples.filter((marks) => marks.has(mark)).length;
    this.common = [...this.seen].filter((mark) => holders(mark) === examples.length);
    const own = examples.map((marks) => [...marks].filter((mark) => examples.length > 1 && holders(mark) === 1));
    this.freedom = Math.max(0, ...own.map(({ length }) => length));
  }

  /** `echoes`: the reply may repeat arguments that no example had. */
  matches(marks: ReadonlySet<string>, echoes: boolean = false): boolean {
    if (this.examples.length === 0 || !this.common.every((mark) => marks.has(mark))) return false;
    return echoes || [...marks].filter((mark) => !this.seen.has(mark)).length <= this.freedom;
  }
}

/** `unknown`: no answer, or a result that is not like the controls'. Such a call may or may not have happened. */
export type CallOutcome = "acknowledged" | "refused" | "unknown" | "unsent";

export class Replies {
  /** Without `applied`, no call was seen to take effect, and any result counts. `repeated` is what a repeat is told. */
  constructor(
    private readonly applied?: ReplyPattern,
    private readonly repeated?: ReplyPattern,
  ) {}

  acknowledges(call: Call, attempt: Attempt, dir: string): boolean {
    if (this.accepts(call, attempt, dir)) return true;
    const isRetry = attempt !== call.attempts[0] && attempt.reply !== undefined && this.applied !== undefined;
    return isRetry && (this.repeated?.matches(marksOf(attempt, dir)) ?? false);
  }

  /** A plain yes. What a repeat is told, such as "not found", may also mean that another call came first. */
  accepts(call: Call, attempt: Attempt, dir: string): boolean {
    if (!attempt.reply || !this.applied) return succeeded(attempt);
    return this.applied.matches(marksOf(attempt, dir), !isPlain(call));
  }

  /** What the client knew of a call when event number `after` had been seen. */
  outcomeOf(call: Call, dir: string, after: number = Number.POSITIVE_INFINITY): CallOutcome {
    const sent = call.attempts.filter((attempt) => attempt.seq <= after);
    const answered = sent.filter((attempt) => attempt.reply && attempt.reply.seq <= after);
    if (sent.length === 0) return "unsent";
    if (answered.some((attempt) => this.acknowledges(call, attempt, dir))) return "acknowledged";
    // Some servers answer a cancel with an error, whatever became of the work.
    const refused = answered.length === sent.length && !sent.some((one) => one.cancelled || succeeded(one));
    return refused ? "refused" : "unknown";
  }
}
