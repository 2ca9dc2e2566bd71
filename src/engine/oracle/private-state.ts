// Holds the readings of several sessions to the plan's word that each session has a state of its own.
import { type Call, callsOf, type EventOf, eventsOf, type History } from "../model/history.js";
import { isJoined, sessionOf } from "../model/sessions.js";
import type { Baseline } from "./baseline.js";
import { countIn } from "./inference/token-parts.js";
import { amountIn, sameAmount } from "./measure.js";

/** One reading, by the session that asked. */
interface View {
  state: EventOf<"state">;
  session: number;
  /** The calls made by then: its own, and those of other sessions. */
  own: Call[];
  others: Call[];
  /** The calls whose tokens it shows. */
  shown: Call[];
  /** Where no token shows a call: how far each amount that a call moves is from the trial's first reading. */
  amounts: number[];
}

export interface Intrusion {
  /** `seen`: the reading shows another session's call. `changed`: it differs from the session's last, with no call of its own between. */
  kind: "seen" | "changed";
  state: EventOf<"state">;
  earlier?: EventOf<"state">;
  calls: Call[];
}

function viewsIn(history: History, { samples, tokens, amounts }: Baseline): View[] {
  if (!samples || !eventsOf(history, "ready").some(({ session }) => isJoined(history, session))) return [];
  const moved = amounts.filter(({ feature }) => tokens.length === 0 && samples.once.amounts.has(feature));
  const data = moved.some(({ role }) => role !== "unclear") ? moved.filter(({ role }) => role !== "unclear") : moved;
  return eventsOf(history, "state").flatMap((state) => {
    const asked = eventsOf(history, "sent").find(({ seq }) => seq > state.after && seq < state.seq);
    if (!asked) return [];
    const measure = samples.reader.measure(history, state);
    const made = callsOf(history).filter(({ attempts }) => attempts.some(({ seq }) => seq <= state.after));
    return {
      state,
      session: asked.session,
      own: made.filter((call) => sessionOf(call) === asked.session),
      others: made.filter((call) => sessionOf(call) !== asked.session),
      shown: made.filter(({ n }) => tokens.some(({ places }) => countIn(measure, places, n) > 0)),
      amounts: data.map(({ feature }) => amountIn(measure, feature)),
    };
  });
}

const showsACall = ({ amounts }: View): boolean => amounts.length > 0 && amounts.every((one) => !sameAmount(one, 0));

export function intrusionIn(history: History, baseline: Baseline): Intrusion | undefined {
  const views = viewsIn(history, baseline);
  for (const [index, view] of views.entries()) {
    const { state, session, own, others, shown } = view;
    const seen = shown.filter((call) => others.includes(call));
    if (seen.length > 0) return { kind: "seen", state, calls: seen };
    if (own.length === 0 && others.length > 0 && showsACall(view)) return { kind: "seen", state, calls: others };
    const last = views.slice(0, index).findLast((one) => one.session === session);
    if (!last || last.own.length < own.length) continue;
    const hasMoved = view.amounts.some((amount, at) => !sameAmount(amount, last.amounts[at] ?? 0));
    if (hasMoved || last.shown.some((call) => !shown.includes(call)))
      return { kind: "changed", state, earlier: last.state, calls: own };
  }
  return undefined;
}

/** Whether two sessions each read a call of their own, so that a reading of theirs could have shown the other's. */
export function readByEachSession(history: History, baseline: Baseline): boolean {
  const seeing = viewsIn(history, baseline).filter(
    (view) => view.own.length > 0 && (view.shown.some((call) => view.own.includes(call)) || showsACall(view)),
  );
  return new Set(seeing.map(({ session }) => session)).size > 1;
}
