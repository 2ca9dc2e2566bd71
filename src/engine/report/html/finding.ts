import { count } from "../../base/quote.js";
import { lines, type Markup, markup } from "../markup.js";
import type { Moment, ReportedFinding, StateDifference, Timeline } from "../report.js";
import { findingFacts, levelOf, placeOf } from "../words.js";
import { badge, facts } from "./parts.js";

const MOST_UNFOLDED = 3;
const ARROWS: Record<Moment["way"], string> = { to: "→", from: "←", note: "•" };
const SIGNS = { healthy: "−", failing: "+", gap: "⋯" } as const;

function timelineOf({ trial, moments }: Timeline, open: boolean): Markup {
  const sessions = new Set(moments.flatMap((moment) => (typeof moment === "number" ? [] : (moment.session ?? []))));
  const rows = moments.map((moment) => {
    if (typeof moment === "number")
      return markup`<li class="dim">${count(moment, "event")} left out: <code>shakedown inspect ${trial}</code></li>`;
    const { at, way, session, title, body, fault, proof } = moment;
    return markup`<li class="${fault && "acted "}${proof && "proof"}"><details><summary><time>${Math.round(at)} ms</time><b>${sessions.size > 1 && session !== undefined && `${session} `}${ARROWS[way]} ${title}</b><code>${body}</code></summary></details></li>`;
  });
  // The handshake and the like are folded away, so that the fault is in view.
  const first = moments.findIndex((moment) => typeof moment !== "number" && (moment.fault || moment.proof));
  const lead = rows.splice(0, first > MOST_UNFOLDED ? first - 1 : 0);
  const folded = markup`<li class="lead"><details><summary>What came before</summary><ol>${lines(lead)}</ol></details></li>`;
  return markup`<details${open && " open"}><summary>Timeline of ${trial}</summary>
<p class="dim">→ to the target, ← from it. <span class="badge acted">The fault</span> is shaded; a bar marks the proof.</p>
<ol class="timeline">${lead.length > 0 && folded}${lines(rows)}</ol></details>`;
}

function stateOf({ against, lines: changed, leftOut }: StateDifference, open: boolean): Markup {
  const rows = changed.map(({ side, text }) => markup`<div class="${side}">${SIGNS[side]} ${text}</div>`);
  const body =
    rows.length > 0
      ? markup`<p class="dim">− only after ${against}, + only here. Times and ids are ignored.</p><div class="difference">${rows}</div>`
      : markup`<p class="dim">None: it ends as it does after ${against}, but for times, ids and tokens.</p>`;
  return markup`<details${open && " open"}><summary>The state's difference</summary>${body}${leftOut > 0 && markup`<p class="dim">${count(leftOut, "more line")}: <code>shakedown compare</code> shows them.</p>`}</details>`;
}

export function findingCard(finding: ReportedFinding, open: boolean): Markup {
  const { id, check, level, accepted, summary, timeline, state } = finding;
  const status = accepted !== undefined ? "skipped" : level === "error" ? "fail" : "inconclusive";
  return markup`<section id="${id}">
<h2>${badge(status, levelOf(finding))} ${check} <span class="dim">${[placeOf(finding), id].filter(Boolean).join(" · ")}</span></h2>
<p>${summary}</p>
${facts(findingFacts(finding))}
${timeline && timelineOf(timeline, open)}
${state && stateOf(state, open)}
</section>`;
}
