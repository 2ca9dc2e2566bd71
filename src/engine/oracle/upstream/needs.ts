// Which of its requests a call cannot do without, as the one-call control shows. A report of usage is none of them.
import { isContainer, isNumeric, parseJson, stringifyJson } from "../../base/json.js";
import { escapeRegExp } from "../../base/quote.js";
import { holdsToken, TOKEN } from "../../base/tokens.js";
import { callsOf, type History, lastReply } from "../../model/history.js";
import { type Aim, splitUrl } from "../../model/upstream.js";
import { valuesIn } from "../words.js";
import { type Request, requestsOf } from "./requests.js";

const MOST_VALUES = 2000;
/** Only among so many first requests is a read tried that nothing shows to be needed. */
const MOST_UNQUOTED = 6;

export interface Need extends Aim {
  /** As the control sent it. */
  request: Request;
  /**
   * `token`: it carries one of the call's. `shown`: its answer shows in the reply. `planned`: a route says that it writes.
   * `addressed`: it changes the record that an argument names.
   * Less surely: `follows`, it writes to what a needed write made; `perhaps`, no request shows that it is needed.
   * For another's sake: `feeds`, its answer goes into a needed request; `unquoted`, a read that may decide the reply.
   */
  why: "token" | "shown" | "planned" | "addressed" | "follows" | "perhaps" | "feeds" | "unquoted";
  /** Of a read: the later request that writes its data back, and those of the values. */
  writtenBack?: { endpoint: string; values: string[] };
  /** The API applied it. */
  writes: boolean;
  /** The values of its answer that are in the reply. */
  shown: string[];
  /** It was sent after the reply. */
  isLate: boolean;
  /** It writes to another host than the call's other writes do, and so may be a report that quotes the arguments. */
  isAside: boolean;
}

/** What a scenario's call does with its API. */
export interface ApiUse {
  requests: Request[];
  needs: Need[];
}

/** The call may rightly do without it, and need not send it every time. */
export const isIndirect = ({ why }: Pick<Need, "why">): boolean => why === "feeds" || why === "unquoted";

/** Those that are unlikely to be in a text by chance. */
function tellingValuesOf({ answer = "", encoding }: Request): string[] {
  const json = parseJson(answer);
  const values = encoding ? [] : isContainer(json) ? valuesIn(json) : (answer.match(/[\p{L}\p{N}_.-]{5,}/gu) ?? []);
  const telling = values.filter((value) =>
    isNumeric(value) ? /\d.*\d/.test(String(value)) : typeof value === "string" && value.length >= 4,
  );
  return [...new Set(telling.map(String))].slice(0, MOST_VALUES);
}

/** One plain word, such as "open" or "success", may be the target's own. */
const isCommonWord = (value: string): boolean => /^[a-z]{1,9}$/.test(value);

/** A text with its tokens named by their roles, as it would read in any trial. */
export const withRoles = (text: string): string => text.replace(TOKEN, (token) => `§${token.slice(11)}§`);

/** As it is, or inside a JSON string; a number only as a whole. */
export function shows(text: string, value: string): boolean {
  if (!text.includes(value)) return text.includes(JSON.stringify(value).slice(1, -1));
  return !/^[\d.-]+$/.test(value) || new RegExp(`(?<![\\w.])${escapeRegExp(value)}(?!\\d)`).test(text);
}

const textOf = ({ url, body }: Request): string => `${url} ${body}`;

