import { named, quote } from "../base/quote.js";
import { callsOf, framesOf } from "../model/history.js";
import { changeIn } from "../oracle/effect.js";
import { isBookkeeping } from "../oracle/features.js";
import { accepted, lastReply } from "../oracle/standing.js";
import { defineCheck } from "./check.js";

export const unvalidatedInput = defineCheck({
  name: "unvalidated-input",
  summary: "Invalid arguments were accepted. An error where they changed the state; else a warning.",
  shownBy: ["bad-arguments"],
  find({ history, baseline }) {
    const call = callsOf(history).find(
      ({ spoilt, attempts }) => spoilt && attempts.some((one) => accepted(one, baseline.literal)),
    );
    if (!call) return [];
    const stored =
      baseline.by !== "nothing" &&
      [...(changeIn(history, "after", baseline.lens)?.keys() ?? [])].some((feature) => !isBookkeeping(feature));
    return [
      {
        level: stored ? "error" : "warning",
        cause: "bad-arguments",
        summary: `${named(call.tool)} accepts arguments that its own schema rules out.`,
        expected: `A call in which ${call.spoilt} is refused.`,
        observed: `It was answered with ${quote(lastReply(call))}${stored ? ", and the state changed" : ""}.`,
        basis:
          "Specification (server/tools, security): servers must validate all tool inputs. Models do send such calls.",
        fix: "Check the arguments against the inputSchema before the handler runs.",
        events: framesOf([call]),
      },
    ];
  },
});
