// Runs a program in a network namespace that has only loopback.
import { execFile } from "node:child_process";
import { hasNetworkNamespaces, NetworkNamespace } from "../dist/src/engine/process/network-namespace.js";

export const canRunOffline = hasNetworkNamespaces;

export async function runOffline(words, options) {
  const network = new NetworkNamespace();
  try {
    // The entrance may be used only once the namespace has answered.
    (await network.listen("127.0.0.1", 0)).close();
    const [program, ...args] = [...network.entrance, ...words];
    return await new Promise((resolve) =>
      execFile(program, args, { ...options, maxBuffer: Infinity }, (error, stdout, stderr) =>
        resolve({ error, stdout, stderr }),
      ),
    );
  } finally {
    await network.release();
  }
}
