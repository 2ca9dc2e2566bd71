// Which call each of the target's requests belongs to.
import { type Call, callsOf, type EventOf, eventsOf, type History } from "../../model/history.js";
import { splitUrl } from "../../model/upstream.js";

export type Request = EventOf<"upstream">;

const sentAt = (call: Call): number => call.attempts[0]?.seq ?? Number.POSITIVE_INFINITY;

/** By the newest token that it carries; with none, by the latest call before it in the same process. */
export function requestsOf(history: History, call: Call): Request[] {
  const calls = callsOf(history);
  const from = sentAt(call);
  const later = [...history.calls.flatMap(({ attempts }) => attempts), ...eventsOf(history, "start")].filter(
    ({ seq }) => seq > (call.attempts.at(-1)?.seq ?? from),
  );
  const until = Math.min(...later.map(({ seq }) => seq));
  return eventsOf(history, "upstream").filter(({ seq, reading, carries }) => {
    if (reading || seq < from) return false;
    const owner = carries.length > 0 ? calls.findLast(({ token }) => carries.includes(token)) : undefined;
    return owner ? owner === call : seq < until;
  });
}

/** `POST https://api.example.com/issues`, without the query. */
export function requestLine({ method, url }: Pick<Request, "method" | "url">): string {
  const { origin, path } = splitUrl(url);
  return `${method} ${origin}${path}`;
}

export const notesOf = (
  history: History,
  ...kinds: Array<EventOf<"upstream-note">["what"]>
): EventOf<"upstream-note">[] => eventsOf(history, "upstream-note").filter(({ what }) => kinds.includes(what));

/** Whether we had made the API fail before this event. */
export function apiFailedBefore(history: History, seq: number): boolean {
  const failed = eventsOf(history, "upstream").filter(({ failure }) => failure);
  return [...failed, ...notesOf(history, "refusing")].some((event) => event.seq < seq);
}
