import { delimiter, isAbsolute, normalize, sep } from "node:path";
import { MAX_DEPTH } from "../base/document.js";
import { type JsonObject, mapStrings, nestsDeeper, objectOf } from "../base/json.js";
import { escapeRegExp, quote } from "../base/quote.js";
import { UserError } from "../base/user-error.js";
import { asMeant, validate } from "../base/validate.js";
import type { Carried, Observe, Plan, Scenario, Target, ToolCall } from "../model/plan.js";
import { ROOT_VARIABLE } from "../project/files.js";
import { containmentOf, isContained } from "./containment.js";
import { checkInvariant } from "./invariant.js";
import { checkSlots, isPerCall, usesSlot } from "./placeholders.js";
import { PLAN_VERSION, type PlanInput, planSchema, type ScenarioInput } from "./schema.js";
import { refuseInlineSecrets } from "./secrets.js";
import { type ResolvedTarget, resolveTarget } from "./target.js";
import { readTemplate } from "./template.js";
import { completeUpstream, refuseUpstreamSlot } from "./upstream/upstream.js";
import type { Variables } from "./variables.js";

export const MAX_PLAN_BYTES: number = 8 * 1024 * 1024;
const TRIAL_SLOTS = ["dir", "trial", "port", "upstream"];

/** Checks what an author wrote, and writes the project root as a variable. The result is safe to store. */
export function readPlan(raw: unknown, what: string, root: string): PlanInput {
  if (nestsDeeper(raw, MAX_DEPTH))
    throw new UserError(`${what} nests more than ${MAX_DEPTH} levels deep, which is the limit.`);
  if ((JSON.stringify(raw) ?? "").length > MAX_PLAN_BYTES)
    throw new UserError(`${what} is larger than the limit of 8 MiB.`);
  const { $schema: _, ...fields } = objectOf(raw);
  refuseNewer(fields, PLAN_VERSION, what);
  // With no target, resolving it lists the servers that the project has.
  const plan = validate(planSchema, asMeant(planSchema, { ...fields, target: fields.target ?? {} }), what);
  refuseInlineSecrets(plan);
  return portable(plan, root);
}

export function refuseNewer(document: JsonObject, known: number, what: string): void {
  if (typeof document.version !== "number" || document.version <= known) return;
  throw new UserError(
    `${what} has version ${document.version}; this Shakedown reads up to ${known}. Upgrade Shakedown.`,
  );
}

/** Writes each absolute path inside the project from `${workspaceFolder}`. */
export function portable<T>(value: T, root: string): T {
  if (root === sep) return value;
  const atRoot = new RegExp(`(?<![\\w.}\\\\-])${escapeRegExp(root)}(?=$|[/\\\\])`, "g");
  return mapStrings(value, (text) => text.replace(atRoot, () => ROOT_VARIABLE));
}

export function completePlan(
  input: PlanInput,
  root: string,
  variables: Variables,
  carried: Carried = {},
): { plan: Plan } & Omit<ResolvedTarget, "target"> {
  const { target, ...told } = resolveTarget(input.target, root, variables);
  const timeoutMs = input.limits?.timeoutMs ?? 10_000;
  // A confined target has no other way out.
  const upstream = input.upstream ?? (input.confine && target.command !== undefined ? {} : undefined);
  const plan: Plan = {
    target: {
      ...portable(target, root),
      fileEnv: target.fileEnv,
      config: target.config && relativeTo(root, target.config),
    },
    scenarios: completeScenarios(input.scenarios ?? []),
    faults: input.faults ? [...new Set(input.faults)] : "default",
    limits: { timeoutMs, startMs: Math.max(timeoutMs, 10_000), retries: 1, repeat: 1, ...input.limits },
    seed: input.seed ?? 1,
    evidence: input.evidence ?? "full",
    accepted: input.accepted,
    template:
      target.template === undefined ? undefined : (carried.template ?? readTemplate(target.template, root, variables)),
    upstream: upstream && completeUpstream(upstream, target, root, variables, carried),
    confine: input.confine || undefined,
    containment: input.confine ? containmentOf(target, root, variables.get("PATH")?.split(delimiter) ?? []) : undefined,
  };
  refuseUpstreamSlot(plan);
  checkPrivate(plan);
  const unread = plan.scenarios.findIndex((one) => typeof one.expect.invariant === "string" && !observerOf(plan, one));
  if (unread !== -1)
    throw new UserError(`scenarios[${unread}].expect.invariant has no state to be true of. Add an observe.`);
  return { plan, ...told };
}

