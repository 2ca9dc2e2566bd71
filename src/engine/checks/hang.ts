import { duration, named } from "../base/quote.js";
import { actionsOf, eventsOf, exchangesOf } from "../model/history.js";
import { hostOf, isJoined } from "../model/sessions.js";
import { episodesOf } from "../oracle/upstream/episodes.js";
import { defineCheck } from "./check.js";
import { deaths, excused, wasReady } from "./endings.js";
import { whileApiFails } from "./upstream/waits-for-api.js";

export const hang = defineCheck({
  name: "hang",
  summary:
    "It gave no answer in time, and we had not killed or frozen it. Progress starts the time again. Once `corrupt-store`, `garbage`, `oversized` or `unanswered-request` has acted, a warning. While its API fails too, unless `limits.timeoutMs` is 60 s or more.",
  find({ history, crashIsWarning, baseline }) {
    const died = new Set(deaths(history).map(({ session }) => hostOf(history, session)));
    const silence = eventsOf(history, "silence").find((one) => {
      const underLimit =
        one.why === "timeout" && actionsOf(history, "limit-files").some(({ session }) => session === one.session);
      return (
        wasReady(history, one.session) &&
        !died.has(hostOf(history, one.session)) &&
        (underLimit || !excused(history, one))
      );
    });
    if (!silence) return [];
    const request = exchangesOf(history).find(
      ({ request }) => request.session === silence.session && request.message.id === silence.id,
    );
    const what = named(silence.tool ?? silence.method);
    // Work that goes on to the total limit is a hang only where the same call is known to end much sooner.
    if (silence.working && !(history.label.fault && silence.tool)) return [];
    // A call that needs most of the limit anyway has not hung when it needs a little more.
    if (silence.why === "timeout" && history.label.fault && silence.tool && baseline.callMs > silence.ms / 2) return [];
    const isShared = eventsOf(history, "ready").some(({ session }) => isJoined(history, session));
    const episode = episodesOf(history, baseline).findLast(
      ({ failure, attempt }) => failure && attempt.seq < silence.seq,
    );
    if (episode) return [whileApiFails(episode, silence, history)];
    return [
      {
        level: crashIsWarning(silence.seq) ? "warning" : "error",
        cause: history.label.fault ?? "plain",
        summary: `${what} was never answered.`,
        expected: "Every request that is not cancelled gets a reply.",
        observed:
          silence.why === "closed"
            ? "Its output closed with no reply."
            : `No reply came in ${duration(silence.ms)}${silence.working ? `, though it seemed at work. With no fault the call takes ${duration(baseline.callMs)}` : ""}.`,
        basis: "Practice: a host waits for a minute or for ever, and the agent with it.",
        fix: `${isShared ? "With a second session open, the reply may have gone to that one: give each its own server and transport. Or look" : "Look"} for a lock that is not released on every path, or a wait with no limit. If the call is only slow, raise limits.timeoutMs.`,
        events: [request?.request.seq ?? silence.seq, silence.seq],
      },
    ];
  },
});
