// Installs each pinned server in a folder of its own. None of its code runs meanwhile.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, stdio: ["ignore", 2, 2] });

const REGISTRIES = {
  npm: {
    install({ package: name, version }, folder) {
      writeFileSync(join(folder, "package.json"), '{"private":true}\n');
      run(
        folder,
        "npm",
        "install",
        "--ignore-scripts",
        "--no-audit",
        "--no-fund",
        "--save-exact",
        `${name}@${version}`,
      );
    },
    // A `bin` that begins with "./" is a file of a package that declares no command.
    commandOf: ({ package: name, bin }) => join("node_modules", bin.startsWith("./") ? name : ".bin", bin),
  },
  pypi: {
    install({ package: name, version }, folder) {
      run(folder, "python3", "-m", "venv", ".");
      run(folder, join(folder, "bin/pip"), "install", "--quiet", "--only-binary=:all:", `${name}==${version}`);
    },
    commandOf: ({ bin }) => join("bin", bin),
  },
};

/** Gives the path of the server's command. It uses the network only if `cache` lacks this version. */
export function install(server, cache) {
  const registry = REGISTRIES[server.registry];
  const folder = join(cache, `${server.name}@${server.version}`);
  const command = join(folder, registry.commandOf(server));
  // Written last, so an interrupted install is begun again.
  const stamp = join(folder, ".installed");
  if (existsSync(stamp)) return command;

  console.error(`Installing ${server.package} ${server.version}.`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  registry.install(server, folder);
  // Some packages leave this to an install script.
  chmodSync(command, 0o755);
  writeFileSync(stamp, "");
  return command;
}
