// What a history shows of a failing API.

import type { Fact } from "../../model/coverage.js";
import { actionsOf, eventsOf, type History } from "../../model/history.js";
import type { Baseline } from "../baseline.js";
import { episodesOf, worked } from "./episodes.js";
import { isIndirect } from "./needs.js";
import { notesOf } from "./requests.js";

type ApiFact = Extract<Fact, `api-${string}`>;

export function apiFacts(history: History, baseline: Baseline): Record<ApiFact, boolean> {
  const episodes = episodesOf(history, baseline);
  const failed = episodes.filter(({ failure, tries }) => failure !== "empty" && tries.length > 0);
  const needs = baseline.api?.needs.filter((need) => !isIndirect(need)) ?? [];
  const isSilentAt = (seq: number): boolean =>
    eventsOf(history, "upstream").some(
      (request) =>
        request.seq < seq &&
        (request.failure === "silence" || request.failure === "ignored") &&
        !notesOf(history, "aborted", "released").some((note) => note.request === request.seq && note.seq < seq),
    );
  return {
    "api-failed":
      needs.length > 0 && needs.every((need) => failed.some((one) => one.need === need && one.attempt.reply)),
    "api-used-again": episodes.some(
      (one) => worked(one) && one.attempt.seq > (failed[0]?.attempt.seq ?? Number.POSITIVE_INFINITY),
    ),
    "api-silent-at-cancel": actionsOf(history, "cancel").some(({ seq }) => isSilentAt(seq)),
  };
}
