import { render, type VNode } from "preact";
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { Badge } from "../../engine/report/html/parts.js";
import { type Address, linkTo, useAddress } from "./address.js";
import { PULSE, usePulse } from "./live.js";
import { CompareView } from "./views/compare.js";
import { ConversationsView, ReviewView } from "./views/conversations.js";
import { FindingView } from "./views/finding.js";
import { LocksView, LockView } from "./views/locks.js";
import { PlanView } from "./views/plan.js";
import { PlansView } from "./views/plans.js";
import { RecordingsView, RecordingView } from "./views/recordings.js";
import { RunView } from "./views/run.js";
import { RunsView } from "./views/runs.js";
import { TrialView } from "./views/trial.js";
import { Alert, Title } from "./widgets.js";

type View = (address: Address) => VNode;

/** Each heading of the navigation with its views. The first is where the heading leads. */
const SECTIONS: Record<string, Record<string, View>> = {
  Runs: { runs: RunsView, run: RunView, finding: FindingView, trial: TrialView, compare: CompareView },
  Plans: { plans: PlansView, plan: PlanView },
  Recordings: { recordings: RecordingsView, recording: RecordingView },
  Conversations: { conversations: ConversationsView, review: ReviewView },
  Locks: { locks: LocksView, lock: LockView },
};
const VIEWS = new Map(Object.values(SECTIONS).flatMap((views) => Object.entries(views)));

function Page(address: Address): VNode {
  const [error] = useErrorBoundary();
  const Shown = VIEWS.get(address.view);
  if (Shown && !error) return <Shown {...address} />;
  return (
    <>
      <Title>Not shown</Title>
      <Alert>
        {error ? `This cannot be shown: ${error}.` : "The UI has no such page."}{" "}
        <a href={linkTo("runs")}>See the runs.</a>
      </Alert>
    </>
  );
}

function App(): VNode {
  const [address, pulse] = [useAddress(), usePulse()];
  const { view, id, query } = address;
  const subject = JSON.stringify([view, id, query.file, query.digest, query.a, query.b]);
  const main = useRef<HTMLElement>(null);
  // As after a link to another document, the keyboard and a screen reader go on from the top of the new view.
  useLayoutEffect(() => {
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [subject]);
  return (
    <PULSE.Provider value={pulse}>
      <nav class="top" aria-label="Sections">
        <b>Shakedown</b>
        {Object.entries(SECTIONS).map(([heading, views]) => (
          <a
            key={heading}
            href={linkTo(Object.keys(views)[0] ?? "")}
            aria-current={Object.hasOwn(views, view) ? "page" : undefined}
          >
            {heading}{" "}
            {heading === "Plans" && pulse.waiting > 0 && <Badge tone="inconclusive">{pulse.waiting} waiting</Badge>}
          </a>
        ))}
        <span class="dim">{pulse.project}</span>
      </nav>
      <main ref={main} tabIndex={-1}>
        {pulse.failure && <Alert>{pulse.failure.message}</Alert>}
        <Page key={subject} {...address} />
      </main>
    </PULSE.Provider>
  );
}

render(<App />, document.body);
