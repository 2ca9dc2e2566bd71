// What a scenario's state was held to, in words.
import { count, named } from "../base/quote.js";
import type { StateSummary } from "../model/summary.js";

function killsText({ by, tried, of = 0 }: NonNullable<StateSummary["kills"]>): string {
  if (by === "timing") return `killed ${count(tried, "time")} by timing, as its steps could not be followed.`;
  return `killed at ${tried} of ${count(of, "point")} between its steps, by ${by === "preload" ? "a preload" : by}.`;
}

export function stateLines({ scenario, durable, models, ignored, kills, more }: StateSummary): string[] {
  const parts = models.map(
    ({ part, model, keeps }) => `${part} is a ${model === "bounded" ? `bounded list of ${keeps}` : model}`,
  );
  const lasting = durable === undefined ? [] : [durable ? "it outlasts a restart" : "a restart forgets it"];
  const told = [...parts, ...(more ? [`${more} more parts are not listed`] : []), ...lasting].join("; ");
  return [
    `${named(scenario)}${told ? `: ${told}.` : ":"}`,
    ...(kills ? [`  ${killsText(kills)}`] : []),
    ...ignored.map(({ part, reason }) => `  ignored ${part}. ${reason}`),
  ];
}
