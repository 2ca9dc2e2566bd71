import { isNumeric, parseJson } from "../../base/json.js";
import type { TrafficEvent } from "../../model/recording.js";
import type { Redactor } from "../../secrets/redactor.js";

/** An event as a recording may hold it. */
export function redactEvent(given: TrafficEvent, redactor: Redactor): TrafficEvent {
  // A message that was cut off may end in half of a secret, which nothing would recognise.
  const isCut = given.kind === "noise" && given.text.startsWith("{") && parseJson(given.text) === undefined;
  const event = isCut ? { ...given, text: `${given.text.slice(0, given.text.lastIndexOf('"') + 1)}…` } : given;
  // A header's fields are named like credentials but hold references to them.
  const redacted =
    event.kind === "start" && !event.vcr
      ? redactor.value(event)
      : redactor.traffic(event, event.kind === "sent" ? "client" : "server");
  const clean = { ...redacted, kind: event.kind } as TrafficEvent;
  // A short secret may spell part of the envelope, without which replies could not be matched.
  if ("message" in clean && "message" in event && isNumeric(event.message.id)) clean.message.id = event.message.id;
  return clean;
}
