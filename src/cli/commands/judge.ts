import { judgeClient } from "../../engine/proxy/checks/judge.js";
import { openRecording } from "../../engine/proxy/record/recording.js";
import { judgementLines, lapseLines } from "../../tools/views/client.js";
import { exitCodeOf } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({ args, context, print }: Invocation): Promise<number> {
  const opened = args.map((source) => openRecording(context.workspace, source));
  const recordings = [...new Map(opened.map((recording) => [recording.id, recording])).values()];
  const judgement = judgeClient(recordings.sort((a, b) => String(a.header.time).localeCompare(String(b.header.time))));
  print({
    data: { recordings: recordings.map(({ id }) => id), ...judgement },
    text: [judgementLines(judgement), ...judgement.findings.map(lapseLines)].join("\n\n"),
  });
  return exitCodeOf(judgement.verdict);
}
