// The page of `review`. All that was captured goes in as text, and never into an address or a class.
import { count, duration } from "../base/quote.js";
import { type AgentOutcome, wentWrong } from "../model/conversation.js";
import type { ShownCall } from "../query/agent-calls.js";
import type { Review, ReviewedConversation, ReviewedFile, ReviewedSpec, ReviewedTurn } from "../query/review.js";
import { htmlPage } from "./html/page.js";
import { badge, panel } from "./html/parts.js";
import { REVIEW_STYLE } from "./html/review-style.js";
import { type Content, lines, type Markup, markup } from "./markup.js";
import type { CiStatus } from "./report.js";

/** In the lists at the top. The others are folded. */
const MOST_UNFOLDED = 8;

const OUTCOMES: Record<AgentOutcome, [CiStatus, string]> = {
  ok: ["pass", "ok"],
  error: ["fail", "failed"],
  lost: ["inconclusive", "no answer"],
  unknown: ["skipped", "unknown"],
  "not-run": ["skipped", "not run"],
};

export function reviewTally({ conversations, sourceOfTruth, resent, failed }: Review): string[] {
  const turns = conversations.flatMap((one) => one.turns);
  const specs = new Set(sourceOfTruth.map(({ file }) => file)).size;
  return [
    count(turns.length, "turn"),
    count(
      turns.reduce((sum, { calls }) => sum + calls.length, 0),
      "call",
    ),
    `${failed.length} failed`,
    ...(resent.length > 0 ? [`${resent.length} sent again`] : []),
    ...(specs > 0 ? [`${count(specs, "specification file")} changed`] : []),
  ];
}

