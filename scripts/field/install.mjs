// Installs each pinned server in a folder of its own. None of its code runs meanwhile.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Gives the path of the server's command. It uses the network only if `cache` lacks this version. */
export function install(server, cache) {
  const { package: name, version, bin } = server;
  const folder = join(cache, `${server.name}@${version}`);
  // A `bin` that begins with "./" is a file of a package that declares no command.
  const command = join(folder, "node_modules", bin.startsWith("./") ? name : ".bin", bin);
  // Written last, so an interrupted install is begun again.
  const stamp = join(folder, ".installed");
  if (existsSync(stamp)) return command;

  console.error(`Installing ${name} ${version}.`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), '{"private":true}\n');
  const flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--save-exact"];
  execFileSync("npm", ["install", ...flags, `${name}@${version}`], { cwd: folder, stdio: ["ignore", 2, 2] });
  // Some packages leave this to an install script.
  chmodSync(command, 0o755);
  writeFileSync(stamp, "");
  return command;
}
