import type { Observe } from "../model/plan.js";
import { readCommand } from "./command.js";
import { type IsIgnored, readFiles } from "./files.js";
import type { ObserverHost, Reading } from "./observer.js";
import { readQuery } from "./query.js";

/** Reads the state once, by whichever kind of observer the scenario has. */
export async function readOnce(observe: Observe, host: ObserverHost, isIgnored: IsIgnored): Promise<Reading> {
  const { tool, resource, command, files = "." } = observe;
  if (tool)
    return readQuery(host, tool, "tools/call", {
      name: tool,
      arguments: host.argumentsOf({ tool, arguments: observe.arguments }),
    });
  if (resource) return readQuery(host, "resource", "resources/read", { uri: host.fill(resource) });
  return command ? readCommand(host, command) : readFiles(host.dir, host.fill(files), isIgnored);
}
