import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { count, visible } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import { writeWhole } from "../../engine/base/write-file.js";
import { openRecording } from "../../engine/proxy/record/recording.js";
import { vcrOf } from "../../engine/proxy/vcr/write.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute({
  args: [source = "", given],
  flags,
  context,
  print,
}: Invocation<{ out?: string; force?: boolean }>): Promise<number> {
  const recording = openRecording(context.workspace, source);
  const file = given ?? flags.out ?? `${recording.name.replace(/[^\w-]+/g, "-")}.vcr`;
  const path = resolve(context.workspace.root, file);
  if (existsSync(path) && !flags.force)
    throw new UserError(`${file} exists, and was left as it is. Choose another file, or add --force.`);
  writeWhole(path, file, `${JSON.stringify(vcrOf(recording), null, 2)}\n`);
  const requests = recording.calls.length;
  print({
    data: { recording: recording.id, file, requests },
    text: visible(
      `Wrote ${count(requests, "request")} of ${recording.id} to ${file}. Secrets are redacted; all other data is in it.`,
    ),
  });
  return EXIT.passed;
}
