// The files of this folder, but for page.tsx, run in the UI's browser too. So they import nothing of Node's.
import type { ComponentChildren, VNode } from "preact";
import type { CiStatus } from "../report.js";
import type { Pair } from "../words.js";

export type Tone = CiStatus | "acted" | "running";

/** The word says it, so colour is never the only sign. */
export function Badge({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return <span class={`badge ${tone}`}>{children}</span>;
}

export function Panel({ title, children }: { title: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Facts({ pairs }: { pairs: readonly Pair[] }): VNode {
  return <dl>{pairs.map(([label, text]) => [<dt key="label">{label}</dt>, <dd key="text">{text}</dd>])}</dl>;
}

/** The part of a page that may be wider or taller than its room. It takes the focus, so that keys can scroll it. */
export function Scroll({ name, children }: { name?: string; children: ComponentChildren }): VNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: see above
    <div class={name ? `scroll ${name}` : "scroll"} tabIndex={0}>
      {children}
    </div>
  );
}

export interface TableRow {
  key: string | number;
  /** The first is the row's heading. */
  cells: readonly ComponentChildren[];
}

export function Table(props: { head: readonly ComponentChildren[]; rows: readonly TableRow[]; name?: string }): VNode {
  return (
    <Scroll name={props.name}>
      <table>
        <thead>
          <tr>
            {props.head.map((name, column) => (
              <th key={column} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map(({ key, cells: [name, ...cells] }) => (
            <tr key={key}>
              <th scope="row">{name}</th>
              {cells.map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroll>
  );
}

/** Text of any length, with its line breaks. */
export function Block({ children }: { children: ComponentChildren }): VNode {
  return (
    <Scroll name="block">
      <pre>{children}</pre>
    </Scroll>
  );
}

export const joined = (parts: ReadonlyArray<string | false | undefined>): string => parts.filter(Boolean).join(" · ");
