// Hosts' configs are looked up in the user's home, so no test, and no program that one starts, gets the real one.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Each of these leads to a host's config outside the home folder. */
const ELSEWHERE =
  /^(XDG_CONFIG_HOME|APPDATA|LOCALAPPDATA|CLAUDE_CONFIG_DIR|CODEX_HOME|GEMINI_CLI_HOME|OPENCODE_CONFIG)$/i;

/** `environment` with its user's home at `home`. */
export function withHome(environment, home) {
  const unset = Object.keys(environment).flatMap((name) => (ELSEWHERE.test(name) ? [[name, undefined]] : []));
  return { ...environment, ...Object.fromEntries(unset), HOME: home, USERPROFILE: home };
}

/** Vitest's global setup. Its workers inherit this environment. */
export function setup() {
  const home = mkdtempSync(join(tmpdir(), "sd-home-"));
  for (const [name, value] of Object.entries(withHome(process.env, home))) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
  return () => rmSync(home, { recursive: true, force: true });
}
