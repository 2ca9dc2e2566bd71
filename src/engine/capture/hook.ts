import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { storePath } from "../../../store/location.js";
import { arrayOf, type JsonObject } from "../base/json.js";
import type { Report } from "../model/conversation.js";
import type { Environment } from "../model/plan.js";
import { homeIn } from "../project/config/user-folders.js";
import { isInside, pathFrom } from "../project/files.js";
import { SETTINGS_FILE } from "../project/settings.js";
import { Redactor } from "../secrets/redactor.js";
import { capture } from "./capture.js";
import { cursor } from "./hosts/cursor.js";
import type { HookHost } from "./hosts/host.js";
import { textIn } from "./hosts/payload.js";
import { knownSecrets } from "./known-secrets.js";

export interface HookRequest {
  host: HookHost;
  payload: JsonObject;
  /** Whether the payload was too large to read whole. */
  isCut: boolean;
  /** When the hook began. */
  time: number;
  /** Whether prompts are kept. */
  prompts: boolean;
  /** The project root, if it was given. */
  root?: string;
  store?: string;
  /** The hook's working directory. */
  cwd: string;
  environment: Environment;
}

function isFolder(path: string | undefined): path is string {
  try {
    return path !== undefined && statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** An agent may have changed its folder, so the project is the nearest one that has the hooks or our settings. */
function projectAround(folder: string, host: HookHost, home: string | undefined): string | undefined {
  if (folder === home) return undefined;
  if ([host.file, SETTINGS_FILE].some((file) => existsSync(join(folder, file)))) return folder;
  return dirname(folder) === folder ? undefined : projectAround(dirname(folder), host, home);
}

function rootOf({ host, root, cwd, environment }: HookRequest, agentFolder: string | undefined): string {
  if (root !== undefined) return resolve(cwd, root);
  // Other hosts set it too, but one that does not may have inherited it.
  if (host.name !== "codex" && isFolder(environment.CLAUDE_PROJECT_DIR)) return environment.CLAUDE_PROJECT_DIR;
  const folder = resolve(cwd, isFolder(agentFolder) ? agentFolder : ".");
  const [own, home] = [resolve(cwd), homeIn(environment)];
  // A hook of the user's own may be run from anywhere, the home folder too.
  const isOwn = isInside(own, folder) && dirname(own) !== own && !(home && isInside(own, home));
  return projectAround(folder, host, home) ?? (isOwn ? own : folder);
}

/** Captures what one payload tells. It may throw; the caller keeps that from the host. */
export async function captureHook(request: HookRequest): Promise<void> {
  const { payload, environment } = request;
  // Cursor also runs the hooks that it finds in Claude Code's settings, and gives them its own payloads.
  const host = "cursor_version" in payload ? cursor : request.host;
  const reports = host.read(payload);
  if (reports.length === 0) return;
  const agentFolder = textIn(arrayOf(payload.workspace_roots)[0]) ?? textIn(payload.cwd);
  const namedRoot = rootOf(request, agentFolder);
  const root = realpathSync(namedRoot);
  // An agent in a container knows the project by another path.
  const spellings = [root, namedRoot, ...(agentFolder && !isFolder(agentFolder) ? [agentFolder] : [])];
  const fromRoot = (path: string): string => {
    const whole = resolve(agentFolder ?? root, path);
    const spelling = spellings.find((one) => isInside(one, whole));
    return spelling === undefined ? whole : pathFrom(spelling, whole) || ".";
  };
  const settled = (report: Report): Report => {
    if (!("type" in report)) return request.prompts ? report : { ...report, prompt: undefined };
    const { type, input, cwd, diffs } = report;
    return {
      ...report,
      input: type === "edit" && typeof input === "string" ? fromRoot(input) : input,
      isInputCut: (request.isCut && !("tool_response" in payload || "error" in payload)) || undefined,
      cwd: cwd && fromRoot(cwd),
      diffs: diffs?.map(({ file, diff }) => ({ file: fromRoot(file), diff })),
    };
  };
  const place = {
    agent: host.name,
    session: (textIn(payload.conversation_id) ?? textIn(payload.session_id) ?? "").slice(0, 200),
    root,
    storePath: storePath(root, request.store ?? environment.SHAKEDOWN_STORE),
    redactor: new Redactor(knownSecrets({ root, environment }, host.title)),
  };
  await capture(place, reports.map(settled), request.time);
}
