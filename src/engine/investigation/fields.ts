/** What the `plan` tool's input has for this, beside a plan's own fields. */
export const INVESTIGATION_FIELDS = {};
