import { objectOf } from "../engine/base/json.js";
import { quote, visible } from "../engine/base/quote.js";
import { UserError } from "../engine/base/user-error.js";
import type { Extent } from "../engine/model/finding.js";
import { insideProject } from "../engine/project/files.js";
import { storedFinding, summaryOf } from "../engine/query/run.js";
import { type Accepted, acceptedFileOf, addAccepted } from "../engine/run/accepted.js";
import { unknownId } from "./follow.js";
import { callText } from "./reply.js";
import type { Context, Reply } from "./tool.js";

const REACH: Record<Extent, string> = {
  "recent-writes": "some of the writes that were under way",
  "all-writes": "all the writes that were under way",
  "stored-data": "data that had been stored before",
};

/** Writes an entry that covers a finding, and no worse one, into its plan's file of accepted findings. */
export function accept(
  { finding: id, reason }: { finding: string; reason: string },
  context: Context,
): Reply<Accepted & { file: string }> {
  const { workspace } = context;
  const store = workspace.existingStore;
  const stored = store && storedFinding(store, id);
  const run = store?.runs.get(stored?.run ?? id);
  if (!run) throw unknownId(id, context);
  if (!stored)
    throw new UserError(`${id} is a run. ${callText(context, "inspect", { id })} lists its findings; name one.`);
  if (run.kind !== "plan")
    throw new UserError(`${id} comes from a ${run.kind}. Only a finding of a plan can be accepted.`);
  if (run.status === "running")
    throw new UserError(`${run.id} is still running, and the finding may yet get worse. Wait for it.`);
  if (!summaryOf(run).states && ["lost-write", "damaged-state"].includes(stored.finding.check))
    throw new UserError(
      `${run.id} does not record how far the harm reached. Run its plan again, and accept that finding.`,
    );
  if (reason.trim() === "") throw new UserError("--reason is empty. Say why the failure is acceptable.");
  const { accepted } = objectOf(run.plan);
  const named = typeof accepted === "string" ? accepted : undefined;
  // The run may have been imported, and its plan then is somebody else's.
  insideProject(workspace, acceptedFileOf(named));
  const { file, entry } = addAccepted(workspace.root, named, stored.finding, reason.trim());
  const { level, extent, parts = [] } = entry.upTo ?? { level: "error" };
  const limits = [
    level === "warning" && "as a warning",
    extent && `where it reaches ${REACH[extent]}`,
    parts.length > 0 && `in ${parts.map((part) => quote(part)).join(", ")}`,
  ];
  const covers = limits.filter(Boolean).join(", ");
  return {
    data: { file, ...entry },
    text: [
      `Accepted ${entry.fingerprint} in ${file}. Commit that file.`,
      ...(covers ? [`It covers this failure ${covers}, and no worse one.`] : []),
    ]
      .map(visible)
      .join("\n"),
  };
}
