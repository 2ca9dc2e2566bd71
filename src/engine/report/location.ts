// Where in the repository a result is shown. Code scanning rejects a result with no file, or with half a region.
import { readdirSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { findNodeAtLocation, getNodeValue, type Node, parseTree } from "jsonc-parser";
import { readText } from "../base/document.js";
import { objectOf } from "../base/json.js";
import { UserError } from "../base/user-error.js";
import { MAX_PLAN_BYTES } from "../plan/plan.js";
import { checkoutOf, isFile, isInside, pathFrom } from "../project/files.js";

/** Files that stand for a project as a whole, best first. */
const MANIFESTS = ["package.json", "pyproject.toml", "go.mod", "Cargo.toml", ".mcp.json", "README.md"];

/** Lines and columns count from 1, in UTF-16 code units. `endColumn` is the one after the last. */
interface Region {
  startLine: number;
  startColumn: number;
  endLine: number;
  endColumn: number;
}

export interface Location {
  /** From the repository's root, or from the project's where there is no repository. Links are resolved. */
  path: string;
  region: Region;
}

/** The scenario, or else the target, in a plan's or regression's `file`. With no such file, the project's manifest. */
export function locate(root: string, file: string | undefined, scenario: string | undefined): Location {
  const top = checkoutOf(root) ?? root;
  const usable = (name: string): string | undefined => {
    const real = isFile(resolve(root, name)) ? realpathSync(resolve(root, name)) : undefined;
    return real !== undefined && isInside(top, real) ? real : undefined;
  };
  const own = file === undefined ? undefined : usable(file);
  if (own) {
    const text = textOf(own);
    return { path: pathFrom(top, own), region: regionOf(text, subjectIn(text, scenario)) };
  }
  // A run that was imported names a file that need not be here.
  if (file !== undefined && isInside(top, resolve(root, file)) && !isFile(resolve(root, file)))
    return { path: pathFrom(top, resolve(root, file)), region: regionOf("") };
  const visible = readdirSync(root).filter((name) => !name.startsWith("."));
  const manifest = [...MANIFESTS, ...visible.sort()].map(usable).find(Boolean) ?? join(root, "package.json");
  return { path: pathFrom(top, manifest), region: regionOf(textOf(manifest)) };
}

/** A file that cannot be read as text is pointed at by its beginning. */
function textOf(path: string): string {
  try {
    return readText(path, path, MAX_PLAN_BYTES);
  } catch (error) {
    if (error instanceof UserError) return "";
    throw error;
  }
}

function subjectIn(text: string, scenario: string | undefined): Node | undefined {
  const tree = parseTree(text);
  const at = (key: string): Node | undefined => tree && findNodeAtLocation(tree, [key]);
  const written = (at("scenarios")?.children ?? []).find((node, index) => {
    const { name, call } = objectOf(getNodeValue(node));
    const { tool } = objectOf(call);
    // One with no name goes by its tool, and by its number too where that is taken.
    return name === undefined ? scenario === tool || scenario === `${tool}-${index + 1}` : scenario === name;
  });
  return (scenario === undefined ? undefined : (written ?? at("scenario"))) ?? at("target") ?? at("command");
}

/** The whole of `node`, or the first line. */
function regionOf(text: string, node?: Node): Region {
  const place = (offset: number): [line: number, column: number] => {
    const before = text.slice(0, offset);
    return [before.split("\n").length, offset - before.lastIndexOf("\n")];
  };
  const [startLine, startColumn] = place(node?.offset ?? 0);
  const [endLine, endColumn] = node ? place(node.offset + node.length) : [1, Math.max(text.search(/\n|$/), 1) + 1];
  return { startLine, startColumn, endLine, endColumn };
}
