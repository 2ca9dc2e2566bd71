// Runs `check` in a scratch project, with this system's confinement or as a system that has none.
import { copyFileSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { canConfine } from "../../dist/src/engine/process/confinement/disk-view.js";
import { fixture } from "./plans.js";
import { environmentAs } from "./platforms.js";

/** The ways in which a target is held on this machine. */
export const CONTAINMENTS = [...(canConfine() ? ["namespace"] : []), "hooks"];

export function copyTracker(folder) {
  mkdirSync(folder, { recursive: true });
  for (const name of ["tracker.mjs", "serve-tools.mjs"]) copyFileSync(fixture(name), join(folder, name));
}

/** Copies the fixture into the project, and gives the words that start it from there. */
export function tracker(project, env = {}) {
  copyTracker(project.path("bin"));
  const variables = Object.entries(env).flatMap(([name, value]) => ["--env", `${name}=${value}`]);
  return [...variables, "--", process.execPath, "bin/tracker.mjs"];
}

export const environmentFor = (project, containment) =>
  containment === "hooks" ? environmentAs(project, "linux") : project.env;

/** Its result, with the exit code. */
export async function check(project, words, containment) {
  const env = environmentFor(project, containment);
  const { code, json } = await project.start(["check", "--yes", "--json", ...words], { env }).ended;
  return { code, ...json };
}

/** Every file below these folders with its text, less what Shakedown and the tests keep there. */
export function filesIn(...folders) {
  const files = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => [
      join(entry.parentPath, entry.name),
      entry.isFile(),
    ]),
  );
  return Object.fromEntries(
    files
      .filter(([path]) => !/\.shakedown|linux-tools/.test(path))
      .map(([path, isFile]) => [path, isFile && readFileSync(path, "latin1")]),
  );
}

/** The errors of a result, each cause once. */
export const causesIn = ({ findings }) =>
  findings.filter(({ level, sameAs }) => level === "error" && !sameAs).map(({ check, fault }) => `${check} ${fault}`);
