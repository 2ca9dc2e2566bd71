// One call or one edited file of a review.
import type { VNode } from "preact";
import { duration } from "../../base/quote.js";
import { type AgentOutcome, wentWrong } from "../../model/conversation.js";
import type { ShownCall } from "../../query/agent-calls.js";
import type { ReviewedFile } from "../../query/review.js";
import type { CiStatus } from "../report.js";
import { Badge, Block, joined } from "./parts.js";

const OUTCOMES: Record<AgentOutcome, [CiStatus, string]> = {
  ok: ["pass", "ok"],
  error: ["fail", "failed"],
  lost: ["inconclusive", "no answer"],
  unknown: ["skipped", "unknown"],
  "not-run": ["skipped", "not run"],
};
const AGAIN: Partial<Record<ShownCall["type"], string>> = { mcp: "run --confine --from", command: "repeat --from" };
const LINE_TONES: Record<string, string> = { "+": "added", "-": "removed", "@": "dim" };

export function Clock({ time }: { time: string }): VNode {
  return <time dateTime={time}>{time.slice(11, 19)}</time>;
}

export function Difference({ diff }: { diff: string | undefined }): VNode {
  if (!diff) return <p class="dim">Its difference was not kept.</p>;
  return (
    <Block>
      {diff.split("\n").map((line, at) => (
        <span key={at} class={`line ${LINE_TONES[line[0] ?? ""] ?? ""}`}>
          {line}
        </span>
      ))}
    </Block>
  );
}

/** `home`: the address of the call in its turn, where this is a copy. */
export function CallRow({ call, home }: { call: ShownCall; home?: string }): VNode {
  const { id, time, type, server, tool, outcome, input, answer, ms, exitCode, proxied } = call;
  const [tone, word] = OUTCOMES[outcome] ?? OUTCOMES.unknown;
  const again = wentWrong(call) && AGAIN[type];
  return (
    <li>
      <details>
        <summary>
          <Clock time={time} />
          <Badge tone={tone}>{word}</Badge>
          <code>
            <b>{type === "command" ? "$" : joined([server, tool])}</b> {input.replaceAll("\n", " ⏎ ")}
          </code>
          <span class="dim">{ms !== undefined && duration(ms)}</span>
        </summary>
        <div class="inside">
          <p class="dim" id={home ? undefined : id}>
            {joined([
              id,
              exitCode !== undefined && `exit ${exitCode}`,
              proxied && `recorded by the proxy as ${proxied}`,
            ])}
            {home && " · "}
            {home && <a href={home}>in its turn</a>}
          </p>
          {answer && <Block>{answer}</Block>}
          {again && (
            <p>
              To make it again: <code>{`shakedown ${again} ${id}`}</code>
            </p>
          )}
        </div>
      </details>
    </li>
  );
}

export function FileRow({ file, diff, call }: ReviewedFile): VNode {
  const linesWith = (mark: string): number => (diff ?? "").split("\n").filter((line) => line[0] === mark).length;
  return (
    <li>
      <details>
        <summary>
          <code>
            <b>{file}</b>
          </code>
          <span class="dim">
            {!call && "with no edit tool "}
            {diff && `+${linesWith("+")} −${linesWith("-")}`}
          </span>
        </summary>
        <div class="inside">
          <Difference diff={diff} />
        </div>
      </details>
    </li>
  );
}
