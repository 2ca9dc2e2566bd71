// Follows a page of the manual as a reader would: runs its commands, and holds them to the output that it shows.
import { readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { escapeRegExp } from "../../dist/src/engine/base/quote.js";
import { launch, ROOT } from "./project.js";

/** What differs from run to run: what is cut, ids, digests, times and numbers. */
const VARYING = /(…|\b[rft]_\w{8}\b|DIGEST|[\d.]+ m?s\b|\d+)/;
/** Those of the clone and of the user's own machine, which other tests and scripts/installed.mjs cover. */
const UNRUN = /^(npm|claude|export) /;

function patternOf(part) {
  if (part === "…") return "(.*)";
  if (part === "DIGEST") return "([0-9a-f]{64})";
  return /^[rft]_/.test(part) ? "(\\w{10})" : part.endsWith("s") ? "([\\d.]+ m?s)" : "(\\d+)";
}

/** Resolves to each command that ran, with its exit code and the shown lines that its output lacks. */
export async function follow(project, page) {
  const blocks = [...readFileSync(join(ROOT, page), "utf8").matchAll(/^```(\w*)\n(.*?)^```/gms)];
  const env = { ...project.env, PATH: [project.path("node_modules/.bin"), project.env.PATH].join(delimiter) };
  /** The ids and the digest that stand for the page's own. */
  const actual = new Map();
  const steps = [];
  let output = [];
  for (const [, language, text] of blocks) {
    for (const line of text.split("\n").filter((one) => one.trim())) {
      if (language === "sh" && !UNRUN.test(line)) {
        const command = line.replace(/ +#.*/, "");
        // With no terminal, nobody can be asked.
        const answered = command.replace(/^shakedown check (?!.*--yes)/, "$&--yes ");
        const typed = answered.replace(/\bf_\w{8}\b|DIGEST/g, (word) => actual.get(word));
        const { code, stdout, stderr } = await launch("sh", ["-c", typed], { cwd: project.root, env }).ended;
        output = stdout.split("\n");
        steps.push({ command, code, lacks: [], ...(code === 2 && { stderr }) });
      } else if (language === "" && line.trim() !== "…") {
        const parts = line.split(VARYING);
        const pattern = new RegExp(
          `^${parts.map((part, at) => (at % 2 ? patternOf(part) : escapeRegExp(part))).join("")}$`,
        );
        const found = output.map((one) => pattern.exec(one)).find(Boolean);
        if (!found) steps.at(-1).lacks.push({ line, output });
        for (const [at, value] of found?.slice(1).entries() ?? []) actual.set(parts[2 * at + 1], value);
      }
    }
  }
  return steps;
}
