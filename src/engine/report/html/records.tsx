import type { VNode } from "preact";
import { count } from "../../base/quote.js";
import type { StateRecords, TrialPicture } from "../../query/timeline/timeline.js";
import { Scroll } from "./parts.js";

type Change = StateRecords["changes"][number];

const SIGNS: Record<Change["change"], string> = {
  added: "+",
  applied: "+",
  removed: "−",
  changed: "~",
  unreadable: "!",
};

/** The writes that the finding is about, and that the state does not show. */
function missingIn({ lanes }: TrialPicture): Array<{ title: string; arguments: string }> {
  return lanes.flatMap(({ title, write }) =>
    write?.isWrong && write.fate === "missing" ? { title, arguments: write.arguments } : [],
  );
}

/** How the state differs between two of a trial's readings. */
export function Records({ picture }: { picture: TrialPicture }): VNode | null {
  if (!picture.records) return null;
  const { between, changes, leftOut } = picture.records;
  const missing = missingIn(picture);
  return (
    <div class="records">
      <h3>
        The state's difference <span class="dim">{between}</span>
      </h3>
      {changes.length === 0 ? (
        <p class="dim">None: it holds the same records.</p>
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
      {missing.length > 0 && <h3>Not in the state</h3>}
      {missing.length > 0 && (
        <Scroll name="block">
          <ol>
            {missing.map(({ title, arguments: given }) => (
              <li key={title} class="removed">
                <b>{title}</b>
                <pre>{given}</pre>
              </li>
            ))}
          </ol>
        </Scroll>
      )}
    </div>
  );
}
