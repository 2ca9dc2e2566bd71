import { mapNumbers, stringsIn } from "../base/json.js";
import type { History, TrialEvent } from "../model/history.js";
import type { Scenario } from "../model/plan.js";
import type { ApiExchange } from "../model/upstream.js";
import { fillText } from "../plan/placeholders.js";
import { credentialFieldsIn } from "../secrets/fields.js";
import { labelled } from "../secrets/labels.js";
import { Redactor } from "../secrets/redactor.js";
import { TextIndex } from "../secrets/text-index.js";
import type { Secret } from "../secrets/values.js";

/** A shorter text is in any credential by chance. */
const SHORTEST_EXPECTED = 3;

const textsIn = (value: unknown): string[] => stringsIn(mapNumbers(value, String));

/** What a scenario looks for in replies and states, less its placeholders. */
function expectedBy({ expect: { replyContains, stateContains, stateLacks, fails } }: Scenario): string[] {
  return stringsIn([replyContains, stateContains, stateLacks, fails])
    .flatMap((text) => fillText(text, () => "\0").split("\0"))
    .filter((text) => text.length >= SHORTEST_EXPECTED);
}

/**
 * A run's redactor, which also learns the credentials that its target hands out. Checks read what is left, so it
 * learns nothing that would change what they find.
 */
export class RunRedactor extends Redactor {
  private readonly planned: string[];
  private readonly expected: string[];
  /** The latest reading of each scenario, as its checks will see it. */
  private readonly readings = new Map<Scenario | undefined, string[]>();

  constructor(secrets: readonly Secret[] = [], scenarios: readonly Scenario[] = []) {
    super(secrets);
    this.planned = textsIn(scenarios);
    this.expected = scenarios.flatMap(expectedBy);
  }

  /** A redacted copy of one of a trial's events. */
  event(event: TrialEvent, history: History): TrialEvent {
    if (event.kind === "upstream" && event.encoding) return this.withBytes(event, history);
    if (event.kind !== "sent") this.learnInTrial(credentialFieldsIn(event), history);
    const clean = { ...this.value(event), kind: event.kind } as TrialEvent;
    if (clean.kind === "state") this.readings.set(history.scenario, stringsIn(clean.parts));
    return clean;
  }

  /** An answer in base64 is redacted as its bytes: a label inside the encoded text would spoil it. */
  private withBytes({ encoding, answer = "", ...rest }: ApiExchange, history: History): ApiExchange {
    const text = Buffer.from(answer, encoding).toString("latin1");
    const clean = this.event({ ...rest, answer: text }, history) as ApiExchange;
    return { ...clean, encoding, answer: Buffer.from(clean.answer ?? "", "latin1").toString(encoding) };
  }

  /** Learns those of the credentials that the target came up with. */
  learnInTrial(secrets: readonly Secret[], { calls }: History): void {
    const found = secrets.filter(({ value }) => !this.knows(value));
    if (found.length === 0) return;
    // What the plan supplied is either known already, or test data that the checks must find again.
    const supplied = [...this.planned, ...textsIn(calls.map((call) => [call.arguments, call.expected]))];
    const fresh = found
      .filter(({ value }) => !supplied.some((text) => text.includes(value)))
      .flatMap((secret) => this.lessExpected(secret));
    const read = this.alreadyRead(fresh);
    this.learn(
      fresh,
      (secret) => labelled(secret).name,
      (value) => read.has(value),
    );
  }

  /** Of a key that is expected to begin with `live_`, the rest. An expected text may also begin before the value. */
  private lessExpected({ name, value }: Secret): Secret[] {
    const shown = this.expected.flatMap((text) => {
      const last = text.split(/["'\s=:]/).at(-1) ?? "";
      if (value.includes(text)) return text;
      return last.length >= SHORTEST_EXPECTED && value.startsWith(last) ? last : [];
    });
    const pieces = shown.reduce((rest, text) => rest.flatMap((piece) => piece.split(text)), [value]);
    return pieces.filter(Boolean).map((piece) => ({ name, value: piece }));
  }

  /** The values that a reading has shown in clear, under some other name. Hiding them there now would look like a change. */
  private alreadyRead(secrets: readonly Secret[]): Set<string> {
    const index = new TextIndex<string>();
    for (const { value } of secrets) index.add(value, value);
    return new Set([...this.readings.values()].flat().flatMap((text) => index.find(text).map(({ entry }) => entry)));
  }
}
