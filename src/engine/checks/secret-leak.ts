import { stringsIn } from "../base/json.js";
import { named } from "../base/quote.js";
import type { Violation } from "../model/finding.js";
import { eventsOf, exchangesOf } from "../model/history.js";
import { sentAsCredentials } from "../oracle/upstream/credentials.js";
import { ADDRESS_NAMES } from "../secrets/embedded.js";
import { isFieldLabel, REDACTED } from "../secrets/labels.js";
import { SHAPES } from "../secrets/shapes.js";
import { defineCheck } from "./check.js";

/** A credential known only by its field's name is one that the server means to hand out. */
const secretsIn = (value: unknown): string[] =>
  stringsIn(value)
    .flatMap((text) => [...text.matchAll(REDACTED)])
    .map((match) => match[1] ?? "")
    .filter((name) => !isFieldLabel(name));

export const secretLeak = defineCheck({
  name: "secret-leak",
  summary:
    "A credential appears in a reply or a log. A warning, because handing one out may be the tool's job. An error where a reply holds one that we made up and that the target sends to its API.",
  find({ history, baseline }) {
    // What we passed in a call, what a schema gives as an example, and what ordinary text can look like are no leaks.
    const harmless = new Set([
      ...secretsIn(history.calls.map((call) => call.arguments)),
      ...SHAPES.filter(({ loose }) => loose).map(({ name }) => name),
      ...ADDRESS_NAMES,
    ]);
    const lists = new Set(
      exchangesOf(history).flatMap(({ method, responses }) => (method === "tools/list" ? responses : [])),
    );
    const isShape = (name: string): boolean => SHAPES.some((shape) => shape.name === name);
    // A name such as TOKEN_SYMBOL is enough to get a made-up value, and not to show that it opens anything.
    const used = new Set(
      [...eventsOf(history, "upstream"), ...(baseline.api?.requests ?? [])].flatMap(sentAsCredentials),
    );
    const madeUp = eventsOf(history, "stand-in").flatMap((standIn) => standIn.madeUp.filter((name) => used.has(name)));
    const violations = new Map<string, Violation>();
    for (const event of [
      ...eventsOf(history, "received"),
      ...eventsOf(history, "stderr"),
      ...eventsOf(history, "noise"),
    ]) {
      const place = event.kind === "received" ? "reply" : "log";
      const leaked = secretsIn(event).filter(
        (found) => !harmless.has(found) && !(event.kind === "received" && lists.has(event) && isShape(found)),
      );
      const ours = place === "reply" ? leaked.find((found) => madeUp.includes(found)) : undefined;
      const name = ours ?? leaked[0];
      if (name === undefined || violations.get(place)?.level === "error" || (violations.has(place) && !ours)) continue;
      violations.set(place, {
        level: ours ? "error" : "warning",
        cause: place,
        scope: "target",
        summary: `A credential appears in a ${place}.`,
        expected: "Credentials stay inside the server.",
        observed: `A ${place} holds ${isShape(name) ? `something shaped like a ${name}` : `the value of ${named(name)}`}. It was redacted before it was stored.`,
        basis: "Practice: replies go to a model and its provider, and hosts keep logs in plain files.",
        fix: "Leave settings, headers and URLs out of logs and error messages, or mask them.",
        events: [event.seq],
      });
    }
    return [...violations.values()];
  },
});
