// All that a view shows follows from its address: #/VIEW/ID?name=value.
import { useEffect, useState } from "preact/hooks";

export type Parameters = Readonly<Record<string, string | number | undefined>>;

export interface Address {
  view: string;
  id: string;
  query: Readonly<Record<string, string | undefined>>;
}

export function queryText(parameters: Parameters): string {
  const given = Object.entries(parameters).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return given.length === 0 ? "" : `?${new URLSearchParams(given)}`;
}

export function linkTo(view: string, id: string = "", query: Parameters = {}): string {
  return `#/${view}${id && `/${encodeURIComponent(id)}`}${queryText(query)}`;
}

export function currentAddress(): Address {
  const [, view = "", id = "", query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { view: view || "runs", id, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** This view with some of its parameters changed. */
export function linkWith(changes: Parameters): string {
  const { view, id, query } = currentAddress();
  return linkTo(view, id, { ...query, ...changes });
}

export function useAddress(): Address {
  const [, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = (): void => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  return currentAddress();
}

export const numberIn = (text: string | undefined): number | undefined =>
  /^\d+$/.test(text ?? "") ? Number(text) : undefined;
