// Each call of a trial with what its API did, and whether the call still got what it needs.
import { isContainer, parseJson } from "../../base/json.js";
import { type Attempt, type Call, callsOf, eventsOf, type History, replyText, succeeded } from "../../model/history.js";
import { FAILURE_MARKER, FAILURES, type FailureName, isRetryOf, splitUrl } from "../../model/upstream.js";
import type { Baseline } from "../baseline.js";
import { type ApiUse, isIndirect, type Need, shows, withRoles } from "./needs.js";
import { isSameReply, isShapedLike, type Reply, replyLooksLikeError } from "./reply-shape.js";
import { apiFailedBefore, notesOf, type Request, requestsOf } from "./requests.js";

export interface Episode {
  call: Call;
  attempt: Attempt;
  requests: Request[];
  /** Absent where the API was healthy. */
  failure?: FailureName;
  /** The need that failed. Of a refusal, the first that never arrived. */
  need?: Need;
  /** The request that failed, and each that repeated it. */
  tries: Request[];
  /** Writes that were never applied, and reads whose data is not in the reply. */
  unmet: Need[];
  /** The API applied a write that the call needs, and the target never heard so. */
  isUnconfirmed: boolean;
}

/** What a reply says to a call whose API failed. `usual`: what it says when all goes well, or when there is nothing. */
export type Told = "nothing" | "error" | "usual" | "other";

/** Labels the look at `{{dir}}` after a trial's last call. */
export const AFTER_OUTAGES = "after-outages";

const GARBAGE: readonly FailureName[] = ["html", "half-json", "no-body"];

/** None unless we made the API fail. */
export function episodesOf(history: History, { api }: Baseline): Episode[] {
  if (!api || !apiFailedBefore(history, Number.POSITIVE_INFINITY)) return [];
  return callsOf(history).flatMap((call) => (call.attempts[0] ? episodeOf(history, call, api) : []));
}

export function episodeOf(history: History, call: Call, api: ApiUse): Episode {
  const attempt = call.attempts[0] as Attempt;
  const requests = requestsOf(history, call);
  const first = requests.find(({ failure }) => failure);
  const failure = first?.failure ?? (wasRefused(history, attempt) ? "refused" : undefined);
  const arrived = (endpoint: string): Request[] => requests.filter((one) => one.endpoint === endpoint);
  const atEndpoint = api.needs.filter(({ endpoint }) => endpoint === first?.endpoint);
  const need = first
    ? (atEndpoint.find(({ nth }) => arrived(first.endpoint)[nth - 1] === first) ?? atEndpoint[0])
    : failure && api.needs.find((one) => !isIndirect(one) && arrived(one.endpoint).length < one.nth);
  const tries = first && need ? requests.filter((one) => one.seq >= first.seq && isRetryOf(first, one, need)) : [];
  // A tool that hands on any text cannot tell a page from garbage.
  const { answer = "" } = need?.request ?? {};
  const isMoot = failure !== undefined && GARBAGE.includes(failure) && answer !== "" && !isContainer(parseJson(answer));
  const seen = { history, call, requests, api, reply: replyText(attempt) };
  return {
    call,
    attempt,
    requests,
    failure,
    need,
    tries,
    unmet: isMoot ? [] : api.needs.filter((one) => isUnmet(one, seen)),
    isUnconfirmed:
      !isMoot &&
      need !== undefined &&
      !isIndirect(need) &&
      tries.some(({ write }) => write) &&
      tries.every((one) => one.failure),
  };
}

function wasRefused(history: History, { seq, reply }: Attempt): boolean {
  const notes = notesOf(history, "refusing", "listening");
  const end = reply?.seq ?? eventsOf(history, "silence").find((one) => one.seq > seq)?.seq ?? seq;
  return [notes.findLast((note) => note.seq < seq), ...notes.filter((note) => note.seq > seq && note.seq < end)].some(
    (note) => note?.what === "refusing",
  );
}

interface Seen {
  history: History;
  call: Call;
  requests: readonly Request[];
  api: ApiUse;
  reply: string;
}

