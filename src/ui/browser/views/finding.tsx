import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { FindingTitle, toneOfFinding } from "../../../engine/report/html/finding.js";
import { Facts, joined, Panel } from "../../../engine/report/html/parts.js";
import { findingFacts } from "../../../engine/report/words.js";
import { type Address, linkTo, numberIn } from "../address.js";
import { act, type Data } from "../api.js";
import { once, useQuery } from "../live.js";
import { Alert, Button, Downloads, Loaded, Title, useDoing } from "../widgets.js";
import { Evidence } from "./evidence.js";
import { LatestRuns, RunLink, trialLink } from "./run-parts.js";

/** `file` is given where the finding comes from running that regression. */
function Regression({ file, write }: { file: string | undefined; write?(): Promise<unknown> }): VNode {
  const doing = useDoing();
  const { failure } = doing;
  return (
    <>
      <div class="row">
        {file ? (
          <Button isMain doing={doing} work={() => act("verify", { file })}>
            Verify
          </Button>
        ) : (
          write && (
            <Button isMain doing={doing} work={write}>
              Write the regression
            </Button>
          )
        )}
        <span class="dim">
          {file ? "Runs it against the server as it is now." : "Writes a file and a test to commit, and runs them."}
        </span>
      </div>
      {file && (
        <p>
          <a href={linkTo("plan", "", { file })}>{file}</a>
        </p>
      )}
      {failure?.needsApproval && file ? (
        <Alert>
          Nothing was run: this regression needs your approval.{" "}
          <a href={linkTo("plan", "", { file })}>Read its review.</a>
        </Alert>
      ) : (
        failure && <Alert>{failure.message}</Alert>
      )}
      {file && <LatestRuns text={file} kind="regression" />}
    </>
  );
}

function RegressionOf({ finding }: { finding: string }): VNode {
  const regression = useQuery("regression", { finding }, once);
  const [written, setWritten] = useState<{ test?: string; details: string[] }>();
  // Where it may not run, the files are written all the same.
  const write = (): Promise<unknown> => act("regress", { finding }).then(setWritten).finally(regression.refresh);
  return (
    <Loaded query={regression}>
      {({ file }) => (
        <>
          <Regression file={file} write={write} />
          {written && (
            <p role="status">{[`Its test is ${written.test}. Commit both files.`, ...written.details].join(" ")}</p>
          )}
        </>
      )}
    </Loaded>
  );
}

function Accept({
  finding,
  accepted,
  refresh,
}: {
  finding: string;
  accepted: string | undefined;
  refresh(): void;
}): VNode {
  const doing = useDoing();
  const [[reason, setReason], [told, setTold]] = [useState(""), useState("")];
  const accept = async (): Promise<void> => {
    setTold((await act("accept", { finding, reason })).told);
    refresh();
  };
  return accepted !== undefined ? (
    <p role="status">
      <b>Accepted:</b> {accepted} <span class="dim">{told || "Later runs will not fail on it."}</span>
    </p>
  ) : (
    <form onSubmit={doing.handler(accept)}>
      <div class="row">
        <input
          type="text"
          required
          maxLength={2000}
          aria-label="Reason"
          placeholder="Why this failure is acceptable"
          value={reason}
          onInput={({ currentTarget }) => setReason(currentTarget.value)}
        />
        <button type="submit" aria-disabled={doing.isBusy}>
          Accept
        </button>
      </div>
      {doing.failure && <Alert>{doing.failure.message}</Alert>}
    </form>
  );
}

function Finding({
  data,
  chosen,
  refresh,
}: {
  data: Data<"finding">;
  chosen: number | undefined;
  refresh(): void;
}): VNode {
  const { finding, run, picture, canRegress, canAccept, acceptedNow } = data;
  const { id, trials = [], trialCount } = finding;
  return (
    <>
      <Title>{joined([finding.check, run.target])}</Title>
      <header class={toneOfFinding(finding)}>
        <h1>
          <FindingTitle finding={finding} />
        </h1>
        <p>
          <b>{finding.summary}</b>
        </p>
        <p>{finding.observed}</p>
        <RunLink run={run} />
      </header>
      <Panel
        title={
          <>
            Timeline{" "}
            {picture && (
              <a class="dim" href={trialLink(picture.trial)}>
                {picture.trial}
              </a>
            )}
          </>
        }
      >
        <Evidence picture={picture} chosen={chosen} />
      </Panel>
      <div class="columns">
        <div>
          <Panel title="What it rests on">
            <Facts pairs={findingFacts(finding)} />
            {trials.length > 1 && (
              <p class="dim">
                It shows in {trialCount} trials:
                {trials.map((trial) => [
                  " ",
                  <a key={trial} href={trialLink(trial)}>
                    {trial}
                  </a>,
                ])}
              </p>
            )}
          </Panel>
        </div>
        <div>
          <Panel title="What to do">
            {canRegress ? <RegressionOf finding={id} /> : run.kind === "regression" && <Regression file={run.file} />}
            {canAccept && <Accept finding={id} accepted={acceptedNow} refresh={refresh} />}
            <Downloads id={id} formats={[]} hasBundle />
          </Panel>
        </div>
      </div>
    </>
  );
}

export function FindingView({ id, query }: Address): VNode {
  const finding = useQuery("finding", { id }, ({ run }) => run.tone === "running");
  return (
    <Loaded query={finding}>
      {(data) => <Finding data={data} chosen={numberIn(query.event)} refresh={finding.refresh} />}
    </Loaded>
  );
}
