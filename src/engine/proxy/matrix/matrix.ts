// A client against a recording: once with no fault, and then once under each.
import { PassThrough } from "node:stream";
import { newId } from "../../../../store/ids.js";
import { canonical, sha256 } from "../../base/json.js";
import { UserError } from "../../base/user-error.js";
import { inParallel } from "../../base/wait.js";
import type { Recording } from "../../model/recording.js";
import type { TestVerdict } from "../../model/summary.js";
import { Scratch } from "../../process/scratch.js";
import { secretsInArguments, secretsInEnvironment } from "../../secrets/names.js";
import { Redactor } from "../../secrets/redactor.js";
import { readChoice } from "../faults/choice.js";
import { openRecording } from "../record/recording.js";
import { serveReplay } from "../serve-replay.js";
import type { ServingContext } from "../serving.js";
import { type ClientRun, clientCommand, runClient } from "./client.js";
import { runGateway } from "./gateway.js";
import { controlRow, faultRow, faultsAfter, type MatrixRow, type Observed } from "./rows.js";

const MATRIX_VERSION = 1;
/** The official clients give up on a request after 60 s. */
const DEFAULT_TIMEOUT_MS = 75_000;

export interface MatrixRequest {
  /** A recording or a .vcr file. */
  source: string;
  /** The client's command. */
  words: readonly string[];
  /** Whether that command is a server on stdio, through which we make the recorded calls. */
  gateway?: boolean;
  /** In place of every fault. */
  faults?: readonly string[];
  match?: string;
  timeoutMs?: number;
  concurrency?: number;
  progress?(done: number, total: number): void;
}

export interface Matrix {
  version: number;
  verdict: TestVerdict;
  recording: string;
  /** Each of its recordings has this tag. */
  tag: string;
  rows: MatrixRow[];
  /** One hash over each row and the chains of its recordings. */
  evidence: string;
}

function refuseOddInput({ words, faults = [], timeoutMs = 1, concurrency = 1 }: MatrixRequest): void {
  if (!words[0]) throw new UserError("Give the client's command after --, such as: -- node client.js {{url}}");
  if (timeoutMs < 1 || timeoutMs > 3_600_000)
    throw new UserError(`--timeout-ms ${timeoutMs} is out of range. Give 1 to 3600000.`);
  if (concurrency < 1 || concurrency > 64)
    throw new UserError(`--concurrency ${concurrency} is out of range. Give 1 to 64.`);
  for (const fault of faults) readChoice(fault);
}

class MatrixRun {
  private readonly tag = `matrix=${newId("m")}`;
  private readonly timeoutMs: number;

  constructor(
    private readonly request: MatrixRequest,
    private readonly source: Recording,
    private readonly scratch: Scratch,
    private readonly context: ServingContext,
  ) {
    this.timeoutMs = request.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  }

  async run(): Promise<Matrix> {
    const { request, timeoutMs } = this;
    const control = await this.observe(undefined);
    const rows = [controlRow(control, timeoutMs)];
    const all = faultsAfter(control.recordings, this.source);
    // A fault that is named bare is aimed as it would be among all.
    const named = request.faults?.flatMap((typed) => {
      const aimed = all.filter(({ fault }) => fault.startsWith(`${typed}:`));
      return aimed.length > 0 ? aimed.map(({ fault }) => ({ fault })) : { fault: typed };
    });
    const wanted: typeof all = rows[0]?.verdict === "pass" ? (named ?? all) : [];
    let done = 0;
    await inParallel([...wanted.entries()], request.concurrency ?? 1, async ([at, { fault, skip }]) => {
      request.progress?.(done, wanted.length);
      rows[at + 1] = skip
        ? { fault, verdict: "skipped", reason: skip, passed: [], findings: [], recordings: [] }
        : faultRow(fault, await this.observe(fault), timeoutMs);
      done++;
    });
    return this.concluded(rows);
  }

  private concluded(given: MatrixRow[]): Matrix {
    const { environment, existingStore } = this.context.workspace;
    const secrets = secretsInEnvironment(environment);
    const rows = new Redactor([...secretsInArguments(this.request.words), ...secrets]).value(given);
    const has = (verdict: MatrixRow["verdict"]): boolean => rows.some((row) => row.verdict === verdict);
    const chains = rows.flatMap(({ recordings }) => recordings.map((id) => existingStore?.recordings.find(id)?.chain));
    return {
      version: MATRIX_VERSION,
      verdict: has("fail") ? "fail" : has("inconclusive") ? "inconclusive" : "pass",
      recording: this.source.id,
      tag: this.tag,
      rows,
      evidence: sha256(canonical({ rows, chains })),
    };
  }

  private async observe(fault: string | undefined): Promise<Observed> {
    const { request, source, scratch, timeoutMs, context } = this;
    const { workspace, signal } = context;
    signal.throwIfAborted();
    const bounds = { timeoutMs, scratch, signal, exitMs: workspace.waits.exitMs };
    const calls = source.calls.filter(({ tool, reply }) => tool !== undefined && reply);
    let ran: ClientRun = {};
    const { recordings, misses } = await serveReplay(
      {
        ...{ source, match: request.match, pace: 0, name: `${source.name}-matrix`, tags: [this.tag] },
        faults: fault === undefined ? undefined : [fault],
        stdio: { stdin: new PassThrough(), stdout: new PassThrough().resume(), stderr: new PassThrough().resume() },
        listen: {
          port: 0,
          relay: true,
          async until(addresses) {
            const command = clientCommand(request.words, source.name, addresses, workspace, scratch);
            ran = await (request.gateway ? runGateway(command, calls, bounds) : runClient(command, bounds));
          },
        },
      },
      context,
    );
    signal.throwIfAborted();
    return { ...ran, recordings: recordings(), misses };
  }
}

export async function runMatrix(request: MatrixRequest, context: ServingContext): Promise<Matrix> {
  refuseOddInput(request);
  const source = openRecording(context.workspace, request.source);
  // Its verdicts are read from the store, so one that cannot be used is refused before any client runs.
  context.workspace.store.recordings.find(source.id);
  const scratch = new Scratch(context.workspace.environment);
  try {
    return await new MatrixRun(request, source, scratch, context).run();
  } finally {
    await scratch.release();
  }
}