function isUnmet(need: Need, { history, call, requests, api, reply }: Seen): boolean {
  if (need.why === "feeds" && !need.writtenBack) return false;
  const isMissing = 2 * need.shown.filter((value) => !shows(reply, value)).length > need.shown.length;
  const isUnusual = ({ endpoint }: Request): boolean => api.requests.every((usual) => usual.endpoint !== endpoint);
  const { origin } = splitUrl(need.request.url);
  const isAtOtherHost = (one: Request): boolean =>
    isUnusual(one) && one.endpoint.replace(splitUrl(one.url).origin, origin) === need.endpoint;
  if (!need.writes) {
    const own = requests.filter(({ endpoint }) => endpoint === need.endpoint);
    const answered = own.filter(({ failure }) => !failure);
    const isLeft = own.some(
      (one) => one.failure && !answered.some((next) => next.seq > one.seq && isRetryOf(one, next, need)),
    );
    if (answered.length >= need.nth && !isLeft) return false;
    if (requests.some((one) => !one.failure && one.status < 300 && isAtOtherHost(one))) return false;
    if (isLeft && wasOverwritten(need, requests)) return true;
    if (isIndirect(need)) return isLeft && need.why === "unquoted";
    // A lookup before a write, or beside data that does show, may well be optional.
    return need.shown.length > 0
      ? isMissing
      : api.needs.every((one) => isIndirect(one) || (!one.writes && one.shown.length === 0)) || need.why === "perhaps";
  }
  // A queue may send it later, and together with others.
  const later = eventsOf(history, "upstream").filter(({ carries }) => carries.includes(call.token));
  const applied = [...new Set([...requests, ...later])].filter(({ write }) => write);
  const isElsewhere = (one: Request): boolean =>
    isAtOtherHost(one) || (isUnusual(one) && one.carries.length > 0 && splitUrl(one.url).origin === origin);
  const own = applied.filter(({ endpoint }) => endpoint === need.endpoint);
  const distinct = own.filter(
    (one, at) => !own.slice(0, at).some((earlier) => one.write === "repeated" && isRetryOf(earlier, one, need)),
  );
  if (distinct.length >= need.nth || applied.some(isElsewhere)) return false;
  return need.why !== "shown" || isMissing;
}

/** The write that puts a read's data back was applied without it. */
export function wasOverwritten({ writtenBack }: Need, requests: readonly Request[]): boolean {
  const write = requests.findLast((one) => one.write && one.endpoint === writtenBack?.endpoint);
  const lost = writtenBack?.values.filter((value) => !shows(withRoles(write?.body ?? ""), value)) ?? [];
  return (
    write !== undefined &&
    !write.body.endsWith(" more characters)") &&
    2 * lost.length > (writtenBack?.values.length ?? 0)
  );
}

/** The API was healthy, and the call did all that it does in the control. */
export const worked = ({ failure, attempt, unmet }: Episode): boolean =>
  !failure && succeeded(attempt) && unmet.length === 0;

export const carriesMarker = ({ attempt }: Episode): boolean => replyText(attempt).includes(FAILURE_MARKER);

export function toldIn(episode: Episode, all: readonly Episode[], { dir }: History, { controls }: Baseline): Told {
  const { attempt, need } = episode;
  if (!attempt.reply || attempt.cancelled) return "nothing";
  if (!succeeded(attempt)) return "error";
  if (carriesMarker(episode)) return "other";
  const inControls = [controls.once, controls.twice].flatMap((control) =>
    control
      ? callsOf(control).flatMap(({ attempts }) =>
          attempts.filter(succeeded).map((one) => ({ attempt: one, dir: control.dir })),
        )
      : [],
  );
  const usual: Reply[] = [...inControls, ...all.filter(worked).map((one) => ({ attempt: one.attempt, dir }))];
  const empty = all.find((one) => one.failure === "empty" && one.need === need && succeeded(one.attempt))?.attempt;
  const isAsIfEmpty =
    empty && isSameReply({ attempt, dir }, { attempt: empty, dir }) && !replyLooksLikeError(replyText(attempt));
  const isUsual = isShapedLike({ attempt, dir }, usual);
  // Its failure changed nothing, so it was not needed.
  if (isUsual && episode.unmet.every(({ why }) => why === "unquoted") && need?.why === "unquoted") return "nothing";
  return isAsIfEmpty || isUsual ? "usual" : "other";
}

/** Those in which something failed, and the call went without it. */
export function setbacksIn(all: readonly Episode[]): Episode[] {
  return all.filter(({ failure, need, unmet, isUnconfirmed }) => {
    // What is not there has been deleted.
    const isGone = failure === "404" && need?.request.method === "DELETE";
    return failure && failure !== "empty" && !isGone && (unmet.length > 0 || isUnconfirmed);
  });
}

export const isUnclear = ({ failure }: Episode): boolean => failure !== undefined && FAILURES[failure].unclear === true;
