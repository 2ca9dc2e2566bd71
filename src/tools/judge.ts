import { type Judgement, judgeClient } from "../engine/checks/client/judge.js";
import { openRecording } from "../engine/proxy/record/recording.js";
import type { Context, Reply } from "./tool.js";
import { clientFindingLines, judgementLines } from "./views/client.js";

/** Judges the recordings as the connections of one client, oldest first. */
export function judge(
  { sources }: { sources: readonly string[] },
  { workspace }: Context,
): Reply<Judgement & { recordings: string[] }> {
  const opened = sources.map((source) => openRecording(workspace, source));
  const recordings = [...new Map(opened.map((recording) => [recording.id, recording])).values()];
  const judgement = judgeClient(recordings.sort((a, b) => String(a.header.time).localeCompare(String(b.header.time))));
  return {
    data: { recordings: recordings.map(({ id }) => id), ...judgement },
    text: [judgementLines(judgement), ...judgement.findings.map(clientFindingLines)].join("\n\n"),
  };
}
