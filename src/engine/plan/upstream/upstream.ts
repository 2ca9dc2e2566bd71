// A plan's `upstream`, checked, with its files read.
import { resolve } from "node:path";
import { readText } from "../../base/document.js";
import { sha256 } from "../../base/json.js";
import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import type { Carried, Plan, Target } from "../../model/plan.js";
import type { AnswerFile, Route, Upstream, UpstreamInput } from "../../model/upstream.js";
import { checkSlots, fillText, usesSlot } from "../placeholders.js";
import type { Variables } from "../variables.js";
import { isHeader, parseHar } from "./har.js";
import { parseOpenApi } from "./openapi.js";

const MIB = 1024 * 1024;
export const MAX_HAR_BYTES: number = 64 * MIB;
const MAX_OPENAPI_BYTES: number = 32 * MIB;

/** A plan is read again for its approval and for its run, so the latest file of each kind is kept parsed. */
function fileReader<Content>(
  parse: (text: string, name: string) => Content,
): (text: string, name: string) => AnswerFile<Content> {
  let latest: AnswerFile<Content> | undefined;
  return (text, name) => {
    if (text.trim() === "") throw new UserError(`${name} is empty.`);
    const hash = sha256(text);
    if (latest?.hash === hash) return latest;
    try {
      const content = parse(text, name);
      latest = { hash, content: () => content };
      return latest;
    } catch (error) {
      throw error instanceof RangeError ? new UserError(`${name} nests too deeply to be read.`) : error;
    }
  };
}

export const harFileOf = fileReader(parseHar);
export const openapiFileOf = fileReader(parseOpenApi);

export function completeUpstream(
  input: UpstreamInput,
  target: Target,
  root: string,
  variables: Variables,
  carried: Carried,
): Upstream {
  if (target.command === undefined)
    throw new UserError("upstream needs a target that Shakedown starts. Give the target a command, with {{port}}.");
  for (const [index, route] of (input.routes ?? []).entries()) checkRoute(route, `upstream.routes[${index}]`);
  const { har, openapi, forward } = input;
  for (const [field, text] of Object.entries({ har, openapi, forward }))
    if (usesSlot(text, "dir", "trial", "port", "upstream", "token"))
      throw new UserError(`upstream.${field} is the same in every trial, so it takes no {{placeholder}}. Remove it.`);
  if (forward !== undefined && !/^(https?:\/\/|\$\{)/i.test(forward))
    throw new UserError("upstream.forward must start with http:// or https://.");
  const pathOf = (file: string): string =>
    resolve(
      root,
      fillText(file, (found) => variables.value(found)),
    );
  return {
    ...input,
    harFile:
      har === undefined ? undefined : (carried.harFile ?? harFileOf(readText(pathOf(har), har, MAX_HAR_BYTES), har)),
    openapiFile:
      openapi === undefined
        ? undefined
        : (carried.openapiFile ?? openapiFileOf(readText(pathOf(openapi), openapi, MAX_OPENAPI_BYTES), openapi)),
  };
}

function checkRoute({ url, headers, json, text }: Route, place: string): void {
  checkSlots(url, `${place}.url`, ["upstream", "trial"]);
  checkSlots([headers, json, text], place, ["upstream", "dir", "trial", "token"]);
  if (!/^(https?:\/\/|[/*]|\$\{|\{\{\s*upstream)/i.test(url))
    throw new UserError(`${place}.url must start with http://, https://, / or *, and is ${quote(url)}. Correct it.`);
  if (json !== undefined && text !== undefined) throw new UserError(`${place} has both json and text. Keep one.`);
  const [bad] = Object.entries(headers ?? {}).find(([name, value]) => !isHeader(name, value)) ?? [];
  if (bad !== undefined)
    throw new UserError(`${place}.headers: ${quote(bad)} has a character that HTTP does not allow. Remove it.`);
}

export function refuseUpstreamSlot({ target, scenarios, upstream }: Plan): void {
  if (!upstream && usesSlot([{ ...target, fileEnv: {} }, scenarios], "upstream"))
    throw new UserError(
      '{{upstream}} is the address of the stand-in API. Add "upstream": {} to the plan, or --upstream.',
    );
}

/** Nothing leaves the stand-in. */
export function isOffline({ upstream }: Pick<Plan, "upstream">): boolean {
  return upstream !== undefined && upstream.forward === undefined;
}
