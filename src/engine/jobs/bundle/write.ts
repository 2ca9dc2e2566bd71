import { lstatSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { RunRow } from "../../../../store/runs.js";
import { sha256, stringifyJson } from "../../base/json.js";
import { isAdvice, messageOf, UserError } from "../../base/user-error.js";
import { environmentFor, storable, vaultAdvice } from "../../plan/storable.js";
import { insideProject, pathFrom } from "../../project/files.js";
import { changeSince } from "../../project/source.js";
import type { Workspace } from "../../project/workspace.js";
import { summaryOf } from "../../query/run.js";
import { secretsInEnvironment } from "../../secrets/names.js";
import { Redactor } from "../../secrets/redactor.js";
import { type Case, type Found, findCase, isCommand, planCase } from "../case.js";
import { resolvePlan } from "../plan/kind.js";
import { planOf } from "../regression/format.js";
import { codeOf } from "./code.js";
import { evidenceOf } from "./evidence.js";
import { BUNDLE_FORMAT, BUNDLE_VERSION, bundledName, EVIDENCE, MANIFEST, REGRESSION, replayDigest } from "./format.js";
import { packTemplate } from "./template.js";

export const DEFAULT_FOLDER = ".shakedown/bundles";

export interface Bundled {
  /** From the project root. */
  folder: string;
  digest: string;
  minimized: boolean;
  runs: string[];
  /** The project's files that it carries. */
  source: string[];
  notes: string[];
}

export const json = (value: unknown): string => `${stringifyJson(value, null, 2)}\n`;

/** The runs of the investigation that a case is part of, oldest first, and its smallest case. */
function investigationOf(id: string, workspace: Workspace): { found: Found; runs: RunRow[] } {
  const found = findCase(id, workspace);
  if (!found.origin) return { found, runs: [workspace.existingStore?.runs.get(id) ?? []].flat() };
  const { store } = workspace;
  if (found.origin.run.status === "running")
    throw new UserError(
      `${found.origin.run.id} is still running. Wait for it with inspect, or stop it, and try again.`,
    );
  const fromOf = (run: RunRow | undefined): string => String(summaryOf(run).from);
  const runs = new Map([[found.origin.run.id, found.origin.run]]);
  const findings = new Set([found.origin.finding.id]);
  for (const run of runs.values()) {
    const earlier = store.runs.get(store.findings.get(fromOf(run))?.run ?? "");
    if (earlier) runs.set(earlier.id, earlier);
    if (earlier) findings.add(fromOf(run));
  }
  for (const run of store.runs.ofKinds(["minimize", "bisect"])) {
    if (!findings.has(fromOf(run)) || run.status !== "finished") continue;
    runs.set(run.id, run);
    for (const finding of store.findings.ofRun(run.id)) findings.add(finding.id);
  }
  const ordered = [...runs.values()].sort((a, b) => a.seq - b.seq);
  const smallest =
    found.origin.run.kind === "minimize" ? undefined : ordered.findLast(({ verdict }) => verdict === "minimized");
  return { found: smallest ? findCase(smallest.id, workspace) : found, runs: ordered };
}

/** The input on its own, for reading. A replay takes it from the regression. */
function inputFile(one: Case): Array<[string, string]> {
  const input = isCommand(one) ? one.command.input : undefined;
  if (input?.text !== undefined) return [["input.txt", input.text]];
  const value = isCommand(one) ? (input?.files ?? input?.env ?? input?.json) : one.scenario;
  return value === undefined ? [] : [["input.json", json(value)]];
}

function readme({ title, case: one }: Found, replay: string, runs: readonly RunRow[]): string {
  const firstBad = runs.map((run) => summaryOf(run).firstBad).findLast(Boolean);
  return `# ${title}

${one.summary ?? ""}${firstBad ? ` The first bad commit is ${firstBad}.` : ""}

In this folder, see what a replay starts with \`shakedown plan ${MANIFEST}\`, and replay it with:

    ${replay}

In a checkout of the project, give the path of ${MANIFEST}: it then runs that checkout, and not the copy in source/.
\`shakedown import\` on this folder brings the evidence into a store.
${vaultAdvice(one)
  .map((line) => `\n${line}\n`)
  .join("")}`;
}

/** A bundle's files by their paths in it, with the name that its folder gets. Nothing is written. */
export async function packBundle(
  workspace: Workspace,
  id: string,
  names: readonly string[],
): Promise<Omit<Bundled, "folder"> & { name: string; contents: Map<string, string | Buffer> }> {
  const { root } = workspace;
  const { found, runs } = investigationOf(id, workspace);
  const one = storable(found.case, workspace);
  const environment = environmentFor(one, workspace);
  const secrets = secretsInEnvironment(environment);
  const redactor = new Redactor(secrets);
  const code = codeOf(one, names, root, redactor);
  const plan = isCommand(one) ? undefined : resolvePlan(planOf(one), workspace, "The case").plan;
  const template = packTemplate(plan?.template, redactor);
  const source = code.files.map(({ bytes: _, ...file }) => file);
  const contents = new Map<string, string | Buffer>([
    [REGRESSION, json(one)],
    ...inputFile(one),
    ...template.contents,
    [EVIDENCE, `${stringifyJson(evidenceOf(workspace.store, runs))}\n`],
    ...code.files.map(({ path, bytes }): [string, Buffer] => [bundledName(path), bytes]),
  ]);
  const hashes = (): Record<string, string> =>
    Object.fromEntries([...contents].map(([path, content]) => [path, sha256(content)]));
  const digest = replayDigest((await planCase(one, workspace, undefined, { template: template.carried })).digest, {
    source,
    files: hashes(),
  });
  const replay = `shakedown verify ${MANIFEST} --approve ${digest}`;
  contents.set("README.md", readme({ ...found, case: one }, replay, runs));
  const manifest = {
    format: BUNDLE_FORMAT,
    version: BUNDLE_VERSION,
    title: found.title,
    replay,
    source,
    files: hashes(),
  };
  // Last, so that a folder without it is known to be unfinished.
  contents.set(MANIFEST, json(manifest));
  const change = await changeSince(one.baseline?.source, workspace);
  const notes = [
    ...vaultAdvice(one),
    ...[...code.leftOut, ...template.leftOut].slice(0, 10).map((what) => `Left out: ${what}.`),
    ...(source.some(({ support }) => !support)
      ? []
      : ["It carries no code, so replay it in a checkout of the project, or name the code in files."]),
    ...(change.changed && source.length > 0 ? [`Its code is as it is now. ${change.text}`] : []),
  ];
  return {
    name: runs.at(-1)?.id ?? found.title,
    contents,
    digest,
    minimized: found.origin?.run.kind === "minimize",
    runs: runs.map((run) => run.id),
    source: source.map(({ path }) => path),
    notes,
  };
}

export async function writeBundle(
  workspace: Workspace,
  id: string,
  out: string | undefined,
  names: readonly string[],
): Promise<Bundled> {
  const { name, contents, ...packed } = await packBundle(workspace, id, names);
  const folder = insideProject(workspace, out ?? join(DEFAULT_FOLDER, name));
  writeAll(contents, folder, workspace.root);
  return { folder: pathFrom(workspace.root, folder) || ".", ...packed };
}

/** Checks every place before it writes to any. */
export function writeAll(contents: ReadonlyMap<string, string | Buffer>, folder: string, root: string): void {
  try {
    const missing = [...contents].filter(([path, content]) => {
      const at = join(folder, path);
      const stats = lstatSync(at, { throwIfNoEntry: false });
      const linked = insideProject({ root }, at) !== at;
      if (!linked && (!stats || (stats.isFile() && readFileSync(at).equals(Buffer.from(content))))) return !stats;
      throw new UserError(
        `${pathFrom(root, at)} is there already and differs, so nothing was written. Choose another folder with out.`,
      );
    });
    for (const [path, content] of missing) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), content, { flag: "wx" });
    }
  } catch (error) {
    if (isAdvice(error)) throw error;
    throw new UserError(`The bundle cannot be written: ${messageOf(error)}. Choose another folder with out.`);
  }
}
