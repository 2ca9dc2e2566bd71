import { parseJson } from "../../engine/base/json.js";
import { quote } from "../../engine/base/quote.js";
import { UserError } from "../../engine/base/user-error.js";
import type { Addresses } from "../../engine/proxy/listen.js";
import type { Replaying } from "../../engine/proxy/serve-replay.js";
import { Channel } from "../channel.js";
import { EXIT } from "../exit.js";
import type { Invocation } from "../invocation.js";

interface Flags {
  match?: string;
  override?: string[];
  latency?: string | true;
  port?: number;
  name?: string;
  fault?: string[];
  seed?: number;
}

function paceOf(latency: Flags["latency"]): number {
  const pace = Number(latency ?? 0);
  if (pace >= 0 && pace <= 1000) return pace;
  throw new UserError(
    `--latency ${quote(String(latency), 40)} is not a factor from 0 to 1000. Give none for the recorded speed.`,
  );
}

/** In `replay --latency n.vcr`, the parser gives the recording to the flag. */
function sourceAndLatency([source]: string[], { latency }: Flags): [string, Flags["latency"]] {
  if (source !== undefined) return [source, latency];
  if (typeof latency === "string" && Number.isNaN(Number(latency))) return [latency, true];
  throw new UserError("Name a recording or a .vcr file: shakedown replay RECORDING.");
}

export async function execute(invocation: Invocation<Flags>): Promise<number> {
  const { args, flags, trailing, host, call } = invocation;
  if (trailing)
    throw new UserError(
      "replay starts no server, so nothing goes after --. To go live where the calls diverge, use fork.",
    );
  const [source, latency] = sourceAndLatency(args, flags);
  const { match, override: overrides, name, fault: faults, seed, port } = flags;
  const request = { source, match, overrides, pace: paceOf(latency), name, faults, seed, stdio: host };
  if (port === undefined) return (await call("replay", request)).isCut ? EXIT.found : EXIT.passed;

  const channel = new Channel(invocation);
  const until = (addresses: Addresses, served: Replaying): Promise<void> =>
    channel.serve(`Replaying ${served.recording}`, addresses, ({ carryOn, override, answer }) => {
      if (carryOn) served.carryOn();
      else served.override(String(override), typeof answer === "string" ? parseJson(answer) : undefined);
    });
  const { misses, judge } = await call("replay", { ...request, listen: { port, relay: channel.isOpen, until } });
  if (channel.isOpen) channel.end({ misses, client: judge() });
  return EXIT.passed;
}
