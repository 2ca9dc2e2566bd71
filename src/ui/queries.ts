// What the page can read. None of it starts a target.
import { basename } from "node:path";
import { storeWithCaptures } from "../engine/capture/take-in.js";
import { route } from "./route.js";
import { drift, lock, locks } from "./views/locks.js";
import { approval, plan, plans, regression, waiting, waitingIn } from "./views/plans.js";
import { conversations, recording, recordings, review } from "./views/recordings.js";
import { compare, run, runs } from "./views/runs.js";
import { events, finding, frames, trial, trials } from "./views/trials.js";

/** The page asks for this again and again, and reads a view afresh when `revision` has changed. */
const pulse = route({}, (_, { workspace }) => ({
  revision: storeWithCaptures(workspace)?.revision() ?? "",
  project: basename(workspace.root),
  waiting: waitingIn(workspace).length,
}));

export const QUERIES = {
  ...{ pulse, runs, run, compare, finding, regression, trials, trial, events, frames },
  ...{ plans, waiting, plan, approval, recordings, recording, conversations, review, locks, lock, drift },
};
