// What the adapters of agent frameworks share. They run inside the user's program, and never throw into it.
import { randomUUID } from "node:crypto";
import { realpathSync } from "node:fs";
import { storePath } from "../../../../store/location.js";
import { arrayOf, objectOf } from "../../base/json.js";
import { messageOf } from "../../base/user-error.js";
import type { Report } from "../../model/conversation.js";
import type { RecordedTarget } from "../../model/recording.js";
import { Redactor } from "../../secrets/redactor.js";
import { capture, captureTime } from "../capture.js";
import { textIn } from "../hosts/payload.js";
import { knownSecrets, secretsInEntry } from "../known-secrets.js";

export interface CaptureOptions {
  /** The project root. Default: the working directory. */
  cwd?: string;
  /** The evidence store. Default: `$SHAKEDOWN_STORE`, or `.shakedown/evidence.db` in the project. */
  store?: string;
  /** Whether the user's prompts are kept. */
  prompts?: boolean;
}

const textsIn = (given: unknown): Record<string, string> =>
  Object.fromEntries(
    Object.entries(objectOf(given)).flatMap(([name, value]) => (typeof value === "string" ? [[name, value]] : [])),
  );

/** A framework's settings for a server. The variables that the program has too are left to be inherited. */
export function targetOf(given: unknown): RecordedTarget | undefined {
  const { command, args, cwd, env, url, headers } = objectOf(given);
  if (url) return { url: String(url), headers: textsIn(headers) };
  if (typeof command !== "string") return undefined;
  const own = Object.entries(textsIn(env)).filter(([name, value]) => process.env[name] !== value);
  return { command, args: arrayOf(args).map(String), cwd: textIn(cwd), env: Object.fromEntries(own) };
}

export class Capturer {
  private readonly session = randomUUID();
  private redactor: Redactor | undefined;
  private hasWarned = false;

  constructor(
    private readonly agent: string,
    private readonly options: CaptureOptions,
  ) {}

  /** `session`: the framework's own id for the conversation, where it has one. */
  async tell(told: () => Report, session: string = this.session): Promise<void> {
    try {
      const { cwd = ".", store = process.env.SHAKEDOWN_STORE, prompts } = this.options;
      const [root, given] = [realpathSync(cwd), told()];
      const report = "type" in given || prompts ? given : { ...given, prompt: undefined };
      this.redactor ??= new Redactor(knownSecrets({ root, environment: process.env }));
      if ("target" in report) this.redactor.learn(secretsInEntry(report.target));
      const place = { agent: this.agent, session, root, storePath: storePath(root, store), redactor: this.redactor };
      await capture(place, [report], captureTime());
    } catch (error) {
      if (!this.hasWarned) process.emitWarning(`Shakedown captures nothing: ${new Redactor().text(messageOf(error))}`);
      this.hasWarned = true;
    }
  }
}
