import { badMessage } from "./bad-message.js";
import { badSchema } from "./bad-schema.js";
import { brokenSession } from "./broken-session.js";
import type { Check } from "./check.js";
import { collateralChange } from "./collateral-change.js";
import { crash } from "./crash.js";
import { crossedReply } from "./crossed-reply.js";
import { damagedState } from "./damaged-state.js";
import { duplicateEffect } from "./duplicate-effect.js";
import { expectation } from "./expectation.js";
import { failedButApplied } from "./failed-but-applied.js";
import { falseAnnotation } from "./false-annotation.js";
import { falseSuccess } from "./false-success.js";
import { garbledText } from "./garbled-text.js";
import { hang } from "./hang.js";
import { httpRule } from "./http-rule.js";
import { ignoresCancel } from "./ignores-cancel.js";
import { lostWrite } from "./lost-write.js";
import { memoryGrowth } from "./memory-growth.js";
import { outlivesClient } from "./outlives-client.js";
import { outputMismatch } from "./output-mismatch.js";
import { raceAnomaly } from "./race-anomaly.js";
import { refusesOverlap } from "./refuses-overlap.js";
import { resourceLeak } from "./resource-leak.js";
import { retryStorm } from "./retry-storm.js";
import { secretLeak } from "./secret-leak.js";
import { slowStart } from "./slow-start.js";
import { stdoutNoise } from "./stdout-noise.js";
import { unflaggedError } from "./unflagged-error.js";
import { unvalidatedInput } from "./unvalidated-input.js";

/** Every check. Each reads every history, controls included. */
export const CHECKS: readonly Check[] = [
  duplicateEffect,
  lostWrite,
  damagedState,
  raceAnomaly,
  failedButApplied,
  falseSuccess,
  unflaggedError,
  retryStorm,
  crossedReply,
  refusesOverlap,
  collateralChange,
  falseAnnotation,
  garbledText,
  expectation,
  crash,
  hang,
  outlivesClient,
  stdoutNoise,
  badMessage,
  ignoresCancel,
  badSchema,
  outputMismatch,
  unvalidatedInput,
  httpRule,
  brokenSession,
  secretLeak,
  memoryGrowth,
  resourceLeak,
  slowStart,
];
