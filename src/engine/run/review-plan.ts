import type { Plan, Scenario, TargetInput } from "../model/plan.js";
import type { CodeRedactor } from "../secrets/code.js";
import type { Redactor } from "../secrets/redactor.js";

type Started = Pick<TargetInput, "command" | "args" | "env">;

/** Only the fields that are given. A previous version may have arguments alone, for the `usual` command. */
function shownStart({ command, args, env }: Started, code: CodeRedactor, usual: string = ""): Started {
  const [program, ...rest] = code.command([command ?? usual, ...(args ?? [])]);
  return {
    ...(command && { command: program }),
    ...(args && { args: rest }),
    ...(env && { env: code.variables(env) }),
  };
}

/** A plan as its review shows it: redacted, but for what may be run. `runnable` names each scenario's files that may be. */
export function shownPlan(
  plan: Plan,
  runnable: ReadonlyArray<ReadonlySet<string>>,
  redactor: Redactor,
  code: CodeRedactor,
): Plan {
  const { target } = plan;
  const shownScenario = (scenario: Scenario, at: number): Scenario => {
    const { files, observe, expect } = scenario;
    const shown = redactor.value(scenario);
    const texts = Object.entries(files).map(([name, text]) =>
      runnable[at]?.has(name) ? [name, code.script(text)] : [redactor.text(name), redactor.text(text)],
    );
    shown.files = Object.fromEntries(texts);
    if (observe?.command) shown.observe = { ...shown.observe, command: code.command(observe.command) };
    if (typeof expect.invariant === "object")
      shown.expect.invariant = { command: code.command(expect.invariant.command) };
    return shown;
  };
  return {
    ...plan,
    target: {
      ...redactor.value(target),
      ...shownStart(target, code),
      fileEnv: code.variables(target.fileEnv),
      prepare: target.prepare && code.command(target.prepare),
      cleanup: target.cleanup && code.command(target.cleanup),
      previous: target.previous && {
        ...redactor.value(target.previous),
        ...shownStart(target.previous, code, target.command),
      },
    },
    scenarios: plan.scenarios.map(shownScenario),
  };
}
