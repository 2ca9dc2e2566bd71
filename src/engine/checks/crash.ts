import { sha256 } from "../base/json.js";
import { normalize } from "../base/mask.js";
import { quote, quoteEnd } from "../base/quote.js";
import { eventsOf } from "../model/history.js";
import { hostOf } from "../model/sessions.js";
import { defineCheck } from "./check.js";
import { deaths } from "./endings.js";

export const crash = defineCheck({
  name: "crash",
  summary:
    "It died, and we had not killed it. An exit after closed pipes, a signal or a file-size limit is no finding. " +
    "Once `corrupt-store`, `garbage`, `oversized` or `unanswered-request` has acted, a warning.",
  restsOnAnswers: (_, { label }) => label.control === "once",
  find({ history, crashIsWarning }) {
    return deaths(history)
      .slice(0, 1)
      .map((end) => {
        const sent = eventsOf(history, "sent")
          .filter(({ session, seq }) => seq < end.seq && hostOf(history, session) === hostOf(history, end.session))
          .slice(-3);
        const ready = eventsOf(history, "ready").find(({ session }) => session === end.session)?.seq ?? 0;
        const logs = eventsOf(history, "stderr").filter(({ session, seq }) => session === end.session && seq > ready);
        const log = logs
          .map(({ text }) => text)
          .join("")
          .trim();
        const error = log.split("\n").find((line) => /^\s*([\w.]*(Error|Exception)\b|panic|fatal)/i.test(line));
        const how =
          end.kind === "unreachable"
            ? "stopped taking connections"
            : end.signal
              ? `was ended by ${end.signal}`
              : `exited with code ${end.code}`;
        // Deaths with the same exit and the same error are one cause, whichever fault brought them on.
        const signature = sha256(`${how} ${normalize(error ?? "", history.dir).replace(/\d+/g, "")}`).slice(0, 6);
        return {
          level: crashIsWarning(end.seq) ? "warning" : "error",
          cause: crashIsWarning(end.seq) ? (history.label.fault ?? "") : signature,
          summary: "The target died while its client was still there.",
          expected: "It keeps serving, and answers what it cannot do with an error.",
          observed: `It ${how}. ${error ? `Its stderr has ${quote(error.trim())}` : log ? `Its stderr ends ${quoteEnd(log, 200)}` : "It logged nothing."}`,
          basis: "Practice: hosts do not restart a server, so one death ends the session's tools.",
          fix: "Catch errors in every handler, rejected promises and stream errors included.",
          events: [...sent, ...logs.slice(-3), end].map(({ seq }) => seq),
        };
      });
  },
});
