import { type Markup, markup } from "../markup.js";

export const STYLE: Markup = markup`
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --text: #1c2128; --dim: #59636e; --line: #d9dee4;
  --pass: #14692e; --fail: #b91c28; --inconclusive: #855600; --acted: #6a35c2; --link: #0b5cc4; }
@media (prefers-color-scheme: dark) {
  :root { --page: #0e1116; --card: #171b22; --text: #e3e8ee; --dim: #9aa4b0; --line: #2e353f;
    --pass: #5fd07a; --fail: #ff8a84; --inconclusive: #ecbb4e; --acted: #c6a4ff; --link: #7db7ff; }
}
* { box-sizing: border-box; }
body { max-width: 1440px; margin: 0 auto; padding: 16px; background: var(--page); color: var(--text);
  font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
code, time, .difference, .timeline b { font: 12px/1.6 ui-monospace, Menlo, Consolas, monospace; }
h1 { margin: 0 0 6px; font-size: 22px; }
h2 { margin: 0 0 8px; font-size: 15px; }
h2 .dim { font-weight: 400; }
p { margin: 4px 0; }
a { color: var(--link); font-size: 12px; white-space: nowrap; }
ul, ol { margin: 0; padding: 0; list-style: none; }
ul li + li { margin-top: 6px; }
article + article { margin-top: 36px; }
header, section { margin-bottom: 12px; padding: 12px 16px; background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
header { border-left: 6px solid var(--tone); }
section:target { outline: 2px solid var(--link); }
.dim, dt, time { color: var(--dim); }
.pass { --tone: var(--pass); }
.fail, .healthy { --tone: var(--fail); }
.inconclusive { --tone: var(--inconclusive); }
.skipped, .gap { --tone: var(--dim); }
.failing { --tone: var(--link); }
.acted { --tone: var(--acted); }
.badge, .acted, .healthy, .failing { background: color-mix(in srgb, var(--tone) 14%, transparent); }
.badge { padding: 1px 8px; border-radius: 5px; color: var(--tone); font-size: .88em; font-weight: 600; white-space: nowrap; }
.columns > div { min-width: 0; }
.columns { display: flex; flex-direction: column; }
@media (min-width: 1000px) {
  .columns { flex-direction: row; gap: 12px; }
  .columns > div { flex: 3; }
  .columns > div:first-child { flex: 2; }
}
.scroll { overflow-x: auto; }
.scroll + .scroll { margin-top: 12px; }
table { width: 100%; border-collapse: collapse; overflow-wrap: normal; }
th, td { padding: 3px 12px 3px 0; text-align: left; vertical-align: top; }
thead th { color: var(--dim); font-size: 12px; }
tbody th { font-weight: 400; white-space: nowrap; }
tbody tr { border-top: 1px solid var(--line); }
.calls td { white-space: nowrap; }
.calls code { display: block; min-width: 200px; white-space: normal; overflow-wrap: anywhere; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 2px 12px; margin: 8px 0 0; }
dd { margin: 0; }
summary { cursor: pointer; }
section > details { margin-top: 10px; }
section > details > summary { font-weight: 600; }
.timeline { max-height: 420px; }
.difference { max-height: 200px; }
.timeline, .difference { overflow-y: auto; border: 1px solid var(--line); border-radius: 6px; }
.timeline li { padding: 0 8px; border-left: 3px solid transparent; }
.timeline .proof { border-color: var(--link); }
.timeline summary { display: flex; gap: 0 10px; }
.timeline time { flex: 0 0 62px; text-align: right; }
.timeline b { min-width: 150px; font-weight: 600; }
.timeline li.lead { padding: 0; border: 0; }
.lead > details > summary { display: list-item; padding-left: 11px; color: var(--dim); font-size: 12px; }
.timeline .acted b, .timeline .acted code { color: var(--acted); }
.timeline summary code { flex: 1; min-width: 0; overflow: hidden; color: var(--dim); white-space: nowrap; text-overflow: ellipsis; }
.timeline [open] > summary code, .timeline .acted code { white-space: pre-wrap; }
.difference div { padding: 0 8px; white-space: pre-wrap; }
@media (max-width: 600px) {
  body { padding: 8px; }
  header, section { padding: 10px; }
  dl { display: block; }
  dd { margin-bottom: 6px; }
  .timeline summary { flex-wrap: wrap; }
  .timeline summary code { flex-basis: 100%; }
}
`;
