import { spawn } from "node:child_process";
import type { Environment } from "../model/plan.js";
import { platform } from "./platform.js";

const OPENERS = { macos: ["open"], windows: ["rundll32", "url.dll,FileProtocolHandler"], xdg: ["xdg-open"] };

/**
 * Shows an address in the user's browser, if there is one: `$BROWSER`, or the desktop's. Other users can read a command
 * line, so the address must not stay valid.
 */
export function openBrowser(address: string, environment: Environment): void {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = environment;
  // With no desktop, xdg-open would start a text browser that nobody sees.
  if (!BROWSER && platform.userFolders === "xdg" && !DISPLAY && !WAYLAND_DISPLAY) return;
  const [command = "", ...args] = BROWSER ? [BROWSER] : OPENERS[platform.userFolders];
  spawn(command, [...args, address], { env: environment, detached: true, stdio: "ignore", windowsHide: true })
    .on("error", () => {})
    .unref();
}
