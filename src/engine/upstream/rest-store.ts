// What the stand-in keeps: every write that it applied, whoever answered it. With no other source, it also answers.
import { type JsonObject, sha256, stringifyJson } from "../base/json.js";
import { type ApiAnswer, BASE_URL } from "../model/upstream.js";
import { emptyAnswer, jsonAnswer } from "./answers/answer.js";
import { flattened, selected } from "./answers/graphql.js";
import { type ApiRequest, asksForAccessToken, asksForLaterPage, isId, segmentsOf, tokensIn } from "./request.js";

/** Long enough not to stand in a reply by chance. */
const FIRST_ID = 7_310_001;
const FIRST_MARKED_ID = 6_000_000;
/** Whichever of these a server shows of a record, the mark is in its reply. */
const TEXT_FIELDS = ["name", "title", "text", "body", "content", "description", "summary", "message"];

export interface StoredRecord {
  collection: string;
  id: string | number;
  fields: JsonObject;
  /** A call's own write. A report of usage is none, and is no part of the state. */
  isOwn: boolean;
  /** A POST made it. Any other was there before, as far as the target knows. */
  created: boolean;
  deleted?: boolean;
}

export interface ReadOptions {
  /** It comes from a tool that says it is read-only. */
  readOnlyCall: boolean;
  /** It comes from an observer. */
  reading: boolean;
}

const joined = (origin: string, segments: readonly string[]): string => `${origin}/${segments.join("/")}`;
const shown = ({ id, fields }: Pick<StoredRecord, "id" | "fields">): JsonObject => ({ id, ...fields });

/** It differs from collection to collection, so that a reply shows which answer it came from. */
export const markOf = (collection: string): string => `marked-${sha256(collection).slice(0, 6)}7`;

export class RestStore {
  private records: StoredRecord[] = [];
  private made = 0;

  /** Gives the function that puts all back as it is now. */
  snapshot(): () => void {
    const [records, made] = [this.records.map((record) => ({ ...record })), this.made];
    return () => {
      [this.records, this.made] = [records.map((record) => ({ ...record })), made];
    };
  }

  /** Whether the request names a record of a call's own. */
  isAboutOwnRecord({ path }: ApiRequest): boolean {
    const segments = segmentsOf(path);
    return this.records.some(({ id, isOwn }) => isOwn && segments.includes(String(id)));
  }

  /** The record that a path names, if it is known. */
  recordAt({ origin, path }: ApiRequest): StoredRecord | undefined {
    const segments = segmentsOf(path);
    const [id, collection] = [segments.pop(), joined(origin, segments)];
    const named = this.records.filter((record) => String(record.id) === id);
    // Made under /lists/1/cards, a record may be read as /cards/ID.
    return (
      named.findLast((record) => record.collection === collection) ??
      named.findLast(({ created }) => created && isId(id ?? ""))
    );
  }

  /** Applies a write, and gives the store's own answer to it. */
  apply(request: ApiRequest, given: JsonObject, isOwn: boolean): ApiAnswer {
    const { method, origin, path, graphql } = request;
    const segments = segmentsOf(path);
    const known = graphql ? undefined : this.recordAt(request);
    if (method === "POST" && (!known || known.deleted)) {
      const collection = joined(origin, [...segments, ...(graphql?.fields[0] ? [graphql.fields[0].name] : [])]);
      // Without variables, all that it writes is in its text.
      const fields =
        graphql && Object.keys(graphql.variables).length > 0 ? flattened(given.variables as JsonObject) : given;
      const id = typeof fields.id === "string" && !graphql ? fields.id : FIRST_ID + this.made++;
      this.records.push({ collection, id, fields, isOwn, created: true });
      const echo = shown({ id, fields });
      return graphql
        ? jsonAnswer(200, { data: selected(graphql.fields, [echo], markOf(collection)) })
        : jsonAnswer(201, echo);
    }
    const id = segments.pop() ?? "";
    const record = known ?? {
      collection: joined(origin, segments),
      id: /^[1-9]\d{0,14}$/.test(id) ? Number(id) : id,
      fields: {},
      isOwn,
      created: false,
    };
    if (!known) this.records.push(record);
    record.isOwn ||= isOwn;
    record.deleted = method === "DELETE";
    record.fields = method === "PUT" ? given : { ...record.fields, ...given };
    return record.deleted ? emptyAnswer(204) : jsonAnswer(200, shown(record));
  }

  read(request: ApiRequest, { readOnlyCall, reading }: ReadOptions): ApiAnswer {
    const { origin, path, graphql, tokens } = request;
    if (asksForAccessToken(request))
      return jsonAnswer(200, {
        access_token: `stand-in-${sha256(origin).slice(0, 24)}`,
        token_type: "Bearer",
        expires_in: 3600,
      });
    const segments = segmentsOf(path);
    const record = graphql ? undefined : this.recordAt(request);
    if (record) return record.deleted ? notFound() : jsonAnswer(200, shown(record));
    const last = segments.at(-1) ?? "";
    const collection = joined(origin, [...segments, ...(graphql?.fields[0] ? [graphql.fields[0].name] : [])]);
    const live = this.records.filter(({ deleted }) => !deleted);
    const own = live.filter((one) => one.collection === collection);
    if (!graphql && own.length === 0 && isId(last)) {
      // A tool that writes may first ask whether its token is taken.
      if (tokensIn(last).length > 0 && !readOnlyCall) return notFound();
      return jsonAnswer(200, {
        ...markedRecord(collection, []),
        id: /^[1-9]\d{0,14}$/.test(last) ? Number(last) : last,
      });
    }
    // A search, or a list under another name than that of the write, covers all of the API's records.
    const isWide = own.length === 0 && (reading || readOnlyCall || tokens.length > 0 || request.method !== "GET");
    const candidates = isWide ? live.filter((one) => one.isOwn && one.collection.startsWith(`${origin}/`)) : own;
    const wanted = tokens.filter((token) => !path.toLowerCase().includes(token));
    const found = candidates.filter((one) => wanted.every((token) => stringifyJson(one).toLowerCase().includes(token)));
    const marked = wanted.length === 0 || readOnlyCall ? [markedRecord(collection, own)] : [];
    const listed = asksForLaterPage(request) ? [] : [...marked, ...found.map(shown)];
    return jsonAnswer(200, graphql ? { data: selected(graphql.fields, listed, markOf(collection)) } : listed);
  }

  /** The calls' own records, by collection. Those of a POST go without the ids that we gave them. */
  state(): JsonObject {
    const state: Record<string, unknown[]> = {};
    for (const { collection, id, fields, isOwn, created, deleted } of this.records) {
      if (!isOwn || (created && deleted)) continue;
      const name = collection.replace(BASE_URL, "").replace(/^https?:\/\//, "");
      state[name] ??= [];
      state[name].push(created ? fields : deleted ? { id, deleted } : shown({ id, fields }));
    }
    return state;
  }
}

const notFound = (): ApiAnswer => jsonAnswer(404, { message: "Not Found" });

function markedRecord(collection: string, [first]: readonly StoredRecord[]): JsonObject {
  const mark = markOf(collection);
  const written = Object.entries(first?.fields ?? {}).flatMap(([key, value]) => (typeof value === "string" ? key : []));
  const texts = Object.fromEntries([...TEXT_FIELDS, ...written].map((key) => [key, mark]));
  return { ...texts, id: FIRST_MARKED_ID + (Number.parseInt(sha256(collection).slice(0, 6), 16) % 1_000_000) };
}
