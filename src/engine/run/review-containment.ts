// What a review says first of a plan with `confine`.

import type { Plan } from "../model/plan.js";
import { conduitOf } from "../plan/containment.js";
import { storeCommandsOf } from "../plan/store-commands.js";
import { hasOwnDatabase } from "../plan/upstream/databases.js";

const SCRATCH = "each trial has a scratch home, working folder and temporary folder";

/** Why nothing holds the target. */
export function whyUncontained({ target }: Pick<Plan, "target">): string {
  if (target.command === undefined) return "Shakedown does not start this server";
  const conduit = conduitOf(target);
  return conduit
    ? `the server runs behind ${conduit}`
    : "this system allows no namespaces, and the command is not plainly Node or Python";
}

export function containmentLine(plan: Plan): string | undefined {
  if (plan.containment === "namespace")
    return [
      `Confined: ${SCRATCH}, sees the disk copy-on-write, and has no outside network and none of this machine's sockets${hasOwnDatabase(plan) ? ", EXCEPT the databases' ports below" : ""}.`,
      storeCommandsOf(plan.target).length > 0
        ? "Only prepare and cleanup can change a real file."
        : "No real file changes.",
      "The target can read what you can, signal your processes and use devices.",
    ].join(" ");
  if (plan.containment === "hooks")
    return (
      `NOT CONFINED: this system allows no namespaces. Instead ${SCRATCH}, and hooks in Node and Python refuse a write ` +
      "outside those and a connection past the stand-in. Native code, and other programs that the target starts, can get past the hooks."
    );
  return plan.containment && `NOT CONFINED: ${whyUncontained(plan)}.`;
}