/** Colours are for a terminal, and a tab would be spelt out. */
const linesOf = (text: string): string[] =>
  text
    .replace(/\p{Cc}\[[\d;]*m/gu, "")
    .replaceAll("\t", "    ")
    .split(/\r?\n/);

const block = (text: string): Markup =>
  markup`<div class="difference">${linesOf(text).map((line) => markup`<div>${line || " "}</div>`)}</div>`;

function difference(diff: string | undefined): Markup {
  if (!diff) return markup`<p class="dim">Its difference was not kept.</p>`;
  const tone = (line: string): string => ({ "+": "added", "-": "removed", "@": "dim" })[line[0] ?? ""] ?? "";
  return markup`<div class="difference">${linesOf(diff).map((line) => markup`<div class="${tone(line)}">${line}</div>`)}</div>`;
}

const clock = (time: string): Markup => markup`<time datetime="${time}">${time.slice(11, 19)}</time>`;
const moment = (time: string): Markup =>
  markup`<time datetime="${time}">${time.slice(0, 16).replace("T", " ")} UTC</time>`;

const nameOf = ({ type, server, tool }: ShownCall): string =>
  type === "command" ? "$" : server ? `${server} · ${tool}` : tool;

const AGAIN: Partial<Record<ShownCall["type"], string>> = { mcp: "run --confine --from", command: "repeat --from" };

/** `isTarget`: this is where links to the call lead. */
function callRow(call: ShownCall, isTarget: boolean): Markup {
  const { id, time, type, outcome, input, answer, ms, exitCode, proxied } = call;
  const facts = [id, exitCode !== undefined && `exit ${exitCode}`, proxied && `recorded by the proxy as ${proxied}`];
  const again = wentWrong(call) && AGAIN[type];
  const lead = markup`${clock(time)}${badge(...(OUTCOMES[outcome] ?? OUTCOMES.unknown))}<code><b>${nameOf(call)}</b> ${linesOf(input).join(" ⏎ ")}</code><span class="dim">${ms !== undefined && duration(ms)}</span>`;
  const where = markup`<p class="dim"${isTarget && markup` id="${id}"`}>${facts.filter(Boolean).join(" · ")}${!isTarget && markup` · <a href="#${id}">in its turn</a>`}</p>`;
  return markup`<li><details><summary>${lead}</summary><div class="inside">${where}${answer && block(answer)}${again && markup`<p>To make it again: <code>shakedown ${again} ${id}</code></p>`}</div></details></li>`;
}

function callList(rows: readonly Markup[]): Markup {
  return markup`<ol class="steps">${lines(rows)}</ol>`;
}

function folded(items: readonly Markup[], wrap: (some: readonly Markup[]) => Content = lines): Markup {
  const rest = items.slice(MOST_UNFOLDED);
  return markup`${wrap(items.slice(0, MOST_UNFOLDED))}${rest.length > 0 && markup`<details><summary>${rest.length} more</summary>${wrap(rest)}</details>`}`;
}

function specCard({ file, summary, diff, after, insteadOfCode, conversation, turn }: ReviewedSpec): Markup {
  return markup`<div class="card ${insteadOfCode ? "fail" : "inconclusive"}">
<h3><code>${file}</code> ${insteadOfCode && badge("fail", "instead of the code")}</h3>
<p>${summary} <a href="#${conversation}-${turn}">Turn ${turn} of ${conversation}</a></p>
${after && callList([callRow(after, false)])}${difference(diff)}</div>`;
}

function resentCard({ earlier, later }: Review["resent"][number]): Markup {
  return markup`<div class="card inconclusive"><p>The first may have taken effect. Look for it twice in the data of <b>${later.server ?? "its server"}</b>.</p>
${callList([callRow(earlier, false), callRow(later, false)])}</div>`;
}

function fileRow({ file, diff, call }: ReviewedFile): Markup {
  const marks = (diff ?? "").split("\n").map((line) => line[0]);
  const size =
    diff && markup`+${marks.filter((mark) => mark === "+").length} −${marks.filter((mark) => mark === "-").length}`;
  return markup`<li><details><summary><code><b>${file}</b></code><span class="dim">${!call && "with no edit tool "}${size}</span></summary><div class="inside">${difference(diff)}</div></details></li>`;
}

function turnPart(id: string, { n, started, prompt, files, calls }: ReviewedTurn, isOpen: boolean): Markup {
  const failed = calls.filter(wentWrong).length;
  const amounts = [count(calls.length, "call"), count(new Set(files.map(({ file }) => file)).size, "file")].join(" · ");
  return markup`<details class="turn"${isOpen && markup` open`}><summary>Turn ${n} <span class="dim">${clock(started)} · ${amounts}</span> ${failed > 0 && badge("fail", `${failed} failed`)} <span class="dim prompt">${prompt && linesOf(prompt)[0]?.slice(0, 120)}</span></summary>
<div id="${id}-${n}">${prompt && markup`<h3>Prompt</h3>${block(prompt)}`}
${files.length > 0 && markup`<h3>Files</h3>${callList(files.map(fileRow))}`}
${calls.length > 0 && markup`<h3>Calls</h3>${callList(calls.map((call) => callRow(call, true)))}`}</div></details>`;
}

function conversationPart({ id, agent, started, turns }: ReviewedConversation, index: number): Markup {
  return markup`<section><h2>${agent} <span class="dim">${moment(started)} · ${id}</span></h2>
${lines(turns.map((turn) => turnPart(id, turn, index === 0 && turn === turns.at(-1))))}</section>`;
}

export function reviewPage(review: Review): string {
  const { sourceOfTruth, resent, failed, conversations, notes } = review;
  const isSuspect = sourceOfTruth.some(({ insteadOfCode }) => insteadOfCode);
  const tone = isSuspect
    ? "fail"
    : sourceOfTruth.length + resent.length + failed.length > 0
      ? "inconclusive"
      : "skipped";
  const lead =
    conversations.length === 0
      ? markup`<p>No conversation has been captured. <code>shakedown connect HOST --write</code> sets that up.</p>`
      : markup`<p>${[count(conversations.length, "conversation"), ...reviewTally(review)].join(" · ")}</p>${notes.map((note) => markup`<p class="dim">${note}</p>`)}`;
  return htmlPage(
    "Review",
    lines([
      markup`<header class="${tone}"><h1>What the agents did</h1>${lead}</header>`,
      sourceOfTruth.length > 0 && panel("The source of truth changed", folded(sourceOfTruth.map(specCard))),
      resent.length > 0 && panel("Sent again after an unclear outcome", folded(resent.map(resentCard))),
      failed.length > 0 &&
        panel(
          "What failed",
          folded(
            failed.map((call) => callRow(call, false)),
            callList,
          ),
        ),
      ...conversations.map(conversationPart),
    ]),
    REVIEW_STYLE,
  );
}
