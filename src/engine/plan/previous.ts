// `target.previous`: the version that `upgrade` starts first.
import { UserError } from "../base/user-error.js";
import type { Target } from "../model/plan.js";
import { usesSlot } from "./placeholders.js";

/** The target with `previous` laid over it. Its protocol is detected, since a pinned one is the newer version's. */
export function previousOf({ previous, ...target }: Target): Target | undefined {
  return (
    previous && {
      ...target,
      command: previous.command ?? target.command,
      args: previous.args ?? target.args,
      cwd: previous.cwd ?? target.cwd,
      env: { ...target.env, ...previous.env },
      protocol: undefined,
    }
  );
}

/** Both versions must be told the same place for their data, or the old one would write to its real data. */
export function checkPrevious(target: Target): void {
  const previous = previousOf(target);
  if (!previous) return;
  if (target.command === undefined)
    throw new UserError("target.previous needs a target that Shakedown starts. Give the target a command.");
  const told = ({ command, args, env, cwd }: Target, slot: string): boolean =>
    usesSlot([command, args, env, cwd], slot);
  const lacking = ["dir", "trial", "port"].find((slot) => told(target, slot) && !told(previous, slot));
  if (lacking)
    throw new UserError(
      `target.previous is not told {{${lacking}}}, as the target is. Its args replace the target's, so repeat it there.`,
    );
}
