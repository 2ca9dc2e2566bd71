import { once } from "node:events";
import { UserError } from "../../engine/base/user-error.js";
import { openBrowser } from "../../engine/process/open-browser.js";
import { startUi } from "../../ui/server.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

export async function execute(invocation: Invocation<{ port?: number; open: boolean }>): Promise<number> {
  const { flags, context, host, announce } = invocation;
  const { workspace, signal } = context;
  const { port = 0 } = flags;
  if (port < 0 || port > 65_535) throw new UserError(`--port ${port} is no port. Give one from 1 to 65535.`);
  // A store that cannot be opened is told of here, and not in every view.
  workspace.existingStore?.revision();
  const ui = await startUi(workspace, port, signal);
  try {
    // One line, so that a program can read it while this goes on.
    host.stdout.write(`${flags.json ? JSON.stringify({ url: ui.address }) : ui.address}\n`);
    announce("Whoever has this address can approve and run plans. Ctrl-C ends the UI, and the runs that it started.");
    if (flags.open) openBrowser(ui.newTicket(), host.environment);
    if (!signal.aborted) await once(signal, "abort");
  } finally {
    await ui.close();
  }
  return EXIT.passed;
}
