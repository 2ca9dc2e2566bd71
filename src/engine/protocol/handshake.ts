import { arrayOf, type JsonObject, objectOf, stringOf } from "../base/json.js";
import { quote } from "../base/quote.js";
import { within } from "../base/wait.js";
import type { ServerInfo } from "../model/mcp.js";
import { isModern, LATEST_LEGACY, META, MODERN, REVISIONS, type ToolInfo } from "../model/mcp.js";
import { INITIALIZED } from "./messages.js";
import { type Answer, CLIENT_INFO, type Peer, problemOf } from "./peer.js";
import { MAX_PAGES, ToolPages } from "./tool-pages.js";

/** Silence this long after `server/discover` suggests a legacy server, so `initialize` follows. */
const PROBE_MS = 1000;

/** The handshake failed. The message completes "The target did not start: …". */
export class NoHandshake extends Error {
  constructor(
    message: string,
    readonly answer?: Answer,
    /** It was still starting when its time ran out, so nothing is known of whether it would have. */
    readonly timedOut: boolean = false,
  ) {
    super(message);
  }
}

/** This connection is spoilt by finding out what the target speaks. A fresh one should use these settings. */
export class Redial extends Error {
  constructor(readonly dialect: Dialect) {
    super("The target needs a fresh connection.");
  }
}

/** How to talk to a target. What is absent is detected. */
export interface Dialect {
  protocol?: string;
  transport?: "http" | "sse";
  /** What a modern server answered to `server/discover`. With it, later connections need not ask. */
  discovered?: JsonObject;
  /** The capabilities that it has said it needs. Sessions add to this object as they learn. */
  demanded?: JsonObject;
}

/** Opens the conversation in the dialect's revision, or finds the target's era, and lists its tools. */
export async function handshake(peer: Peer, { protocol, discovered }: Dialect, limitMs: number): Promise<ServerInfo> {
  const { version, result } = await (protocol ? openAs(peer, protocol, limitMs, discovered) : detect(peer, limitMs));
  peer.protocol = version;
  if (!isModern(version)) await peer.notify(INITIALIZED);
  const capabilities = objectOf(result.capabilities);
  const listed = await listTools(peer, "tools" in capabilities);
  peer.tools = listed.tools;
  const server = objectOf(result.serverInfo ?? objectOf(result._meta)[META.server]);
  return { protocol: version, server, capabilities, instructions: result.instructions, opening: result, ...listed };
}

interface Opened {
  version: string;
  result: JsonObject;
}

async function openAs(peer: Peer, protocol: string, timeoutMs: number, discovered?: JsonObject): Promise<Opened> {
  // The modern era has no handshake, so any request shows that the server is up.
  const modern = objectOf(discovered?.capabilities).tools ? "tools/list" : "server/discover";
  const method = isModern(protocol) ? modern : "initialize";
  const params = isModern(protocol)
    ? {}
    : { protocolVersion: protocol, capabilities: peer.capabilities, clientInfo: CLIENT_INFO };
  const answer = await peer.dispatch(peer.compose(method, params, protocol), { timeoutMs, optional: true }).answer;
  if (answer.kind === "error")
    throw new NoHandshake(`it answered ${method} with ${quote(problemOf(answer) ?? "")}`, answer);
  if (answer.kind === "none")
    throw new NoHandshake(
      `${method} got ${answer.why === "timeout" ? `no answer in ${timeoutMs} ms (limits.startMs)` : "no answer"}`,
      answer,
    );
  const version = isModern(protocol) ? protocol : stringOf(answer.result.protocolVersion);
  if (!(REVISIONS as readonly string[]).includes(version) || isModern(version) !== isModern(protocol)) {
    throw new NoHandshake(
      `it answered initialize with the protocol ${quote(version, 40)}, which Shakedown cannot speak there`,
      answer,
    );
  }
  return { version, result: discovered ?? answer.result };
}

function showsModern(answer: Answer | undefined): boolean {
  if (answer?.kind === "result") return arrayOf(answer.result.supportedVersions).includes(MODERN);
  return answer?.kind === "error" && [-32020, -32021].includes(Number(answer.error.code));
}

async function detect(peer: Peer, limitMs: number): Promise<Opened> {
  const probe = peer.dispatch(peer.compose("server/discover", {}, MODERN), {
    timeoutMs: limitMs,
    optional: true,
    probe: true,
  });
  const early = await within(probe.answer, Math.min(PROBE_MS, limitMs));
  if (early?.kind === "result" && showsModern(early)) return { version: MODERN, result: early.result };
  const legacy = showsModern(early)
    ? undefined
    : await openAs(peer, LATEST_LEGACY, limitMs).catch((error: NoHandshake) => error);
  // A slow starter has both requests in its pipe by now, and answers them together.
  const late = early ?? (await within(probe.answer, 50));
  probe.abandon();
  if (!legacy || showsModern(late)) throw new Redial({ protocol: MODERN });
  if (legacy instanceof Error) throw legacy;
  return legacy;
}

async function listTools(peer: Peer, declared: boolean): Promise<{ tools: ToolInfo[]; listProblem?: string }> {
  const pages = new ToolPages();
  const { tools } = pages;
  while (!pages.end) {
    const { cursor } = pages;
    // A server with no tools need not answer, and some with tools forget to declare them.
    const options = declared ? {} : { optional: true, timeoutMs: PROBE_MS };
    const answer = await peer.request("tools/list", cursor === undefined ? {} : { cursor }, options).answer;
    if (answer.kind === "result") pages.add(answer.result);
    else if (answer.kind === "error") pages.refuse();
    if (answer.kind !== "result" && !pages.end) return { tools, listProblem: declared ? problemOf(answer) : undefined };
  }
  if (pages.end === "loops") return { tools, listProblem: "its pages never end: a cursor came twice" };
  return pages.end === "too-long" ? { tools, listProblem: `it has more than ${MAX_PAGES} pages` } : { tools };
}