function checkPrivate({ target, scenarios }: Plan): void {
  for (const [index, { expect, observe }] of scenarios.entries()) {
    const place = `scenarios[${index}].expect.private`;
    if (expect.private && target.url === undefined)
      throw new UserError(
        `${place} needs a target with a url: on stdio each client has a process of its own. Remove it.`,
      );
    if (expect.private && !observe?.tool && !observe?.resource)
      throw new UserError(
        `${place} needs a state that each session reads for itself. Give observe a tool or a resource.`,
      );
  }
}

function relativeTo(root: string, path: string): string {
  return normalize(path.startsWith(root + sep) ? path.slice(root.length + 1) : path).replaceAll(sep, "/");
}

function completeScenarios(inputs: readonly ScenarioInput[]): Scenario[] {
  const taken = new Set<string>();
  return inputs.map((input, index) => {
    const place = `scenarios[${index}]`;
    if (input.name && taken.has(input.name))
      throw new UserError(`${place}: the name ${quote(input.name)} is taken. Rename one.`);
    const name = input.name ?? (taken.has(input.call.tool) ? `${input.call.tool}-${index + 1}` : input.call.tool);
    taken.add(name);
    const complete = (call: ToolCall): Required<ToolCall> => ({ tool: call.tool, arguments: call.arguments ?? {} });
    const scenario: Scenario = {
      name,
      files: input.files ?? {},
      setup: (input.setup ?? []).map(complete),
      call: complete(input.call),
      alongside: input.alongside?.map(complete),
      observe: input.observe?.tool ? { arguments: {}, ...input.observe } : input.observe,
      // What is private to a session ends with it.
      expect: input.expect?.private ? { ...input.expect, durable: false } : (input.expect ?? {}),
    };
    checkScenario(scenario, place);
    return scenario;
  });
}

function checkScenario({ files, setup, call, alongside, observe, expect }: Scenario, place: string): void {
  checkSlots(files, `${place}.files`, ["dir", "trial", "upstream"]);
  for (const [index, step] of setup.entries())
    checkSlots(step, `${place}.setup[${index}]`, [...TRIAL_SLOTS, "token"], index);
  for (const [field, value] of Object.entries({ call, alongside, observe, expect })) {
    checkSlots(value, `${place}.${field}`, [...TRIAL_SLOTS, "token", "n"], setup.length);
  }
  checkSlots(observe?.ignore, `${place}.observe.ignore`, ["dir", "trial"]);
  checkSlots(
    expect.invariant,
    `${place}.expect.invariant`,
    isPerCall(observe) ? [...TRIAL_SLOTS, "token", "n"] : TRIAL_SLOTS,
    setup.length,
  );
  if (typeof expect.invariant === "string") checkInvariant(expect.invariant, `${place}.expect.invariant`);
  for (const path of [...Object.keys(files), ...(observe?.files ? [observe.files] : [])]) {
    const inside = normalize(path.replace(/^\{\{dir\}\}/, "."));
    if (isAbsolute(inside) || inside.split(/[/\\]/)[0] === ".." || inside.startsWith("${")) {
      throw new UserError(
        `${place}: the path ${quote(path)} leaves {{dir}}. Write it relative to {{dir}}, with no "..".`,
      );
    }
  }
}

/** Whether we start the target, and tell it the value of one of these slots. */
export function isToldOf({ command, args, env, cwd, url, headers }: Target, ...slots: string[]): boolean {
  return command !== undefined && usesSlot([command, args, env, cwd, url, headers], ...slots);
}

/**
 * Isolated: it is contained, or is told to keep its data in `{{dir}}` or under `{{trial}}`, and no request of its is forwarded. That is
 * the user's claim, which the controls test.
 */
export function isIsolated(plan: Pick<Plan, "target" | "upstream" | "containment">): boolean {
  return (isContained(plan) || isToldOf(plan.target, "dir", "trial")) && plan.upstream?.forward === undefined;
}

/** Whether the files that its target writes are among those that a trial reads. */
export function keepsFilesInView(plan: Plan): boolean {
  return isContained(plan) || isToldOf(plan.target, "dir");
}

/** How a scenario's state is read, if it can be. */
export function observerOf(plan: Plan, scenario: Scenario): Observe | undefined {
  const usesDir = keepsFilesInView(plan) || usesSlot([scenario.setup, scenario.call], "dir");
  const { ignore, ...given } = scenario.observe ?? {};
  if (Object.keys(given).length > 0) return scenario.observe;
  const upstream = plan.upstream && true;
  return usesDir || upstream ? { files: usesDir ? "." : undefined, upstream, ignore } : undefined;
}
