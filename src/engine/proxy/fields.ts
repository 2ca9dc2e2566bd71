import { z } from "zod/v3";

/** What the `plan` tool's input has for this, beside a plan's own fields. */
export const TRAFFIC_FIELDS = {
  from: z
    .string()
    .min(1)
    .optional()
    .describe(
      "A recorded call's id (rec_x.12) to make the scenario of, with earlier calls as setup. target overrides the recorded one",
    ),
};
