// What a review says of a plan's `upstream`.
import { basename } from "node:path";
import { count } from "../base/quote.js";
import type { Plan } from "../model/plan.js";
import { fillText } from "../plan/placeholders.js";
import type { MadeUp } from "../plan/upstream/credentials.js";
import { databasePortsOf } from "../plan/upstream/databases.js";
import type { Variables } from "../plan/variables.js";
import { CONDUIT } from "../process/conduit.js";
import { hasNetworkNamespaces } from "../process/network-namespace.js";
import { shownWord as word } from "../process/shell.js";
import { refusalOf } from "../protocol/http/gate.js";
import type { Redactor } from "../secrets/redactor.js";

interface UpstreamContext {
  variables: Variables;
  allowRemote: readonly string[];
  redactor: Redactor;
  /** Absent with `forward`. */
  madeUp: MadeUp | undefined;
}

export function upstreamLines(plan: Plan, context: UpstreamContext): string[] {
  if (!plan.upstream) return [];
  const { routes = [], har, openapi, forward } = plan.upstream;
  const { redactor, madeUp } = context;
  const sources = [
    routes.length > 0 && count(routes.length, "route"),
    har && word(har),
    openapi && word(openapi),
    forward ? `forwarding to ${word(redactor.text(forward))}` : "a plain REST store",
  ];
  const names = [...new Set(madeUp?.secrets.map(({ name }) => name))];
  return [
    `Its API is a stand-in on loopback, one for each trial, which answers from ${sources.filter(Boolean).join(", then ")}.`,
    "  It is led there by HTTPS_PROXY and by hooks in NODE_OPTIONS and PYTHONPATH, and alone trusts a certificate authority made for the run.",
    `  ${networkLine(plan, context.variables)}`,
    madeUp && `  HOME is scratch${names.length > 0 ? `, and these get made-up values: ${names.join(", ")}` : ""}.`,
    madeUp && madeUp.kept.length > 0 && `  These stay real, for its database: ${madeUp.kept.join(", ")}.`,
    forward && `  ${forwardLine(forward, context)}`,
  ].filter((line) => typeof line === "string");
}

function networkLine(plan: Plan, variables: Variables): string {
  const program = basename(plan.target.command ?? "");
  if (CONDUIT.test(program))
    return `NOT CONFINED: what runs behind ${program} is not led to the stand-in, and may reach the real API.`;
  if (!hasNetworkNamespaces())
    return "NOT CONFINED: this system allows no network namespace, so a client that ignores the proxy and the hooks may reach the real API.";
  const ports = databasePortsOf(plan, variables).map(({ port }) => port);
  const bridged = ports.length > 0 ? `, and for its database these ports of this machine: ${ports.join(", ")}` : "";
  return `It runs in a network namespace, where it can reach only the stand-in${bridged}.`;
}

function forwardLine(forward: string, { variables, allowRemote, redactor }: UpstreamContext): string {
  const address = fillText(
    forward,
    (found) => (found.kind === "variable" && (variables.get(found.name) ?? found.fallback)) || "",
  );
  const [remote, refusal] = [[], allowRemote].map(
    (allowed) => URL.canParse(address) && refusalOf(new URL(address), allowed),
  );
  if (refusal) return `This will be refused: ${redactor.text(refusal)}`;
  return `What is forwarded carries your real credentials${remote ? ", to a host that is not this machine" : ""}, and its writes are real.`;
}
