// `shakedown hook HOST`. Whatever happens, it prints nothing on stdout and throws nothing.
import { messageOf, UserError } from "../engine/base/user-error.js";
import { captureTime } from "../engine/capture/capture.js";
import { captureHook } from "../engine/capture/hook.js";
import { hookHostNamed } from "../engine/capture/hosts/list.js";
import { PayloadReader } from "../engine/capture/read-payload.js";
import { Redactor } from "../engine/secrets/redactor.js";
import type { Host } from "./host.js";

/** A host that leaves stdin open is waited for this long after its last byte. */
const SILENCE_MS = 2000;

type Streams = Pick<Host, "stdin" | "stderr">;

export interface HookOptions {
  host?: string;
  prompts?: boolean;
  cwd?: string;
  store?: string;
}

/** A word that it does not know is passed over: a config may have been written by a later Shakedown. */
export function hookOptionsOf(words: readonly string[]): HookOptions {
  const split = words.flatMap((word) => /^(--\w+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  const after = (flag: string): string | undefined => split.find((_, at) => split[at - 1] === flag);
  return {
    host: split.find((word, at) => !word.startsWith("-") && !["--cwd", "--store"].includes(split[at - 1] ?? "")),
    prompts: split.includes("--prompts"),
    cwd: after("--cwd"),
    store: after("--store"),
  };
}

function readPayload(stdin: Host["stdin"]): Promise<PayloadReader> {
  const reader = new PayloadReader();
  return new Promise((resolve) => {
    const end = (): void => {
      clearTimeout(timer);
      resolve(reader);
    };
    const timer = setTimeout(end, SILENCE_MS);
    stdin.on("error", end).on("end", end);
    stdin.on("data", (chunk: Buffer | string) => {
      reader.push(typeof chunk === "string" ? Buffer.from(chunk) : chunk);
      timer.refresh();
    });
  });
}

export async function runHook(
  { host: name = "", prompts = false, cwd: root, store }: HookOptions,
  { cwd, environment }: Pick<Host, "cwd" | "environment">,
  streams: Streams,
): Promise<void> {
  const time = captureTime();
  try {
    if (streams.stdin.isTTY)
      throw new UserError("A host runs this, with a payload on stdin. Set it up with: shakedown connect HOST");
    // Read first: a host may report the closed pipe as an error.
    const reader = await readPayload(streams.stdin);
    const [host, payload] = [hookHostNamed(name), reader.payload()];
    await captureHook({ host, payload, isCut: reader.isCut, time, prompts, root, store, cwd, environment });
  } catch (error) {
    streams.stderr.write(`shakedown: nothing was captured. ${new Redactor().text(messageOf(error))}\n`);
  }
}
