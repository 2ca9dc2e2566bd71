// Which steps of a path are structure and which are data, such as a key that is a record's id. The controls show it.
import { normalize } from "../base/mask.js";
import { isFileStep, namesOf, type Path } from "./path.js";

/** All the paths that differ only in their data steps. */
export interface Place {
  /** As the result shows it. It also works as a glob in `observe.ignore`. */
  name: string;
  /** The file, the family of files or the observer that it lies in. */
  source: string;
  /** Each record has a file of its own. */
  ownFile: boolean;
  /** It stands for the last step itself, a key or a file's name, and not for the values below it. */
  isName: boolean;
  /** Its last step is a key that holds a call's token. */
  keyedByToken: boolean;
}

/** The paths that changed in one reading of a control, with their steps normalized. */
export interface PathSample {
  paths: readonly Path[];
  /** The reading follows a control's first call. */
  first: boolean;
}

interface Node {
  path: Path;
  fixed: Map<string, Node>;
  families: Map<string, Node>;
  /** For its values, and for its own name. */
  places: [Place?, Place?];
}

const newNode = (path: Path): Node => ({ path, fixed: new Map(), families: new Map(), places: [] });
const withoutDigits = (step: string): string => step.replace(/\d+/g, "#");

/** The same in every trial. Setup calls are not told apart, since their records are of one kind. */
export function normalizeStep(step: string, dir: string): string {
  return normalize(step, dir).replace(/§setup\d+§/g, "§setup§");
}

/** What files that differ only by a number or an id have in common. */
export const kindOfFile = (name: string, dir: string): string => withoutDigits(normalizeStep(name, dir));

/** A normalized name as users read it, with `*` for all that varies. */
export const asGlob = (text: string): string => text.replace(/\**(?:§\w+§|~)\**/g, "*");

/** What the generated names in one folder or map have in common. A temporary copy is rarely of the same family. */
function familyOf(step: string): string {
  const stem = step.includes("§call§") ? "*§call§*" : "*";
  if (!isFileStep(step)) return `${step[0]}${stem}`;
  return `/${step[1] === "." ? "." : ""}${stem}${/.(\.\p{L}[\p{L}\d]{0,7})$/u.exec(step.slice(1))?.[1] ?? ""}`;
}

/** A step is structure if the first call of every control changed it, and no later call made one numbered like it. */
function grow(node: Node, samples: readonly PathSample[]): void {
  const depth = node.path.length;
  const steps = samples.map(({ paths }) => new Set(paths.flatMap((path) => path[depth] ?? [])));
  const all = new Set(steps.flatMap((own) => [...own]));
  const always = (step: string): boolean => samples.every(({ first }, index) => !first || steps[index]?.has(step));
  const numbered = new Set([...all].filter((step) => !always(step)).map(withoutDigits));
  const inside = new Map<Node, Path[][]>();
  for (const [index, { paths }] of samples.entries()) {
    for (const path of paths) {
      const step = path[depth];
      if (step === undefined) continue;
      const isFixed = always(step) && !numbered.has(withoutDigits(step));
      const [children, key] = isFixed ? [node.fixed, step] : [node.families, familyOf(step)];
      const child = children.get(key) ?? newNode([...node.path, key]);
      children.set(key, child);
      const lists = inside.get(child) ?? samples.map(() => []);
      inside.set(child, lists);
      lists[index]?.push(path);
    }
  }
  for (const [child, lists] of inside) {
    const within = samples.map(({ first }, index) => ({ paths: lists[index] ?? [], first }));
    // Where a first call did not reach it, the readings that did say what its structure is.
    const reached = within.filter(({ paths }) => paths.length > 0);
    grow(child, reached.some(({ first }) => first) ? reached : reached.map(({ paths }) => ({ paths, first: true })));
  }
}

export class Places {
  private readonly root = newNode([]);

  constructor(
    samples: readonly PathSample[],
    private readonly byFiles: boolean,
  ) {
    grow(this.root, samples);
  }

  /** The place of a normalized path: of its values, or with `ofName` of its last step itself. */
  of(path: Path, ofName: boolean = false): Place {
    let node = this.root;
    for (const step of path) {
      const known = node.fixed.get(step) ?? node.families.get(familyOf(step));
      if (!known) node.fixed.set(step, newNode([...node.path, step]));
      node = known ?? node.fixed.get(step) ?? node;
    }
    const index = ofName ? 1 : 0;
    node.places[index] ??= { ...this.describe(node.path), isName: ofName };
    return node.places[index];
  }

  private describe(path: Path): Omit<Place, "isName"> {
    const { file, field } = namesOf(path.filter((step) => !/^:.*[*§~]/.test(step)));
    const name = this.byFiles ? [file, field].filter(Boolean).join(":") : field || file;
    return {
      name: asGlob(name),
      source: file,
      ownFile: this.byFiles && path.some((step) => isFileStep(step) && /\*|§call§|^\/~(\.|$)/.test(step)),
      keyedByToken: /^\..*§call§/.test(path.at(-1) ?? ""),
    };
  }
}
