// Plans for the scripted server.
import { fixture } from "../support/plans.js";

export const [FIRST, BATCHING, LEGACY, MODERN] = ["2024-11-05", "2025-03-26", "2025-11-25", "2026-07-28"];

export const WORK = { call: { tool: "work" } };

/** `script` is described in the fixture. With `http` in it, the server is started on a port. */
export function scripted({ http, ...script }, env = {}) {
  const target = {
    command: process.execPath,
    args: [fixture("protocol.mjs")],
    env: { SCRIPT: JSON.stringify(script), ...env },
  };
  return http ? { ...target, args: [...target.args, "{{port}}"], url: "http://127.0.0.1:{{port}}/mcp" } : target;
}

/** A result's findings, as `level check cause`. */
export const causes = ({ findings }) =>
  findings
    .filter(({ check }) => check !== "slow-start")
    .map(({ level, check, fingerprint }) => `${level} ${check} ${fingerprint.split(":").at(-1)}`)
    .sort();
