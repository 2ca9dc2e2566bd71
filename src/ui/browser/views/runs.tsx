import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { type Address, linkTo, linkWith, numberIn } from "../address.js";
import type { InputOf, Queries } from "../api.js";
import { useQuery } from "../live.js";
import { Choice, Empty, Loaded, Pager, Title } from "../widgets.js";
import { RunList } from "./run-parts.js";

const VERDICTS = ["fail", "inconclusive", "pass", "running"];
const KINDS = ["plan", "regression", "command", "minimize", "bisect"];
const optionsOf = (names: readonly string[]): Array<[string, string]> => [
  ["", "any"],
  ...names.map((name): [string, string] => [name, name]),
];

function Search({ text }: { text: string }): VNode {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent): void => {
      if (event.key !== "/" || event.target === field.current) return;
      event.preventDefault();
      field.current?.focus();
    };
    addEventListener("keydown", focusOnSlash);
    return () => removeEventListener("keydown", focusOnSlash);
  }, []);
  return (
    <input
      ref={field}
      type="search"
      aria-label="Search"
      placeholder="Search servers, checks, faults and ids ( / )"
      maxLength={300}
      value={text}
      onInput={({ currentTarget }) => location.replace(linkWith({ text: currentTarget.value, after: undefined }))}
    />
  );
}

export function RunsView({ query }: Address): VNode {
  const { text = "", kind, after } = query;
  const verdict = query.verdict as InputOf<Queries["runs"]>["verdict"];
  const runs = useQuery("runs", { text, kind, verdict, after: numberIn(after) });
  /** The runs that are ticked, each as `START:ID`, so that the older can be the base. */
  const picked = query.picked?.split(",") ?? [];
  const [a, b] = picked.toSorted().map((one) => one.split(":")[1]);
  const toggle = (one: string): void => {
    const now = picked.includes(one) ? picked.filter((other) => other !== one) : [...picked.slice(-1), one];
    location.replace(linkWith({ picked: now.join(",") }));
  };
  return (
    <section>
      <Title>Runs</Title>
      <h1>Runs</h1>
      <search class="row">
        <Search text={text} />
        <Choice label="Verdict" name="verdict" options={optionsOf(VERDICTS)} />
        <Choice label="Kind" name="kind" options={optionsOf(KINDS)} />
        {b ? (
          <a href={linkTo("compare", "", { a, b })}>Compare the two</a>
        ) : (
          <span class="dim">Tick {a ? "another" : "two"} to compare them.</span>
        )}
      </search>
      <Loaded query={runs}>
        {({ items, next }) => (
          <>
            {items.length > 0 ? (
              <RunList
                runs={items}
                lead={({ id, started }) => (
                  <input
                    type="checkbox"
                    aria-label={`Compare ${id}`}
                    checked={picked.includes(`${started}:${id}`)}
                    onChange={() => toggle(`${started}:${id}`)}
                  />
                )}
              />
            ) : text || kind || verdict || after ? (
              <Empty>
                No run fits. <a href={linkTo("runs")}>Show all.</a>
              </Empty>
            ) : (
              <Empty>
                No runs yet. Start one with <code>shakedown check -- node server.js</code>, or from{" "}
                <a href={linkTo("plans")}>a plan in this project</a>. It will appear here as it goes.
              </Empty>
            )}
            <Pager next={next} />
          </>
        )}
      </Loaded>
    </section>
  );
}
