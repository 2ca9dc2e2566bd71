import type { VNode } from "preact";
import type { Store } from "../../../../store/store.js";
import { count } from "../../base/quote.js";
import { visibleStrings } from "../../base/visible-strings.js";
import { storedFinding, summaryOf } from "../../query/run.js";
import { pictureOf, type TrialPicture } from "../../query/timeline/timeline.js";
import { gridOf } from "../grid.js";
import { FindingTitle } from "../html/finding.js";
import { htmlPage } from "../html/page.js";
import { Badge, Facts, joined, Panel } from "../html/parts.js";
import { Records } from "../html/records.js";
import { CallTable, ClaimsPanel, GonePanel, GridPanel, NotTestedPanel, StatePanel } from "../html/tables.js";
import { Frames, Timeline } from "../html/timeline.js";
import type { Report, ReportedFinding, Section, Sources } from "../report.js";
import { findingFacts, sectionFacts, tallyOf } from "../words.js";

/** With no script, the frames of every bar are in the page, and the style shows those that the address names. */
function Evidence({ id, picture, isOpen }: { id: string; picture: TrialPicture; isOpen: boolean }): VNode {
  const { trial, lanes, cuts, frames } = picture;
  const groups = [...lanes.flatMap(({ spans }) => spans.map((span) => span.frames)), ...cuts.map(({ seq }) => [seq])];
  return (
    <details open={isOpen}>
      <summary>Timeline of {trial}</summary>
      <div class="evidence">
        <div>
          <Timeline picture={picture} link={(seq) => `#${id}-${seq}`} />
          {groups.map((group) => (
            <div key={group[0]} id={`${id}-${group[0]}`} class="when-named">
              <Frames frames={frames.filter(({ seq }) => group.includes(seq))} />
            </div>
          ))}
        </div>
        <Records picture={picture} />
      </div>
    </details>
  );
}

function FindingCard({ finding, store, isOpen }: { finding: ReportedFinding; store?: Store; isOpen: boolean }): VNode {
  const stored = store && storedFinding(store, finding.id);
  const picture = stored && pictureOf(store, stored.finding);
  return (
    <section id={finding.id}>
      <h2>
        <FindingTitle finding={finding} />
      </h2>
      <p>{finding.summary}</p>
      <Facts pairs={findingFacts(finding)} />
      {picture && <Evidence id={finding.id} picture={visibleStrings(picture)} isOpen={isOpen} />}
    </section>
  );
}

function Run({ section, store }: { section: Section; store?: Store }): VNode {
  const { standing, verdict, target, reason, details, findings, notTested, gone, tools, calls } = section;
  return (
    <article>
      <header class={standing}>
        <h1>
          <Badge tone={standing}>{verdict.toUpperCase()}</Badge> {target}
        </h1>
        <p class="dim">{joined([tallyOf(section), section.file])}</p>
        {[reason, ...details].map((line) => line && <p key={line}>{line}</p>)}
      </header>
      {findings.map((finding, index) => (
        <FindingCard key={finding.id} finding={finding} store={store} isOpen={index === 0} />
      ))}
      <div class="columns">
        <div>
          <GridPanel grid={gridOf(section)} findings={findings} findingLink={(id) => `#${id}`} />
        </div>
        <div>
          <ClaimsPanel tools={tools} />
          <StatePanel states={visibleStrings(summaryOf(store?.runs.get(section.id)).states)} />
          <NotTestedPanel notTested={notTested} />
          <GonePanel gone={gone} />
        </div>
      </div>
      {calls && (
        <Panel title="Calls">
          <CallTable calls={calls} />
        </Panel>
      )}
      <Panel title="Record">
        <Facts pairs={sectionFacts(section)} />
      </Panel>
    </article>
  );
}

export function render(report: Report, { store }: Sources): string {
  const { runs, verdict, standing } = visibleStrings(report);
  const subject = runs.length === 1 ? runs[0]?.target : count(runs.length, "run");
  return htmlPage(
    `${verdict.toUpperCase()} · ${subject}`,
    <main>
      {runs.length > 1 && (
        <h1>
          <Badge tone={standing}>{verdict.toUpperCase()}</Badge> {subject}
        </h1>
      )}
      {runs.map((section, index) => (
        <Run key={index} section={section} store={store} />
      ))}
    </main>,
  );
}
