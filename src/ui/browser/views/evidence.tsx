// A trial's timeline, the frames that were chosen in it, and the state's difference.
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { TrialPicture } from "../../../engine/query/timeline/timeline.js";
import { Records } from "../../../engine/report/html/records.js";
import { Frames, Timeline } from "../../../engine/report/html/timeline.js";
import { linkWith } from "../address.js";
import { once, useQuery } from "../live.js";
import { Empty, Loaded } from "../widgets.js";

/** Events of a trial or a recording, whole. The address names them as `event`. */
export function ChosenFrames({ stream, numbers }: { stream: string; numbers: readonly number[] }): VNode {
  const frames = useQuery("frames", { stream, numbers: numbers.join(",") }, once);
  const place = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (frames.data) place.current?.querySelector("li")?.scrollIntoView({ block: "nearest" });
  }, [frames.data]);
  return (
    <aside ref={place} class="chosen" aria-label="Frames" aria-live="polite">
      <a class="close" href={linkWith({ event: undefined })}>
        Close
      </a>
      <Loaded query={frames}>
        {(found) => (found.length === 0 ? <Empty>There is no such event.</Empty> : <Frames frames={found} />)}
      </Loaded>
    </aside>
  );
}

export function Evidence({
  picture,
  chosen,
}: {
  picture: TrialPicture | undefined;
  chosen: number | undefined;
}): VNode {
  if (!picture) return <Empty>This trial has no events.</Empty>;
  const span = picture.lanes.flatMap(({ spans }) => spans).find(({ frames }) => frames.includes(chosen ?? 0));
  return (
    <div class="evidence">
      <div>
        <Timeline picture={picture} chosen={chosen} link={(event) => linkWith({ event })} />
        {chosen !== undefined && <ChosenFrames stream={picture.trial} numbers={span?.frames ?? [chosen]} />}
      </div>
      <Records picture={picture} />
    </div>
  );
}
