import type { Kind } from "../../run/planned.js";
import { commandKind } from "../command/kind.js";
import { planKind } from "../plan/kind.js";

/** A plan made `from` a recorded call. Once made it is a plain plan or command, which needs the recording no more. */
export const recordedCallKind: Kind = {
  recognises: (document) => "from" in document,
  async load(document, workspace, file) {
    const { planFrom } = await import("./plan.js");
    const { plan, notes } = planFrom(document, workspace);
    const loaded = await ("command" in plan ? commandKind : planKind).load(plan, workspace, file);
    return { ...loaded, review: () => `${loaded.review()}\n\n${notes.join("\n")}` };
  },
};
