import { type Markup, markup } from "../markup.js";

/** What the review has beside the reports' style. */
export const REVIEW_STYLE: Markup = markup`
body { max-width: 1100px; }
h3 { margin: 10px 0 4px; font-size: 13px; }
.card { padding-left: 12px; border-left: 3px solid var(--tone); }
.card + .card { margin-top: 14px; }
.card h3 code { font-size: 14px; }
.card .steps { margin: 6px 0; }
.difference { max-height: 320px; }
.added { background: color-mix(in srgb, var(--pass) 16%, transparent); }
.removed { background: color-mix(in srgb, var(--fail) 16%, transparent); }
.steps { border: 1px solid var(--line); border-radius: 6px; }
.steps li + li { border-top: 1px solid var(--line); }
.steps summary { display: flex; gap: 0 10px; align-items: baseline; padding: 3px 8px; }
.steps summary:hover { background: var(--page); }
.steps summary .badge { flex: 0 0 78px; padding: 1px 0; text-align: center; }
.steps summary code { flex: 1; min-width: 0; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
.steps [open] > summary code { white-space: pre-wrap; }
.steps summary .dim { font-size: 12px; white-space: nowrap; }
.inside { padding: 0 8px 8px; font-size: 12px; }
.turn > summary .dim { font-weight: 400; }
.turn[open] > summary .prompt { display: none; }
:target { scroll-margin-top: 80px; }
li:has(:target) { outline: 2px solid var(--link); }
@media (max-width: 600px) {
  .steps summary { flex-wrap: wrap; }
  .steps summary time ~ code { flex-basis: 100%; order: 1; }
}
`;
