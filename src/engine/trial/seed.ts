import { messageOf } from "../base/user-error.js";
import { Inconclusive } from "../model/event.js";
import { copyTemplate, textFilesOf } from "../plan/template.js";
import type { Trial } from "./trial.js";

/** How much of a template's text goes into each history, for the checks to know what was there from the start. */
const NOTED_BYTES = 32 * 1024;

export function seedFromTemplate({ context, dir, historyWriter }: Trial): void {
  const { template } = context.plan;
  if (!template) return;
  try {
    copyTemplate(template, dir);
  } catch (error) {
    throw new Inconclusive(`target.template cannot be copied: ${messageOf(error)}`);
  }
  historyWriter.record({ kind: "template", files: textFilesOf(template, NOTED_BYTES) });
}
