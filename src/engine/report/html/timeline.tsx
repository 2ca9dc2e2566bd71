// A trial as lanes: one for each process, each call, the readings of the state and the upstream API.
import type { VNode } from "preact";
import { count } from "../../base/quote.js";
import type { Frame } from "../../query/moments.js";
import type { Cut, DrawnLane, DrawnSpan, Fate, TrialPicture } from "../../query/timeline/timeline.js";
import { Badge, Block, joined, Scroll } from "./parts.js";

const ARROWS: Record<Frame["way"], string> = { to: "→", from: "←", note: "•" };
const WAYS: Record<Frame["way"], string> = { to: "to the target", from: "from the target", note: "" };
const FATES: Record<Fate, string> = {
  stored: "stored",
  partly: "half stored",
  missing: "not there",
  repeated: "stored twice",
  removed: "removed",
  kept: "still there",
};

export interface TimelineProps {
  picture: TrialPicture;
  /** Where a click on an event leads. */
  link(seq: number): string;
  /** The event whose frames are shown. */
  chosen?: number;
}

/** Since the trial began. A race is over within one tenth of a second, so it is never rounded to those. */
export const timeText = (at: number): string => `${Math.round(at)} ms`;

const share = (part: number): string => `${Math.round(part * 1e4) / 100}%`;

function Bar({ span, lane, link, chosen }: TimelineProps & { span: DrawnSpan; lane: string }): VNode {
  const { left, width, isMark, showsLabel, tone, proof, label, frames } = span;
  return (
    <a
      class={[isMark ? "mark" : "bar", `is-${tone}`, proof && "proof"].filter(Boolean).join(" ")}
      style={{ left: share(left), width: isMark ? undefined : share(width) }}
      href={link(frames[0] ?? 0)}
      title={label}
      aria-label={`${lane}: ${label}${proof ? ", part of the proof" : ""}`}
      aria-current={chosen !== undefined && frames.includes(chosen) ? "true" : undefined}
    >
      {showsLabel && <span>{label}</span>}
    </a>
  );
}

function Lane(props: TimelineProps & { lane: DrawnLane }): VNode {
  const { kind, title, spans, life, write } = props.lane;
  return (
    <div class={`lane of-${kind}`}>
      <div class="name" title={joined([title, write?.arguments])}>
        {title}
      </div>
      <div class="track">
        {life && <span class="life" style={{ left: share(life.left), width: share(life.width) }} />}
        {props.picture.cuts.map(({ seq, left, kind }) => (
          <span key={seq} class={`cut ${kind}`} style={{ left: share(left) }} />
        ))}
        {spans.map((span) => (
          <Bar key={span.frames[0]} {...props} span={span} lane={title} />
        ))}
      </div>
      <div class="fate">
        {write && (
          <Badge tone={write.isWrong ? "fail" : ["stored", "removed"].includes(write.fate) ? "pass" : "skipped"}>
            {FATES[write.fate]}
          </Badge>
        )}
      </div>
    </div>
  );
}

const nameOf = ({ kind }: Cut): string => (kind === "point" ? "Crash point" : "Fault");

export function Timeline(props: TimelineProps): VNode {
  const { picture, link } = props;
  const { lanes, ticks, cuts, steps, leftOut, events } = picture;
  return (
    <figure class="timeline">
      <Scroll>
        <div class="lanes" style={{ "--steps": steps }}>
          <div class="lane axis">
            <div class="name" />
            <div class="track">
              {ticks.map(({ left, at }) => (
                <time key={left} style={{ left: share(left) }}>
                  {timeText(at)}
                </time>
              ))}
              {cuts.map((cut, index) => (
                <a
                  key={cut.seq}
                  class={`flag ${cut.kind}`}
                  style={{ left: share(cut.left) }}
                  href={link(cut.seq)}
                  aria-label={`${nameOf(cut)}: ${cut.text}`}
                >
                  {index + 1}
                </a>
              ))}
            </div>
            <div class="fate">{lanes.some(({ write }) => write) && "Its write"}</div>
          </div>
          {lanes.map((lane, index) => (
            <Lane key={index} {...props} lane={lane} />
          ))}
        </div>
      </Scroll>
      <figcaption>
        <ol class="cuts">
          {cuts.map((cut, index) => (
            <li key={cut.seq}>
              <span class={`flag ${cut.kind}`}>{index + 1}</span> <b>{nameOf(cut)}</b> {cut.text}{" "}
              <time>{timeText(cut.at)}</time>
            </li>
          ))}
        </ol>
        <p class="dim">
          The order is true, and long waits are drawn short. A heavy outline marks the proof. Choose a bar or a dot for
          its frames.
          {leftOut > 0 && ` Of ${count(events, "event")}, ${leftOut} are left out.`}
        </p>
      </figcaption>
    </figure>
  );
}

export const frameTitle = ({ way, title }: Pick<Frame, "way" | "title">): string => `${ARROWS[way]} ${title}`;

export function Frames({ frames }: { frames: readonly Frame[] }): VNode {
  return (
    <ol class="frames">
      {frames.map(({ seq, at, way, session, title, body }) => (
        <li key={seq}>
          <b>{frameTitle({ way, title })}</b>{" "}
          <span class="dim">
            {joined([WAYS[way], `event ${seq}`, timeText(at), session !== undefined && `session ${session}`])}
          </span>
          {body && <Block>{body}</Block>}
        </li>
      ))}
    </ol>
  );
}
