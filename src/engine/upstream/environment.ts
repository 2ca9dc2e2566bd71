// The variables that lead an unchanged target to the stand-in: a proxy for the clients that honour one, and hooks for
// Node and Python, many of whose clients do not.
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Environment } from "../model/plan.js";
import { type Hooks, withHooks } from "../process/hooks.js";
import { platform } from "../process/platform.js";
import type { Command } from "../process/process-tree.js";

const beside = (name: string): string => fileURLToPath(new URL(name, import.meta.url));
export const PYTHON_HOOK: string = beside("./hooks/sitecustomize.py");

const PROXIES = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"];
const AUTHORITIES = "SSL_CERT_FILE REQUESTS_CA_BUNDLE CURL_CA_BUNDLE AWS_CA_BUNDLE HTTPLIB2_CA_CERTS DENO_CERT".split(
  " ",
);

export interface Redirection {
  port: number;
  /** The file of the run's certificate authority. */
  authority: string;
  /** Holds a copy of `PYTHON_HOOK`. */
  folder: string;
  /** The ports of this machine that the hooks leave alone. `listening`: any on which something listens. */
  direct: ReadonlyArray<number | "listening">;
}

export function redirected(command: Command, { port, authority, folder, direct }: Redirection): Command {
  const inBothCases = (name: string, value: string): string[][] =>
    [name, name.toLowerCase()].map((spelling) => [spelling, value]);
  // The hook does this for Node, at less cost. Another program may be Bun, or Node compiled in.
  const isNode = /^(node|npx)(\.\w+)?$/.test(basename(command.command));
  const env = {
    ...command.env,
    ...Object.fromEntries([
      ...PROXIES.flatMap((name) => inBothCases(name, `http://127.0.0.1:${port}`)),
      ...inBothCases("NO_PROXY", "localhost,127.0.0.1,::1"),
      ...[...AUTHORITIES, ...(isNode ? [] : ["NODE_EXTRA_CA_CERTS"])].map((name) => [name, authority]),
    ]),
    SHAKEDOWN_UPSTREAM_PORT: String(port),
    SHAKEDOWN_UPSTREAM_CA: authority,
    SHAKEDOWN_UPSTREAM_DIRECT: direct.join(),
  };
  const hooks: Hooks = { node: beside("./hooks/node-hook.cjs"), python: folder };
  return { ...command, env: withHooks(env, hooks) };
}

/** Launchers would ask the stand-in for their packages. They are to use those that they have. */
export const OFFLINE_LAUNCHERS: Record<string, string> = {
  npm_config_offline: "true",
  npm_config_update_notifier: "false",
  UV_OFFLINE: "1",
};

/** The folders that `npx` and `uvx` write to as they start a package. */
export function launcherCaches(real: string, ours: Environment): string[] {
  const { npm_config_cache = "", UV_CACHE_DIR = "" } = scratchHome("", real, ours);
  return [npm_config_cache, UV_CACHE_DIR];
}

/** A scratch home. What launchers and version managers have installed in the real one stays in use. */
export function scratchHome(home: string, real: string, ours: Environment): Record<string, string> {
  const cache = ours.XDG_CACHE_HOME ?? join(real, ".cache");
  const data = ours.XDG_DATA_HOME ?? join(real, ".local/share");
  const local = ours.LOCALAPPDATA ?? join(real, "AppData/Local");
  const isWindows = platform.userFolders === "windows";
  const installed = {
    npm_config_cache: isWindows ? join(local, "npm-cache") : join(real, ".npm"),
    // The cache is kept by registry, which this file may name.
    npm_config_userconfig: join(real, ".npmrc"),
    UV_CACHE_DIR: isWindows ? join(local, "uv/cache") : join(cache, "uv"),
    ...(isWindows ? {} : { UV_TOOL_DIR: join(data, "uv/tools"), UV_PYTHON_INSTALL_DIR: join(data, "uv/python") }),
    ...(platform.userFolders === "xdg"
      ? { PYTHONUSERBASE: join(real, ".local"), GOCACHE: join(cache, "go-build") }
      : {}),
    GOPATH: join(real, "go"),
    VOLTA_HOME: join(real, ".volta"),
    ASDF_DATA_DIR: join(real, ".asdf"),
    MISE_DATA_DIR: join(data, "mise"),
    RUSTUP_HOME: join(real, ".rustup"),
    CARGO_HOME: join(real, ".cargo"),
  };
  const registry = ours.npm_config_registry ?? ours.NPM_CONFIG_REGISTRY;
  return {
    ...Object.fromEntries(
      Object.entries(installed).map(([name, usual]) => [name, ours[name] ?? ours[name.toUpperCase()] ?? usual]),
    ),
    ...(registry && !registry.includes("@") ? { npm_config_registry: registry } : {}),
    // Git commits nothing without these, and the user's are in the real home.
    ...Object.fromEntries(
      ["AUTHOR", "COMMITTER"].flatMap((role) => [
        [`GIT_${role}_NAME`, "Shakedown"],
        [`GIT_${role}_EMAIL`, "shakedown@example.invalid"],
      ]),
    ),
    HOME: home,
    ...(isWindows ? { USERPROFILE: home, APPDATA: home, LOCALAPPDATA: home } : {}),
  };
}
