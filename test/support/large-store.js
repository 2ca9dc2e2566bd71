// A store with as many runs, and as long a trial, as is asked for. The UI's tests and its benchmark share it.
import { Chain } from "../../dist/store/events.js";
import { Store } from "../../dist/store/store.js";

function eventsOf(trial, amount) {
  const chain = new Chain(trial);
  const event = (kind, body, at) => chain.next(at, kind, JSON.stringify({ kind, session: 1, ...body }));
  const frame = (at) => {
    const id = at >> 1;
    return at % 2 === 0
      ? event("sent", { message: { id, method: "tools/call", params: { name: "add", arguments: { id } } } }, at)
      : event("received", { message: { id, result: { content: [] } } }, at);
  };
  return [
    event("start", { command: "node server.js" }, 0),
    ...Array.from({ length: amount - 2 }, (_, index) => frame(index + 2)),
    event("exit", { code: 0 }, amount),
  ];
}

/** The oldest run has a finding, which rests on the middle of the long trial. Returns their ids. */
export function largeStore(path, { runs, events }) {
  const store = new Store(path);
  const [trial, finding] = ["t_long", "f_long"];
  const [run] = store.transaction(() =>
    Array.from({ length: runs }, (_, n) => {
      const [verdict, own] = n === 0 ? ["fail", trial] : ["pass", `t_${n}`];
      const id = store.runs.create({
        kind: "plan",
        digest: `${n}`,
        title: `server-${n}`,
        plan: {},
        approvedBy: "",
        seal: "",
      });
      store.trials.create(own, id, { scenario: "add", fault: "race" });
      store.trials.finish(own, { verdict, reason: null, ms: 1, chain: "" });
      store.runs.finish(id, { status: "finished", verdict, summary: {}, evidence: "" });
      return id;
    }),
  );
  store.events.append(eventsOf(trial, events));
  const middle = 2 * (events >> 2);
  const body = {
    ...{ id: finding, check: "lost-write", level: "error", scenario: "add", fault: "race", cause: "race" },
    ...{ summary: "An acknowledged write is gone.", fingerprint: "lost-write:server:add:race", faults: ["race"] },
    ...{ trials: [trial], trialCount: 1, rounds: { seen: 1, of: 1 }, proof: { trial, events: [middle, middle + 1] } },
  };
  store.findings.put({ id: finding, run, body });
  store.close();
  return { run, trial, finding };
}
