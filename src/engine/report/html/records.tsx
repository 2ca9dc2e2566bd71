import type { VNode } from "preact";
import { count } from "../../base/quote.js";
import type { Fate, StateRecords, TrialPicture } from "../../query/timeline/timeline.js";
import { Scroll } from "./parts.js";

type Change = StateRecords["changes"][number];

const SIGNS: Record<Change["change"], string> = {
  added: "+",
  applied: "+",
  removed: "−",
  changed: "~",
  unreadable: "!",
};

/** The calls that the finding is about, and whose writes the state does not show. */
function Unapplied({ picture, fate, title }: { picture: TrialPicture; fate: Fate; title: string }): VNode | null {
  const lanes = picture.lanes.filter(({ write }) => write?.isWrong && write.fate === fate);
  return lanes.length === 0 ? null : (
    <>
      <h3>{title}</h3>
      <Scroll name="block">
        <ol>
          {lanes.map((lane) => (
            <li key={lane.title} class="removed">
              <b>{lane.title}</b>
              <pre>{lane.write?.arguments}</pre>
            </li>
          ))}
        </ol>
      </Scroll>
    </>
  );
}

/** How the state differs between two of a trial's readings. */
export function Records({ picture }: { picture: TrialPicture }): VNode | null {
  if (!picture.records) return null;
  const { between, changes, leftOut } = picture.records;
  return (
    <div class="records">
      <h3>
        The state's difference <span class="dim">{between}</span>
      </h3>
      {changes.length === 0 ? (
        <p class="dim">None: it is as it was before the calls.</p>
      ) : (
        <Scroll name="block">
          <ol>
            {changes.map(({ change, place, text }, index) => (
              <li key={index} class={change}>
                <b>
                  {SIGNS[change]} {change}
                </b>{" "}
                <span class="dim">{place}</span>
                <pre>{text}</pre>
              </li>
            ))}
          </ol>
        </Scroll>
      )}
      {leftOut > 0 && <p class="dim">And {count(leftOut, "more record")}. The readings in the timeline have all.</p>}
      <Unapplied picture={picture} fate="missing" title="Not in the state" />
      <Unapplied picture={picture} fate="kept" title="Deleted, and still in the state" />
    </div>
  );
}
