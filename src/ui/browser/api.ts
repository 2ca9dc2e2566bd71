// Calls to the UI's server, typed by its routes. Addresses are relative, so each carries the secret.
import type { ACTIONS } from "../actions.js";
import type { DOWNLOADS } from "../downloads.js";
import type { QUERIES } from "../queries.js";
import type { Route } from "../route.js";
import type { Problem } from "../server.js";
import { type Parameters, queryText } from "./address.js";

export type Queries = typeof QUERIES;
type Actions = typeof ACTIONS;
type Downloads = typeof DOWNLOADS;

export type InputOf<One> = One extends Route<infer Input, unknown> ? Input : never;
export type OutputOf<One> = One extends Route<unknown, infer Output> ? Output : never;
export type Data<Name extends keyof Queries> = OutputOf<Queries[Name]>;

export class Failure extends Error {
  constructor(
    message: string,
    readonly needsApproval: boolean = false,
  ) {
    super(message);
  }
}

async function send(path: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(path, init).catch(() => {
    throw new Failure("The UI does not answer. Start shakedown ui again, and open the address that it prints.");
  });
  if (response.ok) return response;
  const isJson = response.headers.get("content-type")?.includes("json");
  const problem: Problem = isJson ? await response.json() : { error: await response.text() };
  throw new Failure(problem.error, problem.needsApproval);
}

const post = (path: string, input: unknown): Promise<Response> =>
  send(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(input) });

export async function read<Name extends keyof Queries>(name: Name, input: InputOf<Queries[Name]>): Promise<Data<Name>> {
  return (await send(`api/${name}${queryText(input as Parameters)}`)).json();
}

export async function act<Name extends keyof Actions>(
  name: Name,
  input: InputOf<Actions[Name]>,
): Promise<OutputOf<Actions[Name]>> {
  return (await post(`api/${name}`, input)).json();
}

/** Not as a link, so that a refusal can be shown in the page. */
export async function download<Name extends keyof Downloads>(
  name: Name,
  input: InputOf<Downloads[Name]>,
): Promise<void> {
  const response = await post(`download/${name}`, input);
  const link = document.createElement("a");
  link.download = /filename="(.*)"/.exec(response.headers.get("content-disposition") ?? "")?.[1] ?? name;
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export const failureOf = (error: unknown): Failure => (error instanceof Failure ? error : new Failure(String(error)));
