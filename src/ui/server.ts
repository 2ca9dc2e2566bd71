// The UI's HTTP server: GET api/NAME reads, POST api/NAME acts, and POST download/NAME gives a file.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { parseJson, stringifyJson } from "../engine/base/json.js";
import { isAdvice, messageOf, UserError } from "../engine/base/user-error.js";
import { visibleStrings } from "../engine/base/visible-strings.js";
import type { Workspace } from "../engine/project/workspace.js";
import { Redactor } from "../engine/secrets/redactor.js";
import { NotApproved } from "../tools/refusals.js";
import type { Context } from "../tools/tool.js";
import { ACTIONS } from "./actions.js";
import { readAssets } from "./assets.js";
import { DOWNLOADS } from "./downloads.js";
import { Guard, LOOPBACK, Refused, SECURITY_HEADERS } from "./guard.js";
import { QUERIES } from "./queries.js";
import type { Route } from "./route.js";

const MOST_BODY_BYTES = 16 * 1024;

/** What the page gets in place of an answer. */
export interface Problem {
  error: string;
  /** It would run, if it were approved. */
  needsApproval?: boolean;
}

interface Answer {
  status?: number;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

const typed = (type: string): Answer["headers"] => ({ "content-type": `${type}; charset=utf-8` });
const json = (value: unknown): Answer => ({
  headers: typed("application/json"),
  body: stringifyJson(visibleStrings(value)),
});

function routeIn<Output>(routes: Record<string, Route<unknown, Output>>, name: string): Route<unknown, Output> {
  const found = Object.hasOwn(routes, name) ? routes[name] : undefined;
  if (found) return found;
  throw new Refused(404, "The UI has no such page.");
}

async function bodyOf(request: IncomingMessage): Promise<unknown> {
  // A form on another site can send any other type without asking first.
  if (!/^application\/json\b/i.test(request.headers["content-type"] ?? "")) throw new Refused(415, "Send JSON.");
  const length = Number(request.headers["content-length"]);
  if (!(length <= MOST_BODY_BYTES)) throw new Refused(413, `Give a Content-Length of at most ${MOST_BODY_BYTES}.`);
  return parseJson(Buffer.concat(await request.toArray()).toString());
}

function problemOf(error: unknown): Answer {
  if (error instanceof Refused)
    return { status: error.status, headers: typed("text/plain"), body: `${error.message}\n` };
  const told = isAdvice(error) ? error.message : `Shakedown failed: ${messageOf(error)}`;
  const problem: Problem = { error: new Redactor().text(told), needsApproval: error instanceof NotApproved };
  return { ...json(problem), status: problem.needsApproval ? 409 : isAdvice(error) ? 400 : 500 };
}

export interface RunningUi {
  /** With the secret. */
  address: string;
  /** An address for a command line, which others may read: it works once. */
  newTicket(): string;
  close(): Promise<void>;
}

/** `port` 0 takes a free one. `signal` cancels the requests that are under way. */
export async function startUi(workspace: Workspace, port: number, signal: AbortSignal): Promise<RunningUi> {
  const assets = readAssets();
  // With no `ask` and nothing `granted`, only a stored approval starts a run.
  const context: Context = { workspace, surface: "cli", approval: "person", signal };
  const server = createServer();
  await once(server.listen(port, LOOPBACK), "listening").catch((error) => {
    throw new UserError(
      `The UI cannot listen on port ${port}: ${messageOf(error)}. Choose another, or leave --port out.`,
    );
  });
  const guard = new Guard((server.address() as AddressInfo).port);

  async function answer(request: IncomingMessage): Promise<Answer> {
    const admitted = guard.admit(request);
    if ("redirect" in admitted) return { status: 303, headers: { location: admitted.redirect } };
    const [, path = "", query] = /^([^?]*)\??(.*)$/s.exec(admitted.path) ?? [];
    const [, group, name = ""] = /^(api|download)\/(.*)$/s.exec(path) ?? [];
    if (request.method === "POST" && group === "download") {
      const file = await routeIn(DOWNLOADS, name).answer(await bodyOf(request), context);
      const disposition = `attachment; filename="${file.name}"`;
      return {
        headers: { "content-type": "application/octet-stream", "content-disposition": disposition },
        body: file.bytes,
      };
    }
    if (request.method === "POST")
      return json(await routeIn<unknown>(ACTIONS, name).answer(await bodyOf(request), context));
    if (request.method !== "GET" && request.method !== "HEAD") throw new Refused(405, "Use GET or POST.");
    const asset = assets.get(path);
    if (asset) return { headers: typed(asset.type), body: asset.body };
    const given = Object.fromEntries(new URLSearchParams(query));
    return json(await routeIn<unknown>(QUERIES, group === "api" ? name : "").answer(given, context));
  }

  server.on("request", async (request: IncomingMessage, response: ServerResponse) => {
    const { status = 200, headers, body } = await answer(request).catch(problemOf);
    response.writeHead(status, { ...SECURITY_HEADERS, ...headers }).end(body);
  });
  return {
    address: guard.address,
    newTicket: () => guard.newTicket(),
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
