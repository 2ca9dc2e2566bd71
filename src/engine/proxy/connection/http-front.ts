import { randomUUID } from "node:crypto";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { isObject, parseJson } from "../../base/json.js";
import { messageOf, UserError } from "../../base/user-error.js";
import { readBody } from "../../protocol/http/client.js";
import { refusalOf } from "../../protocol/http/gate.js";
import { isRequest } from "../../protocol/messages.js";
import type { Connect } from "./ends.js";
import { HttpSession, openStream, STREAM } from "./http-session.js";

/** Clients often leave without a word, so the oldest session makes room. */
const MOST_SESSIONS = 200;
/** Each has a process of the server. */
const MOST_LIVE_SESSIONS = 32;
/** A client that has closed its listening stream, and neither opened another nor called in this time, has left. */
const LEFT_MS = 30_000;
/** The modern era has no sessions: all such requests share one. */
const SESSIONLESS = "";

export interface HttpFront {
  url: string;
  sseUrl: string;
  close(): Promise<void>;
}

function turnDown(response: ServerResponse, status: number, message: string, code: number = -32600): void {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code, message } }));
}

/** A web page can reach loopback too, and a recording is private. */
function isLocal({ headers: { host, origin } }: IncomingMessage): boolean {
  return [`http://${host}`, ...(origin ? [origin] : [])].every(
    (url) => URL.canParse(url) && !refusalOf(new URL(url), []),
  );
}

/** Serves Streamable HTTP at /mcp and the older transport at /sse, on loopback. Each session is a connection. */
export async function serveHttp(connect: Connect, port: number, isLive: boolean = false): Promise<HttpFront> {
  const closing = new Set<Promise<void>>();
  const leaving = new Map<string, NodeJS.Timeout>();
  const sessions = new Map<string, HttpSession>();
  const end = async (id: string): Promise<void> => {
    const session = sessions.get(id);
    sessions.delete(id);
    clearTimeout(leaving.get(id));
    leaving.delete(id);
    if (!session) return;
    const closed = session.close().finally(() => closing.delete(closed));
    closing.add(closed);
    await closed;
  };
  const begin = (id: string): HttpSession => {
    if (sessions.size >= (isLive ? MOST_LIVE_SESSIONS : MOST_SESSIONS)) void end(sessions.keys().next().value ?? "");
    const session = new HttpSession(connect);
    sessions.set(id, session);
    void session.ended?.then(() => (sessions.get(id) === session ? end(id) : undefined));
    return session;
  };
  const listen = (id: string, response: ServerResponse): void => {
    const session = sessions.get(id) as HttpSession;
    session.listening?.end();
    session.listening = response;
    openStream(response);
    response.once("close", () => {
      if (session.listening !== response || !sessions.has(id)) return;
      session.listening = undefined;
      clearTimeout(leaving.get(id));
      leaving.set(id, setTimeout(() => (session.isIdle ? void end(id) : leaving.get(id)?.refresh()), LEFT_MS).unref());
    });
  };

  async function post(request: IncomingMessage, response: ServerResponse, given: string | undefined): Promise<void> {
    const message = parseJson(await readBody(request));
    if (!isObject(message)) return turnDown(response, 400, "The body must be one JSON-RPC message.", -32700);
    const id = given ?? (message.method === "initialize" ? randomUUID() : SESSIONLESS);
    const session = sessions.get(id) ?? begin(id);
    leaving.get(id)?.refresh();
    if (session.stream || !isRequest(message)) {
      response.writeHead(202).end();
      return session.receive(message);
    }
    if (id !== SESSIONLESS) response.setHeader("mcp-session-id", id);
    if (request.headers.accept?.includes(STREAM)) openStream(response);
    session.receive(message, response);
  }

  async function handle(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (!isLocal(request)) return turnDown(response, 403, "Only this machine may connect.");
    const { pathname, searchParams } = new URL(request.url ?? "/", "http://localhost");
    const given = searchParams.get("sessionId") ?? request.headers["mcp-session-id"]?.toString();
    if (given !== undefined && !sessions.has(given)) return turnDown(response, 404, "There is no such session.");
    if (!["/", "/mcp", "/sse", "/message"].includes(pathname)) return turnDown(response, 404, "Use /mcp or /sse.");
    if (request.method === "POST" && pathname !== "/sse") return post(request, response, given);
    if (request.method === "GET" && pathname === "/sse") {
      const id = randomUUID();
      begin(id).stream = response;
      openStream(response);
      response.once("close", () => void end(id)).write(`event: endpoint\ndata: /message?sessionId=${id}\n\n`);
    } else if (request.method === "GET" && given !== undefined && isLive) listen(given, response);
    else if (request.method === "DELETE" && given !== undefined) {
      await end(given);
      response.writeHead(200).end();
    } else response.writeHead(405, { allow: pathname === "/sse" ? "GET" : "POST, DELETE" }).end();
  }

  const server = createServer((request, response) => void handle(request, response).catch(() => response.destroy()));
  try {
    await new Promise<void>((resolve, reject) => server.once("error", reject).listen(port, "127.0.0.1", resolve));
  } catch (error) {
    throw new UserError(
      `Port ${port} cannot be used: ${messageOf(error)}. Choose another, or --port 0 for any free one.`,
    );
  }
  const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/mcp`,
    sseUrl: `${origin}/sse`,
    async close() {
      server.close();
      await Promise.all([...closing, ...[...sessions.keys()].map(end)]);
      server.closeAllConnections();
    },
  };
}
