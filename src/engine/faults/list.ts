import { awkwardText } from "./awkward-text.js";
import { badArguments } from "./bad-arguments.js";
import { badHeaders } from "./bad-headers.js";
import { cancel } from "./cancel.js";
import { corruptStore } from "./corrupt-store.js";
import { diskFull } from "./disk-full.js";
import type { Fault } from "./fault.js";
import { garbage } from "./garbage.js";
import { growth } from "./growth.js";
import { kill } from "./kill.js";
import { lostReply } from "./lost-reply.js";
import { oversized } from "./oversized.js";
import { pipesClose } from "./pipes-close.js";
import { race } from "./race.js";
import { sessionExpiry } from "./session-expiry.js";
import { signal } from "./signal.js";
import { slowReader } from "./slow-reader.js";
import { soak } from "./soak.js";
import { splitBytes } from "./split-bytes.js";
import { stall } from "./stall.js";
import { stdinClose } from "./stdin-close.js";
import { streamCut } from "./stream-cut.js";
import { twoProcesses } from "./two-processes.js";
import { twoSessions } from "./two-sessions.js";
import { unansweredRequest } from "./unanswered-request.js";
import { upgrade } from "./upgrade.js";
import { upstreamError } from "./upstream-error.js";
import { upstreamGarbage } from "./upstream-garbage.js";
import { upstreamHang } from "./upstream-hang.js";
import { upstreamLostReply } from "./upstream-lost-reply.js";
import { upstreamRateLimit } from "./upstream-rate-limit.js";

/** In the order of `FAULT_NAMES`. */
export const FAULTS: readonly Fault[] = [
  lostReply,
  stall,
  cancel,
  race,
  twoProcesses,
  kill,
  diskFull,
  stdinClose,
  pipesClose,
  signal,
  garbage,
  splitBytes,
  slowReader,
  unansweredRequest,
  badArguments,
  awkwardText,
  corruptStore,
  upgrade,
  growth,
  oversized,
  soak,
  streamCut,
  sessionExpiry,
  badHeaders,
  twoSessions,
  upstreamError,
  upstreamLostReply,
  upstreamRateLimit,
  upstreamHang,
  upstreamGarbage,
];

export function faultNamed(name: string | undefined): Fault | undefined {
  return FAULTS.find((fault) => fault.name === name);
}
