// The API that a stand-in plays while it is healthy: who answers a request, and what a write leaves behind.
import { canonical, isNumeric, type JsonObject, mapStrings } from "../base/json.js";
import type { AnswerSource, ApiAnswer, ApiExchange, Effect, Upstream } from "../model/upstream.js";
import type { Lookup } from "../plan/placeholders.js";
import { REDACTED } from "../secrets/labels.js";
import type { Redactor } from "../secrets/redactor.js";
import { forward } from "./answers/forward.js";
import { HarAnswers } from "./answers/har.js";
import { answerOfRoute, hasAnswer, routesFor } from "./answers/routes.js";
import { type ApiRequest, effectOf, endpointOf, idempotencyKeyOf, segmentsOf } from "./request.js";
import { markOf, type ReadOptions, RestStore } from "./rest-store.js";

export interface ApiOptions {
  upstream: Upstream;
  /** It has passed the remote gate. */
  forward: URL | undefined;
  lookup: Lookup;
  redactor: Redactor;
  signal: AbortSignal;
}

/** What the target is doing as a request comes. */
export interface Occasion extends ReadOptions {
  /** The plain values in the arguments of its latest call. Absent where those hold a token, which tells more. */
  given?: readonly unknown[];
}

export type Served = { answer: ApiAnswer; source: AnswerSource; write?: ApiExchange["write"] };

export class Api {
  readonly store: RestStore = new RestStore();
  private readonly har: HarAnswers | undefined;
  /** By idempotency key and content: the first answer. */
  private readonly keyed = new Map<string, Promise<Served>>();

  constructor(private readonly options: ApiOptions) {
    const { harFile } = options.upstream;
    this.har = harFile && new HarAnswers(harFile.content());
  }

  /** Gives the function that puts the API back as it is now. */
  snapshot(): () => void {
    const restore = this.store.snapshot();
    return () => {
      restore();
      this.keyed.clear();
    };
  }

  effectOf(request: ApiRequest, { reading, readOnlyCall }: Occasion): Pick<ApiExchange, "effect" | "effectIsPlanned"> {
    const { upstream, lookup } = this.options;
    const said = routesFor(upstream.routes ?? [], request, lookup).find(({ effect }) => effect)?.effect;
    const usual = effectOf(request, reading || readOnlyCall);
    // Some APIs take a POST to a record as an update of it.
    const updates = usual === "write" && request.method === "POST" && !request.graphql && this.store.recordAt(request);
    return said ? { effect: said, effectIsPlanned: true } : { effect: updates ? "idempotent" : usual };
  }

  async serve(request: ApiRequest, effect: Effect, occasion: Occasion): Promise<Served> {
    if (effect === "read") {
      return (
        (await this.fromSources(request, occasion, {})) ?? {
          answer: this.store.read(request, occasion),
          source: "store",
        }
      );
    }
    const own = effect === "idempotent" && request.method === "POST" ? request.text : idempotencyKeyOf(request);
    const isUpdate = request.method !== "POST" || (!request.graphql && this.store.recordAt(request));
    const key =
      own === undefined || (effect === "idempotent" && isUpdate)
        ? undefined
        : canonical([request.method, request.origin, request.path, own, request.fields]);
    const earlier = key === undefined ? undefined : await this.keyed.get(key);
    if (earlier?.write) {
      const again = earlier.source === "forward" ? await this.fromSources(request, occasion, {}) : undefined;
      return { ...earlier, ...again, write: "repeated" };
    }
    const served = this.write(request, occasion);
    if (key !== undefined) this.keyed.set(key, served);
    return served;
  }

  private async write(request: ApiRequest, occasion: Occasion): Promise<Served> {
    const { redactor } = this.options;
    // Echoed, a credential from the request would be in the target's reply by no fault of the target's.
    const fields = mapStrings(redactor.value(request.fields), (text) => text.replace(REDACTED, ""));
    const given = await this.fromSources(request, occasion, fields);
    if (given && given.answer.status >= 300 && given.answer.status !== 303) return given;
    const own = this.store.apply(request, fields, this.isCallsOwn(request, occasion));
    return { answer: own, source: "store", ...given, write: "applied" };
  }

  private isCallsOwn(request: ApiRequest, { given }: Occasion): boolean {
    if (request.tokens.length > 0 || this.store.isAboutOwnRecord(request)) return true;
    return given !== undefined && (given.length === 0 || carriesAny(request, given));
  }

  private async fromSources(
    request: ApiRequest,
    { reading }: Occasion,
    written: JsonObject,
  ): Promise<Served | undefined> {
    const { upstream, lookup, forward: base, signal } = this.options;
    const route = routesFor(upstream.routes ?? [], request, lookup).find(hasAnswer);
    if (route) return { answer: answerOfRoute(route, request, lookup), source: "routes" };
    const recorded = this.har?.answer(request, reading);
    if (recorded) return { answer: recorded, source: "har" };
    const description = upstream.openapiFile?.content();
    const described =
      description &&
      (await import("./answers/openapi.js")).answerFromOpenApi(
        description,
        request,
        markOf(endpointOf(request)),
        written,
      );
    if (described) return { answer: described, source: "openapi" };
    return base && { answer: await forward(base, request, signal), source: "forward" };
  }
}

function carriesAny({ path, fields }: ApiRequest, values: readonly unknown[]): boolean {
  const sent = `${canonical(segmentsOf(path))}${canonical(fields)}`;
  const words = new Set(sent.match(/[\p{L}\p{N}_.-]+/gu));
  return values.some((value) =>
    isNumeric(value)
      ? words.has(String(value))
      : typeof value === "string" && value !== "" && sent.includes(canonical(value).slice(1, -1)),
  );
}