export function apiUseOf(once: History | undefined): ApiUse | undefined {
  const [call] = once ? callsOf(once) : [];
  if (!once || !call) return undefined;
  const requests = requestsOf(once, call);
  if (requests.length === 0) return undefined;
  const [reply, given] = [lastReply(call), stringifyJson(call.arguments)];
  const tokens: string[] = given.toLowerCase().match(TOKEN) ?? [];
  const answered = requests.map((request) =>
    tellingValuesOf(request).filter((value) => !shows(`${textOf(request)} ${given}`, value)),
  );
  const own = answered.map((values) => values.filter((value) => !holdsToken(value)));
  const all = requests.map((request, index) => {
    const quoted = own[index]?.filter((value) => shows(reply, value)) ?? [];
    const inReply = quoted.every(isCommonWord) ? [] : quoted;
    const itsAlone = inReply.filter((value) => !own.some((values, other) => other !== index && values.includes(value)));
    const alike = requests.filter(({ endpoint }) => endpoint === request.endpoint);
    const carries = request.carries.some((token) => tokens.includes(token));
    const isPlanned = request.effectIsPlanned && request.write !== undefined;
    const why: Need["why"] | undefined = carries
      ? "token"
      : isPlanned
        ? "planned"
        : inReply.length > 0
          ? "shown"
          : undefined;
    return {
      request,
      endpoint: request.endpoint,
      nth: alike.indexOf(request) + 1,
      isOnly: alike.length === 1,
      why,
      writes: request.write !== undefined,
      shown: itsAlone.length > 0 ? itsAlone : inReply,
      isLate: request.seq > (call.attempts[0]?.reply?.seq ?? 0),
    };
  });
  const evident = all.filter(({ why }) => why);
  const sure = new Set(evident.length > 0 ? evident : likeliest(all, call.arguments));
  const hostOf = ({ request }: { request: Request }): string => splitUrl(request.url).origin;
  const sureAfter = (index: number): typeof all => all.slice(index + 1).filter((later) => sure.has(later));
  const writtenBackOf = (index: number): Need["writtenBack"] =>
    sureAfter(index)
      .filter(({ request }) => request.write && request.method !== "POST" && requests[index]?.effect === "read")
      .map(({ endpoint, request }) => ({
        endpoint,
        values: (answered[index] ?? [])
          .filter((value) => !isCommonWord(value) && shows(request.body, value))
          .map(withRoles),
      }))
      .find(({ values }) => values.length > 0);
  const lesserReasonOf = (one: (typeof all)[number], index: number): Need["why"] | undefined => {
    const sent = sureAfter(index).map(
      ({ request }) => `${textOf(request)} ${Object.values(request.headers).join(" ")}`,
    );
    const path = splitUrl(one.request.url).path.split("/");
    const namesMade = all
      .slice(0, index)
      .some((earlier, at) => sure.has(earlier) && earlier.writes && own[at]?.some((value) => path.includes(value)));
    if (one.writes && namesMade) return "follows";
    if (
      writtenBackOf(index) ||
      own[index]?.some((value) => value.length >= 6 && sent.some((text) => shows(text, value)))
    )
      return "feeds";
    const isBeside = [...sure].some((other) => hostOf(other) === hostOf(one));
    return one.request.method === "GET" && !one.isLate && isBeside && index < MOST_UNQUOTED ? "unquoted" : undefined;
  };
  const needs = all.flatMap((one, index): Need[] => {
    const why = sure.has(one)
      ? (one.why ?? (isAddressed(one.request, call.arguments) ? "addressed" : "perhaps"))
      : lesserReasonOf(one, index);
    const isAside =
      one.writes &&
      why !== "planned" &&
      one.shown.length === 0 &&
      evident.some((other) => hostOf(other) !== hostOf(one));
    return why ? [{ ...one, why, isAside, writtenBack: writtenBackOf(index) }] : [];
  });
  // Of a page after a page, or a request for each record, the first and the last stand for all.
  const isInner = ({ endpoint, nth }: Need): boolean => {
    const alike = needs.filter((need) => need.endpoint === endpoint).map((need) => need.nth);
    return nth !== alike[0] && nth !== alike.at(-1);
  };
  return { requests, needs: needs.filter((need) => !isInner(need)) };
}

const inUrls = (given: unknown): string[] =>
  valuesIn(given).map((value) => encodeURIComponent(Buffer.from(String(value)).toString()));

/** A POST may be a report, whose path holds a small number by chance. */
function isAddressed({ method, url, write }: Request, given: unknown): boolean {
  const segments = splitUrl(url).path.split("/");
  return write !== undefined && method !== "POST" && inUrls(given).some((value) => value && segments.includes(value));
}

/** Those that the reply waited for; of them, those whose URL holds one of the call's arguments, if any does. */
function likeliest<T extends { request: Request; isLate: boolean }>(all: readonly T[], given: unknown): readonly T[] {
  const awaited = all.some(({ isLate }) => !isLate) ? all.filter(({ isLate }) => !isLate) : all;
  const values = inUrls(given);
  const named = awaited.filter(({ request }) =>
    request.url.split(/[/?&=]/).some((part) => part !== "" && values.includes(part)),
  );
  return named.length > 0 ? named : awaited;
}

/** Whether a call that we cancelled or killed has sent some of its writes and not all. */
export function wasCutOffBetweenWrites(history: History, api: ApiUse | undefined): boolean {
  const writesIn = (requests: readonly Request[]): number => requests.filter(({ write }) => write).length;
  const usual = writesIn(api?.requests ?? []);
  const cutOff = callsOf(history).filter(({ attempts }) =>
    attempts.some(({ reply, cancelled }) => !reply || cancelled),
  );
  return usual > 1 && cutOff.some((call) => writesIn(requestsOf(history, call)) % usual !== 0);
}
