// What several views use beside the parts that they share with the reports.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { currentAddress, linkWith } from "./address.js";
import { download, type Failure, failureOf } from "./api.js";
import type { Loading } from "./live.js";

export function Alert({ children }: { children: ComponentChildren }): VNode {
  return (
    <p role="alert" class="alert">
      {children}
    </p>
  );
}

export function Loaded<Value>(props: { query: Loading<Value>; children(data: Value): ComponentChildren }): VNode {
  const { data, failure, isStale } = props.query;
  if (failure) return <Alert>{failure.message}</Alert>;
  if (data === undefined) return <p class="dim loading">Loading…</p>;
  return <div aria-busy={isStale}>{props.children(data)}</div>;
}

/** Names the browser's tab. */
export function Title({ children }: { children: string }): null {
  useLayoutEffect(() => {
    document.title = `${children} · Shakedown`;
  }, [children]);
  return null;
}

export function Empty({ children }: { children: ComponentChildren }): VNode {
  return <p class="empty">{children}</p>;
}

/** `name` is the parameter that says where the list goes on from. The browser's Back leads to the page before. */
export function Pager({ next, name = "after" }: { next: number | undefined; name?: string }): VNode | null {
  const isFirst = currentAddress().query[name] === undefined;
  return isFirst && next === undefined ? null : (
    <nav class="row" aria-label="Pages">
      {!isFirst && <a href={linkWith({ [name]: undefined })}>First page</a>}
      {next !== undefined && <a href={linkWith({ [name]: next })}>Next page</a>}
    </nav>
  );
}

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export const whenText = (time: number): string => (Number.isNaN(new Date(time).getTime()) ? "" : WHEN.format(time));

export function When({ time }: { time: number }): VNode {
  return <span class="dim when">{whenText(time)}</span>;
}

/** A filter, kept in the address as `name`. */
export function Choice(props: {
  label: string;
  name: string;
  options: ReadonlyArray<[string, string]>;
  value?: string;
}): VNode {
  const { label, name, options, value = currentAddress().query[name] ?? "" } = props;
  return (
    <label>
      {label}{" "}
      <select
        value={value}
        onChange={({ currentTarget }) => location.replace(linkWith({ [name]: currentTarget.value, after: undefined }))}
      >
        {options.map(([option, text]) => (
          <option key={option} value={option}>
            {text}
          </option>
        ))}
      </select>
    </label>
  );
}

export interface Doing {
  isBusy: boolean;
  failure?: Failure;
  /** A handler that does the work, unless some is under way. */
  handler(work: () => Promise<unknown>): (event: Event) => void;
}

export function useDoing(): Doing {
  const [state, setState] = useState<Omit<Doing, "handler">>({ isBusy: false });
  return {
    ...state,
    handler: (work) => (event) => {
      event.preventDefault();
      // Run takes the place of Approve, and the second half of a double click must not press it.
      if (state.isBusy || (event instanceof MouseEvent && event.detail > 1)) return;
      setState({ isBusy: true });
      work().then(
        () => setState({ isBusy: false }),
        (error) => setState({ isBusy: false, failure: failureOf(error) }),
      );
    },
  };
}

/** It is never `disabled`, which would take the keyboard's focus from it. */
export function Button(props: {
  doing: Doing;
  work(): Promise<unknown>;
  isMain?: boolean;
  children: ComponentChildren;
}): VNode {
  const { doing, work, isMain, children } = props;
  return (
    <button
      type="button"
      class={isMain ? "main" : undefined}
      aria-disabled={doing.isBusy}
      onClick={doing.handler(work)}
    >
      {children}
    </button>
  );
}

export function Downloads({
  id,
  formats,
  hasBundle,
}: {
  id: string;
  formats: readonly string[];
  hasBundle?: boolean;
}): VNode {
  const doing = useDoing();
  return (
    <>
      <div class="row">
        <span class="dim">Download</span>
        {formats.map((format) => (
          <Button key={format} doing={doing} work={() => download("report", { id, format })}>
            {format}
          </Button>
        ))}
        {hasBundle && (
          <Button doing={doing} work={() => download("bundle", { id })}>
            bundle
          </Button>
        )}
      </div>
      {doing.failure && <Alert>{doing.failure.message}</Alert>}
    </>
  );
}
