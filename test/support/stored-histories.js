// A run's histories, rebuilt from the store alone.
import { completePlan } from "../../dist/src/engine/plan/plan.js";
import { storePath } from "../../dist/store/location.js";
import { Store } from "../../dist/store/store.js";

/** The `end` event has the calls, whose attempts only point at the frames that hold their replies. */
function historyOf(label, rows, { scenarios }, serverInfo) {
  const events = rows.map(({ seq, at, body }) => ({ ...JSON.parse(body), seq, at }));
  const { dir, began, made, ended } = events.at(-1);
  for (const { reply } of made.flatMap(({ attempts }) => attempts))
    if (reply && !reply.error) reply.result = events[reply.seq - 1].message.result;
  const scenario = scenarios.find(({ name }) => name === label.scenario);
  return { label, scenario, dir, began, events, calls: made, serverInfo, ended };
}

/** Each trial of a run that was started, as its row and its `history`. */
export function storedTrials(root, run) {
  const store = new Store(storePath(root));
  try {
    const { plan } = completePlan(store.runs.get(run).plan, root, {});
    const contract = store.runs.attachment(run, "contract");
    // A reused process shook hands in an earlier trial.
    let opening;
    return [...store.trials.each(run)].flatMap((trial) => {
      const rows = [...store.events.each(trial.id)];
      if (rows.length === 0) return [];
      const messages = rows.flatMap(({ kind, body }) => (kind === "received" ? JSON.parse(body).message : []));
      opening = messages.find(({ result }) => result?.capabilities)?.result ?? opening;
      const { protocol } = JSON.parse(rows.find(({ kind }) => kind === "ready").body);
      const serverInfo = { ...contract, protocol, opening, capabilities: opening.capabilities };
      return { ...trial, history: historyOf(trial.label, rows, plan, serverInfo) };
    });
  } finally {
    store.close();
  }
}
