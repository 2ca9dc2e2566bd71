// A mount namespace in which the disk is copy-on-write. A holder keeps it for as long as its trial, across restarts.
import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quoteEnd } from "../../base/quote.js";
import { hasNetworkNamespaces, userNamespaceFlags } from "../network-namespace.js";
import { platform } from "../platform.js";
import { type Command, ProcessTree } from "../process-tree.js";
import { Scratch } from "../scratch.js";
import { runSystemTool } from "../system-tool.js";
import { isMountable, type Layout, layoutOfDisk, prepareMounts } from "./mounts.js";

/** Its arguments: mount, unshare, the trial's folder, and the script to run in the view. */
const MOUNT_AND_ENTER =
  '"$1" -n -a -T "$3/overlays"; "$1" -n -a -T "$3/binds" && exec "$2" --root="$3/disk" /bin/sh -c "$4"';

let layout: Layout | undefined;
let allowed: boolean | undefined;

export interface ViewOptions {
  /** The trial's own. It gets the folder `disk`, which takes the writes. */
  folder: string;
  /** Stays as it is in the view. */
  scratch: string;
  /** The target's temporary folder, which also stands for /dev/shm. */
  temporary: string;
  writable: string[];
}

/** The arguments of `unshare` that make the view and run `script` in it. */
function makingView({ folder, scratch, temporary, writable }: ViewOptions, script: string): string[] {
  const flags = userNamespaceFlags();
  layout ??= layoutOfDisk();
  const shared: Array<[string, string]> = [[scratch, scratch]];
  if (existsSync("/dev/shm")) shared.unshift([temporary, "/dev/shm"]);
  const view = { layer: join(folder, "disk"), work: join(folder, "work"), shared, writable, asUser: flags.length > 0 };
  for (const [name, table] of Object.entries(prepareMounts(layout, view))) writeFileSync(join(folder, name), table);
  const tools = [platform.tool("mount") ?? "", platform.tool("unshare") ?? ""];
  return [...flags, "--mount", "/bin/sh", "-c", MOUNT_AND_ENTER, "sh", ...tools, folder, script];
}

/** Whether this system lets a target see the disk copy-on-write and have no network. It is tried, once. */
export function canConfine(): boolean {
  if (!hasNetworkNamespaces() || !platform.tool("mount")) return false;
  allowed ??= triesOut();
  return allowed;
}

function triesOut(): boolean {
  let own: Scratch | undefined;
  try {
    own = new Scratch(process.env);
    const folder = own.newFolder();
    const [scratch, probe] = [join(folder, "shared"), join(folder, "probe")];
    mkdirSync(scratch);
    const script = `test -x "${process.execPath}" && : > "${probe}"`;
    const args = makingView({ folder, scratch, temporary: scratch, writable: [folder] }, script);
    return (
      isMountable(probe) &&
      runSystemTool("unshare", args, 20_000) !== undefined &&
      !existsSync(probe) &&
      existsSync(join(folder, "disk", probe))
    );
  } catch {
    return false;
  } finally {
    own?.releaseNow();
  }
}

/** Whoever makes one waits for `ready`, and calls `release`. */
export class DiskView {
  /** Rejects with why it could not be made. */
  readonly ready: Promise<void>;
  private readonly holder: ProcessTree;

  /** `network`: the entrance to the targets' network, in whose user namespace the view is made. */
  constructor(
    options: ViewOptions,
    private readonly network: readonly string[],
    scratch: Scratch,
  ) {
    const args = makingView(options, "echo; read -r _");
    this.holder = new ProcessTree(
      { command: platform.tool("unshare") ?? "", args, cwd: "/", env: {}, entrance: network },
      scratch,
    );
    const { child, drained } = this.holder;
    let log = "";
    child.stderr.on("data", (chunk: Buffer) => {
      log += chunk;
    });
    this.ready = new Promise((resolve, reject) => {
      child.stdout.once("data", () => resolve());
      void drained.then(() => reject(new Error(quoteEnd(log.trim(), 300))));
    });
  }

  /** The paths of the view that are ours, and no writes of a target's. */
  get scaffolding(): string[] {
    return [...(layout?.files ?? []), ...(layout?.links ?? []).map(({ path }) => path)];
  }

  /** A folder that was entered before the view would be the real one, so `cwd` is entered last. */
  enter(command: Command): Command {
    const user = userNamespaceFlags().length > 0 ? ["--user", "--preserve-credentials"] : [];
    const view = [
      platform.tool("nsenter") ?? "",
      `--target=${this.holder.child.pid}`,
      ...user,
      "--mount",
      "--root",
      "--",
    ];
    return {
      ...command,
      entrance: [...this.network, ...view, platform.tool("unshare") ?? "", `--wd=${command.cwd}`, "--"],
    };
  }

  release(): Promise<void> {
    return this.holder.destroy();
  }
}
