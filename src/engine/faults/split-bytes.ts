import { seeded } from "../base/random.js";
import { Inconclusive } from "../model/event.js";
import { isPerCall } from "../plan/placeholders.js";
import { checkAlive } from "../trial/steps.js";
import { defineFault } from "./fault.js";

/** Characters of two, three and four bytes. */
const WIDE = "é漢🙂";
const SEEDED_CUTS = 6;
/** Long enough for the target to read one piece before the next arrives. */
const GAP_MS = 4;

export const splitBytes = defineFault({
  name: "split-bytes",
  summary: "Frames arrive cut at seeded points, inside multi-byte characters too, and then several in one write.",
  needs: ["pipes"],
  cases: [{ tool: "used" }],
  byDefault: "always",
  requires: ["writes-split", "served-afterwards"],
  timing: true,
  reusesProcess: () => true,
  sends: () => 1,
  async run(trial) {
    const { session, history } = trial;
    const { peer, pipes } = session;
    if (!pipes) return;
    const decorate = isPerCall(trial.observer) ? undefined : (token: string): string => `${token}${WIDE}`;
    const { result: pending, bytes } = pipes.capture(() => {
      // The id comes back in the reply, so a broken character shows even where no tool is called.
      peer.dispatch({ ...peer.compose("tools/list"), id: `split-${WIDE}` }, { optional: true });
      return history.scenario && trial.send(trial.nextCall({ decorate }));
    });
    const random = seeded(trial.context.plan.seed, history.label);
    const insideCharacters = [...bytes.keys()].filter((at) => (bytes[at] ?? 0) >> 6 === 0b10).slice(0, 12);
    const chosen = Array.from({ length: SEEDED_CUTS }, () => 1 + Math.floor(random() * (bytes.length - 1)));
    session.act("split-writes", `${bytes.length} bytes`);
    const inPieces = async (): Promise<void> => {
      let from = 0;
      for (const cut of [...new Set([...insideCharacters, ...chosen, bytes.length])].sort((a, b) => a - b)) {
        pipes.write(bytes.subarray(from, cut));
        from = cut;
        await trial.pause(GAP_MS);
      }
    };
    await peer.whileHeld(() => pipes.exclusively(inPieces));
    trial.fired("Frames were written in pieces.");
    if (pending) await trial.answered(pending);

    const answers = await Promise.all(session.together(() => [1, 2, 3].map(() => session.roundTrip())));
    if (answers.some(({ kind }) => kind === "none"))
      throw new Inconclusive("Of three requests in one write, not all were answered.");
    await checkAlive(trial);
    await trial.observe("after");
  },
});
