// Drives the real Claude Code, Codex and Gemini CLI with a scripted model, offline, each with a scratch home.
// Usage: npm run hosts -- [claude-code|codex|gemini]...
// Installing is the only step that uses the network. SHAKEDOWN_HOSTS_CACHE names the folder for it.
import { mkdtempSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { install } from "./field/install.mjs";
import { HOSTS } from "./hosts/list.mjs";
import { canRunOffline, runOffline } from "./offline.mjs";

const wanted = process.argv.slice(2);
const hosts = HOSTS.filter(({ name }) => wanted.length === 0 || wanted.includes(name));
if (hosts.length < wanted.length || !canRunOffline()) {
  console.error(
    `Name any of ${HOSTS.map(({ name }) => name).join(", ")}. It needs Linux, with unshare, nsenter and ip.`,
  );
  process.exit(2);
}

const cache = resolve(process.env.SHAKEDOWN_HOSTS_CACHE || join(homedir(), ".cache/shakedown-hosts"));
const evidence = mkdtempSync(join(tmpdir(), "hosts-"));
console.log(`The projects and their evidence go to ${evidence}.`);
for (const host of hosts) {
  const words = [
    join(import.meta.dirname, "hosts/drive.mjs"),
    host.name,
    install(host, cache),
    join(evidence, host.name),
  ];
  // No other variable is passed on, so no host meets a real key or config.
  const { stdout, stderr, error } = await runOffline([process.execPath, ...words], { env: { PATH: process.env.PATH } });
  console.log(`\n${host.name} ${host.version}\n${stdout}${stderr}`.trimEnd());
  if (error) process.exitCode = 1;
}
