import { type Content, type Markup, markup } from "../markup.js";
import type { CiStatus } from "../report.js";
import type { Pair } from "../words.js";

/** The word says it, so colour is never the only sign. */
export function badge(status: CiStatus, word: string): Markup {
  return markup`<span class="badge ${status}">${word}</span>`;
}

export function panel(title: string, body: Content): Markup {
  return markup`<section><h2>${title}</h2>${body}</section>`;
}

export function facts(pairs: readonly Pair[]): Markup {
  return markup`<dl>${pairs.map(([label, text]) => markup`<dt>${label}</dt><dd>${text}</dd>`)}</dl>`;
}

/** Each row is led by its heading. */
export function table(head: readonly Content[], rows: readonly Content[][]): Markup {
  const body = rows.map(
    ([name, ...cells]) =>
      markup`<tr><th scope="row">${name}</th>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`,
  );
  return markup`<div class="scroll"><table><thead><tr>${head.map((name) => markup`<th scope="col">${name}</th>`)}</tr></thead><tbody>${body}</tbody></table></div>`;
}
