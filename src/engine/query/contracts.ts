// The contract that a stored run or recording saw.
import { objectOf } from "../base/json.js";
import { UserError } from "../base/user-error.js";
import { type Contract, contractOf } from "../contract/contract.js";
import type { Recording } from "../model/recording.js";
import type { Workspace } from "../project/workspace.js";
import { introduction, toolsSeen } from "../protocol/recorded-calls.js";

export function recordedContract({ id, calls }: Recording): Contract {
  const tools = toolsSeen(calls);
  if (!tools)
    throw new UserError(
      `${id} holds no tool list: its client never asked for one. Compare the view timeline, or a lock file.`,
    );
  const { serverInfo, instructions } = introduction(calls);
  return contractOf({ server: serverInfo, instructions, tools });
}

export function runContract(workspace: Workspace, id: string): Contract {
  const seen = objectOf(workspace.store.runs.attachment(id, "contract"));
  if (seen.tools) return contractOf(seen);
  throw new UserError(
    `${id} has no contract: it is still running, its target did not start, or it keeps only hashes. Choose another run.`,
  );
}
