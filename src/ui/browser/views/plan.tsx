import type { VNode } from "preact";
import { Badge, joined, Panel } from "../../../engine/report/html/parts.js";
import { type Address, linkTo } from "../address.js";
import { act, type Data } from "../api.js";
import { once, useQuery } from "../live.js";
import { Alert, Button, Loaded, Title, useDoing } from "../widgets.js";
import { DecisionBadge } from "./plans.js";
import { LatestRuns } from "./run-parts.js";

const APPROVERS: Record<string, string> = {
  ui: "here",
  terminal: "at a terminal",
  elicitation: "in the host's dialog",
};

/** Every request carries the digest of the review that is on the screen, so nothing else can be approved by it. */
function Decision({ plan, file }: { plan: Data<"plan">; file: string | undefined }): VNode {
  const { digest, isolated } = plan;
  const [approval, doing] = [useQuery("approval", { digest }), useDoing()];
  const decide = (name: "approve" | "decline") => () => act(name, { file, digest }).then(approval.refresh);
  const start = async (): Promise<void> => location.assign(linkTo("run", (await act("run", { file, digest })).run));
  const covers = isolated ? "any number of runs, until the plan changes" : "one run, because it acts on real data";
  return (
    <Loaded query={approval}>
      {({ decision, by = "", user }) => {
        const isWaiting = decision === "asked" || decision === "host-declined";
        const isApproved = decision === "approved" && by !== "client";
        return (
          <>
            <p role="status">
              <DecisionBadge decision={decision} by={by} />{" "}
              {isApproved
                ? `By ${user}, ${APPROVERS[by] ?? by}. It covers ${covers}.`
                : decision === "approved"
                  ? `By an agent alone. To run it here, approve it yourself: that covers ${covers}.`
                  : `${isWaiting ? "An agent has asked to run this. " : ""}An approval covers ${covers}.`}
            </p>
            <div class="row">
              <Button isMain doing={doing} work={isApproved ? start : decide("approve")}>
                {isApproved ? "Run" : "Approve"}
              </Button>
              {(isWaiting || decision === "approved") && (
                <Button doing={doing} work={decide("decline")}>
                  Decline
                </Button>
              )}
            </div>
            {doing.failure && (
              <Alert>
                {doing.failure.message}{" "}
                <button type="button" onClick={() => location.reload()}>
                  Read it again
                </button>
              </Alert>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

export function PlanView({ query: { file, digest } }: Address): VNode {
  return (
    <Loaded query={useQuery("plan", { file, digest }, once)}>
      {(plan) => (
        <>
          <Title>{file ?? plan.title}</Title>
          <header class={plan.isolated ? "skipped" : "fail"}>
            <h1>
              {plan.title} <span class="dim">{joined([plan.kind, file])}</span>{" "}
              {!plan.isolated && <Badge tone="fail">real data</Badge>}
            </h1>
            <pre class="plan-review">{plan.review}</pre>
            <p class="dim">
              Digest <code>{plan.digest}</code>
            </p>
            <Decision plan={plan} file={file} />
          </header>
          <Panel title="Its runs">
            <LatestRuns text={plan.digest} />
          </Panel>
        </>
      )}
    </Loaded>
  );
}
