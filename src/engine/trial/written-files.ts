import { filesAt } from "../model/history.js";
import { readFiles } from "../observers/files.js";
import type { Trial } from "./trial.js";

const MOST_CHARACTERS = 128 * 1024;

/** On scratch data, records the text of the files that a call changed, where all of them can be read and are small. */
export function noteWritten({ context, dir, history, historyWriter }: Trial): void {
  const changed = filesAt(history, "after") ?? [];
  const files = changed.filter(({ hash, form }) => hash !== undefined && form !== "folder");
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (!context.isolated || files.length === 0 || size > MOST_CHARACTERS) return;
  if (files.some(({ form }) => form === "opaque")) return;
  const texts = files.map(({ name }) => [name, readFiles(dir, name, () => false).sources[0]?.text ?? ""]);
  historyWriter.record({ kind: "written", files: Object.fromEntries(texts) });
}
