import { isObject, type JsonObject } from "../base/json.js";
import { checkAlive } from "../trial/steps.js";
import { defineFault } from "./fault.js";

/** Just past the 10 MiB at which the official SDKs give up. */
const BYTES = 11 * 1024 * 1024;

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return Array.isArray(value) || isObject(value) ? Object.values(value).flatMap(textsIn) : [];
}

export const oversized = defineFault({
  name: "oversized",
  summary: "One request of 11 MiB.",
  byDefault: "never",
  requires: ["mutated-call-answered", "served-afterwards"],
  crashIsWarning: true,
  sends: () => 1,
  skip: ({ call }) => (textsIn(call.arguments).length === 0 ? "The call has no text to enlarge." : undefined),
  async run(trial) {
    const call = trial.nextCall();
    trial.caller.mutateArguments(call, { kind: "oversized", detail: "one text is 11 MiB long" }, (given) => {
      // Content is where the token is, unless that is a path.
      const rank = (text: string): number => (text.includes(trial.dir) ? 0 : text.includes(call.token) ? 2 : 1);
      const [chosen] = textsIn(given).sort((a, b) => rank(b) - rank(a));
      const padding = " big".repeat(BYTES / 4);
      let left = 1;
      const pad = (value: unknown): unknown => {
        if (Array.isArray(value)) return value.map(pad);
        if (isObject(value)) return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, pad(item)]));
        return typeof value === "string" && value === chosen && left-- > 0 ? value + padding : value;
      };
      return pad(given) as JsonObject;
    });
    const pending = trial.send(call);
    trial.fired("A request of 11 MiB was sent.");
    await trial.answered(pending);
    await checkAlive(trial);
  },
});
