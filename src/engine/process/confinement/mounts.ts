// The mounts that make a copy-on-write view of the whole disk. The view's root is also where its writes land, so a file
// that the target writes at /a/b is at LAYER/a/b for us.
import { type Dirent, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** They hold no files of the user's, and programs need them as they are. */
const PASSED_ON = ["/proc", "/sys", "/dev"];
/** It holds the machine's sockets, and is left empty but for its links. */
const RUNTIME = "/run";
/** An option of overlayfs cannot hold these. */
const UNMOUNTABLE = /[,:\\"\n]/;

export interface Layout {
  /** Folders with no mount below them. Each gets an overlay. */
  overlaid: string[];
  /** Folders with one, which a user may not overlay, and so are made anew. */
  remade: string[];
  /** What those hold beside folders: links, and files, which are read-only in the view. */
  links: Array<{ path: string; to: string }>;
  files: string[];
}

const unescaped = (field: string): string =>
  field.replace(/\\([0-7]{3})/g, (_, octal) => String.fromCharCode(Number.parseInt(octal, 8)));
const escaped = (field: string): string =>
  field.replace(/[\s\\]/g, (one) => `\\${one.charCodeAt(0).toString(8).padStart(3, "0")}`);

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // What we may not list, the target may not either.
    return [];
  }
}

export function layoutOfDisk(): Layout {
  const mounts = readFileSync("/proc/self/mountinfo", "utf8")
    .split("\n")
    .map((line) => unescaped(line.split(" ")[4] ?? ""));
  const layout: Layout = { overlaid: [], remade: ["/"], links: [], files: [] };
  for (const folder of layout.remade)
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) layout.links.push({ path, to: readlinkSync(path) });
      else if (folder === RUNTIME || PASSED_ON.includes(path) || UNMOUNTABLE.test(path)) continue;
      else if (entry.isFile()) layout.files.push(path);
      else if (entry.isDirectory())
        layout[path === RUNTIME || mounts.some((mount) => mount.startsWith(`${path}/`)) ? "remade" : "overlaid"].push(
          path,
        );
    }
  return layout;
}

export interface View {
  /** Takes the writes, and is the root of the view. */
  layer: string;
  /** For overlayfs itself. On the same file system. */
  work: string;
  /** Folders that the target shares with us, each with where it is in the view. */
  shared: Array<[ours: string, seenAs: string]>;
  /** Folders that must take writes, even below one of another user's, which a user's overlay cannot copy. */
  writable: string[];
  asUser: boolean;
}

/** Makes the folders, and gives the two mount tables. An overlay that fails leaves an empty folder; the others must succeed. */
export function prepareMounts(
  layout: Layout,
  { layer, work, shared, writable, asUser }: View,
): { overlays: string; binds: string } {
  const at = (path: string): string => join(layer, path);
  const line = (...fields: string[]): string => `${fields.map(escaped).join(" ")} 0 0\n`;
  const mountPoints = shared.flatMap(([, seenAs]) => (seenAs.startsWith("/dev/") ? [] : seenAs));
  for (const folder of [...layout.remade, ...layout.overlaid, ...PASSED_ON, ...writable, ...mountPoints])
    mkdirSync(at(folder), { recursive: true });
  for (const { path, to } of layout.links) symlinkSync(to, at(path));
  for (const file of layout.files) writeFileSync(at(file), "");
  const overlays = layout.overlaid.map((folder, index) => {
    const own = join(work, String(index));
    mkdirSync(own, { recursive: true });
    // With `volatile`, no unmount waits for the whole disk to be synced.
    const options = `lowerdir=${folder},upperdir=${at(folder)},workdir=${own},volatile${asUser ? ",userxattr" : ",redirect_dir=on,metacopy=off"}`;
    return line("overlay", at(folder), "overlay", options);
  });
  const binds = [
    ...PASSED_ON.map((folder) => line(folder, at(folder), "none", "rbind")),
    ...layout.files.map((file) => line(file, at(file), "none", "bind,ro")),
    ...shared.map(([ours, seenAs]) => line(ours, at(seenAs), "none", "bind")),
  ];
  return { overlays: overlays.join(""), binds: binds.join("") };
}

export const isMountable = (folder: string): boolean => !UNMOUNTABLE.test(dirname(folder));
