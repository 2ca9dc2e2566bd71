import { onTestFinished } from "vitest";
import { resolvePlan } from "../../dist/src/engine/jobs/plan/kind.js";
import { digestOf } from "../../dist/src/engine/plan/digest.js";
import { platform, platformOf } from "../../dist/src/engine/process/platform.js";
import { Workspace } from "../../dist/src/engine/project/workspace.js";
import { RunContext } from "../../dist/src/engine/trial/run-context.js";

/** What planning a target gives, in the project's scratch home. `started` is its command, with `{{dir}}` at /scratch. */
export function planned(project, target, variables = {}, cwd = project.root) {
  const workspace = new Workspace({ cwd, environment: { HOME: project.home, PATH: "/bin", ...variables } });
  const { input, plan, review } = resolvePlan({ target }, workspace, "The plan");
  return {
    pinned: input.target,
    digest: digestOf(plan),
    review: review(),
    get started() {
      const context = new RunContext(plan, workspace);
      return context.command((found) => (found.kind === "slot" ? "/scratch" : context.variables.value(found)));
    },
  };
}

/** Takes this machine for `system` until the test ends. Not for concurrent tests. */
export function pretend(system) {
  const real = { ...platform };
  Object.assign(platform, platformOf(system));
  onTestFinished(() => void Object.assign(platform, real));
}
