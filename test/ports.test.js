import { once } from "node:events";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { launch, ROOT } from "./support/project.js";

const EACH = 250;

/** The ports that a process takes. It stays until the test ends. */
async function portsOfARun() {
  const script = `const { freePort } = await import(process.argv[1]);
    process.send(await Promise.all(Array.from({ length: ${EACH} }, freePort)));
    process.on("message", () => {});`;
  const args = ["--input-type=module", "-e", script, join(ROOT, "dist/src/engine/process/ports.js")];
  const { child, ended } = launch(process.execPath, args, { stdio: ["ignore", "pipe", "pipe", "ipc"] });
  onTestFinished(() => child.kill() && ended);
  const [ports] = await once(child, "message");
  return ports;
}

test("two runs never give one port to two targets that have not bound it yet", async () => {
  const ports = await Promise.all([portsOfARun(), portsOfARun()]);
  expect(new Set(ports.flat()).size).toBe(2 * EACH);
});
