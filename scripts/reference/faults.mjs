// docs/reference.md, from the definitions of the faults and checks.
import { MESSAGE_RULES } from "../../dist/src/engine/checks/bad-message.js";
import { HTTP_RULES } from "../../dist/src/engine/checks/http-rule.js";
import { CHECKS } from "../../dist/src/engine/checks/list.js";
import { casesOf } from "../../dist/src/engine/faults/fault.js";
import { FAULTS } from "../../dist/src/engine/faults/list.js";
import { code, table } from "./markdown.mjs";

const BY_DEFAULT = {
  always: "Always",
  "if-read-only": "Isolated, or a read-only tool",
  "if-isolated": "Isolated",
  never: "Never",
};
const NEEDS = {
  pipes: "stdio",
  process: "Its process",
  signals: "Its process, POSIX",
  scratch: "Scratch data",
  previous: "`target.previous`",
  upstream: "[`upstream`](upstream.md)",
  http: "HTTP or SSE",
  "streamable-http": "Streamable HTTP",
};

const revisions = ({ from, until }) =>
  [from && `From ${from}`, until && `Until ${until}`].filter(Boolean).join(", ") || "All";
const rules = (list) =>
  table(
    ["Cause", "Rule", "Level", "Revisions"],
    list.map((rule) => [
      code(rule.id),
      rule.says,
      rule.milder ? `${rule.level}; a warning ${rule.milder}` : rule.level,
      revisions(rule),
    ]),
  );

/** A fact that only one case requires is followed by that case. */
const required = (fault) =>
  [
    ...fault.requires.map(code),
    ...casesOf(fault).flatMap(({ variant, requires = [] }) => requires.map((fact) => `${code(fact)} (${variant})`)),
    ...(fault.state ? ["the state"] : []),
  ].join(", ");

const faults = FAULTS.map((fault) => [
  code(fault.name),
  fault.summary,
  (fault.needs ?? []).map((need) => NEEDS[need]).join(", "),
  BY_DEFAULT[fault.byDefault] + (fault.alwaysWithUpstream ? ", or with `upstream`" : ""),
  casesOf(fault).some(({ tool }) => tool !== "needed") ? "Yes" : "",
  required(fault),
]);

export const page = `# Faults and checks

Made from their definitions by \`npm run reference\`.

## Faults

Any fault runs when it is named in \`faults\`. One whose needs are not met is \`skipped\`, with the reason.

A trial passes only where its history shows the facts under "Requires"; without one it is \`inconclusive\`. "The state" means
that, where the call writes, the state was read after the fault, and again after a restart if it is durable.

${table(["Fault", "What the target goes through", "Needs", "Runs by default", "In a survey", "Requires"], faults)}

## Checks

Every check reads every trial, controls included. A finding is an error unless its row says otherwise.

${table(
  ["Check", "Finds"],
  CHECKS.map(({ name, summary }) => [code(name), summary]),
)}

## The rules of \`bad-message\`

A broken MUST is an error, unless clients are known to carry on unharmed. A broken SHOULD is a warning.

${rules(MESSAGE_RULES)}

## The rules of \`http-rule\`

${rules(HTTP_RULES)}
`;
