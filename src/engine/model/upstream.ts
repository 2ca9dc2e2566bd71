// The API behind a target: what a plan says of it, what can be done to it, and what a history notes of it.
import type { JsonObject } from "../base/json.js";

/** What a request does at the API. `idempotent`: it writes, and the same request again changes nothing more. */
export const EFFECTS = ["read", "write", "idempotent"] as const;
export type Effect = (typeof EFFECTS)[number];

export interface Route {
  method?: string;
  url: string;
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  text?: string;
  effect?: Effect;
}

export interface UpstreamInput {
  routes?: Route[];
  har?: string;
  openapi?: string;
  forward?: string;
}

export interface ApiAnswer {
  status: number;
  /** Lower-case names. */
  headers: Record<string, string>;
  body: Buffer;
}

/** One entry of a HAR file. */
export interface RecordedExchange {
  method: string;
  url: string;
  /** Lower-case names. */
  headers: Record<string, string>;
  body: string;
  answer: ApiAnswer;
}

/** One method of one path of an OpenAPI file. */
export interface ApiOperation {
  method: string;
  /** As written: `/repos/{owner}/{repo}`. */
  path: string;
  /** The paths of its servers. */
  bases: string[];
  status: number;
  /** Absent where the answer has no body. */
  content?: { type: string; example?: unknown; schema?: unknown };
}

export interface ApiDescription {
  document: JsonObject;
  operations: ApiOperation[];
}

/** A file as it was when the plan was read. A function, so that nothing which walks a plan's text walks the content. */
export interface AnswerFile<Content> {
  /** It stands for the content in the digest. */
  hash: string;
  content(): Content;
}

export interface Upstream extends UpstreamInput {
  harFile?: AnswerFile<RecordedExchange[]>;
  openapiFile?: AnswerFile<ApiDescription>;
}

/** Stands for the stand-in's own address, which differs from trial to trial, in the URLs of a history. */
export const BASE_URL = "{{upstream}}";
/** It is in the body of every failure that has one. */
export const FAILURE_MARKER = "shakedown-injected-failure";
/** The name of the source of a state that holds the writes which the stand-in applied. */
export const API_SOURCE = "upstream";

export function splitUrl(url: string): { origin: string; path: string; query: string } {
  const [, origin = "", path = "", query = ""] = /^((?:\w+:\/\/)?[^/?]*)([^?]*)\??(.*)$/s.exec(url) ?? [];
  return { origin, path: path || "/", query };
}

export interface Failure {
  /** To follow "the API". */
  told: string;
  status?: number;
  /** The API has done the work all the same. */
  applies?: boolean;
  /** The target cannot know whether it has. */
  unclear?: boolean;
}

const failures = {
  "500": { told: "answered 500", status: 500 },
  "503": { told: "answered 503", status: 503 },
  "404": { told: "answered 404", status: 404 },
  "401": { told: "answered 401", status: 401 },
  refused: { told: "refused the connection" },
  reset: { told: "did the work and reset the connection", applies: true, unclear: true },
  "504": { told: "did the work and answered 504", status: 504, applies: true, unclear: true },
  "429-short": { told: "answered 429", status: 429 },
  "429-long": { told: "answered 429", status: 429 },
  silence: { told: "did the work and said nothing", applies: true, unclear: true },
  ignored: { told: "took the request and said nothing", unclear: true },
  html: { told: "answered 200 with an HTML page", status: 200, applies: true, unclear: true },
  "half-json": { told: "answered with half a body", applies: true, unclear: true },
  "no-body": { told: "answered 200 with no body", status: 200, applies: true, unclear: true },
  /** No failure at all: it teaches what the target says where there really is nothing. */
  empty: { told: "answered with empty lists", applies: true },
} satisfies Record<string, Failure>;

export type FailureName = keyof typeof failures;
export const FAILURES: Record<FailureName, Failure> = failures;

export type AnswerSource = "routes" | "har" | "openapi" | "forward" | "store";

/** One request of the target's, with what the stand-in did about it. */
export interface ApiExchange {
  kind: "upstream";
  method: string;
  url: string;
  /** The same for the like request of any call: the method, and the URL without its ids and its query. */
  endpoint: string;
  headers: Record<string, string>;
  body: string;
  /** The tokens in its URL and its body, in lower case. */
  carries: string[];
  effect: Effect;
  /** A route says so. */
  effectIsPlanned?: true;
  /** `repeated`: it had been applied before, as under the same idempotency key. Absent: nothing was written. */
  write?: "applied" | "repeated";
  /** It was made while the state was being read. */
  reading?: true;
  source?: AnswerSource;
  failure?: FailureName;
  /** In seconds. */
  retryAfter?: number;
  /** 0 where no answer was sent. */
  status: number;
  answerHeaders?: Record<string, string>;
  answer?: string;
  /** The answer is no text, and is kept as this. */
  encoding?: "base64";
}

export type UpstreamEvent =
  | ApiExchange
  /** `confined`: the target has a network of its own. `madeUp`: the labels of the credentials that we made up. */
  | { kind: "stand-in"; confined: boolean; madeUp: string[]; timeoutMs: number }
  /**
   * `refusing`, until `listening`: its port is closed. `aborted`, `released`: the target, or we, ended the silence of
   * the request with that number. `unreadable`: a connection did not come to an HTTP request. `unanswerable`: a
   * request came that ended the trial.
   */
  | {
      kind: "upstream-note";
      what: "refusing" | "listening" | "aborted" | "released" | "unreadable" | "unanswerable";
      request?: number;
      detail?: string;
    };

/** A target that has sent one request this often would never stop, so the failure does. */
export const MOST_ATTEMPTS = 25;

/** Finds one of a call's requests again in another call. */
export interface Aim {
  endpoint: string;
  /** From 1, among the call's requests to that endpoint. */
  nth: number;
  /** The call makes no other to that endpoint, so any further one is a retry, whatever its nonce or its timestamp. */
  isOnly: boolean;
}

export type Sent = Pick<ApiExchange, "endpoint" | "url" | "body">;

export function isRetryOf(first: Sent, next: Sent, { isOnly }: Aim): boolean {
  return next.endpoint === first.endpoint && (isOnly || (next.url === first.url && next.body === first.body));
}
