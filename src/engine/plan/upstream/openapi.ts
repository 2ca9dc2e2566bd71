// Reads an OpenAPI 3 file into its operations, each with the answer that stands for success.
import { parseJsonText, parseYaml } from "../../base/document.js";
import { arrayOf, isContainer, isObject, type JsonObject, objectOf, scalarText } from "../../base/json.js";
import { quote, visible } from "../../base/quote.js";
import { resolveRef, subschemas } from "../../base/schema-walk.js";
import { UserError } from "../../base/user-error.js";
import { type ApiDescription, type ApiOperation, splitUrl } from "../../model/upstream.js";

const METHODS = ["get", "put", "post", "delete", "options", "head", "patch", "query"];
const MOST_HOPS = 64;

export function parseOpenApi(text: string, name: string): ApiDescription {
  const isJson = /^\s*\{/.test(text);
  const document = objectOf(isJson ? parseJsonText(text, name) : parseYaml(text, name));
  const reader = new Reader(document, name);
  const cycle = isJson ? undefined : cycleIn(document);
  if (cycle) throw reader.refusal(cycle.join("."), "is an alias of what holds it");
  if (document.swagger !== undefined) throw reader.refusal("swagger", "says Swagger 2. Convert it to OpenAPI 3");
  if (!/^3(\.|$)/.test(scalarText(document.openapi)))
    throw reader.refusal("openapi", "must be a version such as 3.1.0");
  if (!isObject(document.paths)) throw reader.refusal("paths", "must be an object");
  const operations = Object.entries(document.paths).flatMap(([path, item]) =>
    path.startsWith("x-") ? [] : reader.operationsOf(path, item),
  );
  if (operations.length === 0) throw reader.refusal("paths", "holds no operation");
  return { document, operations };
}

/** The path to a value that is inside itself. `seen` tells of each value whether it has been walked to its end. */
function cycleIn(value: unknown, seen: Map<unknown, boolean> = new Map()): string[] | undefined {
  if (!isContainer(value) || seen.get(value)) return undefined;
  if (seen.has(value)) return [];
  seen.set(value, false);
  for (const [key, item] of Object.entries(value)) {
    const path = cycleIn(item, seen);
    if (path) return [key, ...path];
  }
  seen.set(value, true);
  return undefined;
}

class Reader {
  private readonly checked = new Set<unknown>();

  constructor(
    private readonly document: JsonObject,
    private readonly name: string,
  ) {}

  refusal(place: string, problem: string): UserError {
    return new UserError(`${this.name}: ${visible(place)} ${problem}. Correct it and try again.`);
  }

  operationsOf(path: string, given: unknown): ApiOperation[] {
    if (!path.startsWith("/")) throw this.refusal(`paths.${path}`, "must begin with /");
    const item = this.object(given ?? {}, `paths.${path}`);
    return METHODS.filter((method) => item[method] !== undefined).map((method) => {
      const place = `paths.${path}.${method}`;
      const operation = this.object(item[method], place);
      const responses = this.object(operation.responses ?? {}, `${place}.responses`);
      const codes = Object.keys(responses).sort();
      // Beside no success, `default` is the success. Beside one, it is the error.
      const code = codes.find((one) => one.startsWith("2")) ?? codes.find((one) => one === "default");
      const at = `${place}.responses.${code}`;
      const servers = [operation, item, this.document].map((one) => arrayOf(one.servers)).find(({ length }) => length);
      return {
        method: method.toUpperCase(),
        path,
        bases: (servers ?? []).map(basePathOf),
        status: Number(code) || 200,
        content: code === undefined ? undefined : this.contentOf(this.object(responses[code] ?? {}, at), at),
      };
    });
  }

  private contentOf(response: JsonObject, at: string): ApiOperation["content"] {
    const content = this.object(response.content ?? {}, `${at}.content`);
    const types = Object.keys(content);
    const type =
      types.find((one) => /^application\/json|\*/.test(one)) ?? types.find((one) => /json/.test(one)) ?? types[0];
    if (type === undefined) return undefined;
    const place = `${at}.content.${type}`;
    const media = this.object(content[type] ?? {}, place);
    const [[key, first] = []] = Object.entries(objectOf(media.examples));
    const example =
      media.example ?? (isObject(first) ? this.object(first, `${place}.examples.${key}`).value : undefined);
    if (example === undefined) this.checkReferences(media.schema, `${place}.schema`);
    return { type: type.includes("*") ? "application/json" : type, example, schema: media.schema };
  }

  /** Only where an answer is made from them: exported files often have loose ends elsewhere. */
  private checkReferences(top: unknown, place: string): void {
    const queue: Array<[unknown, string]> = [[top, place]];
    for (const [schema, at] of queue)
      for (const { schema: inner, path } of subschemas(schema)) {
        if (typeof inner.$ref !== "string" || this.checked.has(inner.$ref)) continue;
        this.checked.add(inner.$ref);
        queue.push([this.targetOf(inner.$ref, at + path.replaceAll("/", ".")), inner.$ref]);
      }
  }

  private targetOf(reference: string, place: string): unknown {
    if (!reference.startsWith("#"))
      throw this.refusal(`${place}.$ref`, `names another file, ${quote(reference)}. Bundle the description into one`);
    const target = resolveRef(this.document, reference);
    if (target === undefined) throw this.refusal(`${place}.$ref`, `points at nothing: ${quote(reference)}`);
    return target;
  }

  private object(given: unknown, place: string): JsonObject {
    let value = given;
    for (let hops = 0; isObject(value) && typeof value.$ref === "string"; hops++) {
      if (hops === MOST_HOPS) throw this.refusal(`${place}.$ref`, "leads back to itself");
      value = this.targetOf(value.$ref, place);
    }
    if (!isObject(value)) throw this.refusal(place, "must be an object");
    return value;
  }
}

function basePathOf(server: unknown): string {
  const { url, variables } = objectOf(server);
  const filled = scalarText(url).replace(/\{([^}]*)\}/g, (whole, name: string) =>
    scalarText(objectOf(objectOf(variables)[name]).default ?? whole),
  );
  return splitUrl(filled.replace(/^\/\//, "https://")).path.replace(/\/+$/, "");
}
