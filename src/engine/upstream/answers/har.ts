// Answers that were recorded. A request is answered by the entry that is most like it.
import { isUtf8 } from "node:buffer";
import { canonical } from "../../base/json.js";
import { TOKEN } from "../../base/tokens.js";
import { type ApiAnswer, BASE_URL, type RecordedExchange } from "../../model/upstream.js";
import { REDACTED } from "../../secrets/labels.js";
import { type ApiRequest, isId, operationOf, type ParsedRequest, requestOf, segmentsOf } from "../request.js";
import { matchesPattern } from "./routes.js";

interface Entry {
  asked: ParsedRequest;
  /** `*` stands for what differs from run to run. */
  segments: string[];
  answer: ApiAnswer;
}

const entriesByFile = new WeakMap<readonly RecordedExchange[], Entry[]>();
const masked = (text: string): string => text.replace(TOKEN, "*").replace(REDACTED, "*");

function entriesOf(recorded: readonly RecordedExchange[]): Entry[] {
  const entries =
    entriesByFile.get(recorded) ??
    recorded.map(({ answer, ...sent }) => {
      const asked = requestOf(sent);
      return { asked, segments: segmentsOf(asked.path).map(masked), answer };
    });
  entriesByFile.set(recorded, entries);
  return entries;
}

/** Higher is more alike. Absent where the entry is for something else. */
function likeness({ asked, segments, answer }: Entry, request: ApiRequest): number | undefined {
  if (asked.method !== request.method || operationOf(asked) !== operationOf(request)) return undefined;
  const own = segmentsOf(request.path);
  // A base URL may have had a path of its own, such as /api/v1.
  const isBase = request.origin === BASE_URL;
  const theirs = isBase && own.length > 0 ? segments.slice(-own.length) : segments;
  if (theirs.length !== own.length) return undefined;
  const others = own.filter((segment, at) => !matchesPattern(segment, theirs[at] ?? ""));
  const otherIds = own.filter((segment, at) => others.includes(segment) && isId(segment) && isId(theirs[at] ?? ""));
  if (others.length > otherIds.length || (others.length > 0 && others.length === own.length)) return undefined;
  // An export names the base URL's host by where it was forwarded to.
  if (!isBase && asked.origin !== request.origin) return undefined;
  const pairsOf = ({ fields }: ParsedRequest): string[] =>
    Object.entries(fields).map((pair) => masked(canonical(pair)));
  const [recorded, sent] = [pairsOf(asked), pairsOf(request)];
  const differing = recorded.length + sent.length - 2 * sent.filter((pair) => recorded.includes(pair)).length;
  // Faults make their own failures, so one that was recorded is used only where it fits better.
  const failed = answer.status >= 400 ? 1 : 0;
  return -(10_000 * (segments.length - own.length) + 1000 * others.length + 2 * differing + failed);
}

export class HarAnswers {
  /** How often each group of equally fitting entries has answered. */
  private readonly used = new Map<Entry, number>();

  constructor(private readonly recorded: readonly RecordedExchange[]) {}

  /** Equal requests get their entries in order, and then the last for good. An observer always gets the first. */
  answer(request: ApiRequest, isReading: boolean): ApiAnswer | undefined {
    const fitting = entriesOf(this.recorded).flatMap((entry) => {
      const score = likeness(entry, request);
      return score === undefined ? [] : { entry, score };
    });
    const best = fitting.reduce((most, { score }) => Math.max(most, score), Number.NEGATIVE_INFINITY);
    const group = fitting.flatMap(({ entry, score }) => (score === best ? entry : []));
    const [first] = group;
    if (!first) return undefined;
    const turn = isReading ? 0 : (this.used.get(first) ?? 0);
    if (!isReading) this.used.set(first, turn + 1);
    const { asked, answer } = group[Math.min(turn, group.length - 1)] ?? first;
    if (asked.tokens.length === 0 || !isUtf8(answer.body)) return answer;
    // Where the recorded answer echoes its request's token, this one echoes ours.
    const text = answer.body
      .toString()
      .replace(TOKEN, (token) => request.tokens[asked.tokens.indexOf(token.toLowerCase())] ?? token);
    return { ...answer, body: Buffer.from(text) };
  }
}
