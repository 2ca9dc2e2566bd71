import { join } from "node:path";
import type { Environment } from "../../model/plan.js";
import { type Platform, platform } from "../../process/platform.js";
import { isInside, pathFrom } from "../files.js";

/** Where programs keep one user's settings. */
export interface UserFolders {
  kind: Platform["userFolders"];
  home: string;
  /** The system's own place for them. */
  applications: string;
  /** On Windows, the place for those that stay on one machine. */
  localApplications?: string;
  /** The place that some programs use on every system. */
  xdgConfig: string;
}

export function homeIn({ HOME, USERPROFILE }: Environment): string | undefined {
  return (platform.userFolders === "windows" ? USERPROFILE || HOME : HOME) || undefined;
}

/** From `environment` alone: one that names no home has no user's files. */
export function userFoldersOf(environment: Environment): UserFolders | undefined {
  const home = homeIn(environment);
  if (home === undefined) return undefined;
  const kind = platform.userFolders;
  const { XDG_CONFIG_HOME, APPDATA, LOCALAPPDATA } = environment;
  const xdgConfig = XDG_CONFIG_HOME || join(home, ".config");
  const applications = {
    xdg: xdgConfig,
    macos: join(home, "Library/Application Support"),
    windows: APPDATA || join(home, "AppData/Roaming"),
  }[kind];
  const localApplications = kind === "windows" ? LOCALAPPDATA || join(home, "AppData/Local") : undefined;
  return { kind, home, applications, localApplications, xdgConfig };
}

/** Replaces a `~` that is the whole text or its first folder. `~name` stays. */
export function expandHome(text: string, home: string | undefined): string {
  const isHome = text === "~" || text.startsWith("~/") || text.startsWith(`~${platform.pathSeparator}`);
  return isHome && home !== undefined ? home + text.slice(1) : text;
}

/** A path in the home folder from `~`, so that it names nobody and means the same for each user. */
export function fromHome(path: string, home: string): string {
  return isInside(home, path) ? `~/${pathFrom(home, path)}` : path;
}
