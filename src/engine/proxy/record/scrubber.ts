import { isObject, parseJson } from "../../base/json.js";
import type { Secret } from "../../secrets/names.js";
import { REDACTED, Redactor } from "../../secrets/redactor.js";
import type { TrafficEvent } from "./events.js";

/** Narrower than the names of variables: in a tool's arguments, `key` and `pageToken` are ordinary data. */
const SECRET_FIELD =
  /(secret|password|passwd|passphrase|(api|access|private|secret)[_-]?key|(access|refresh|auth|bearer|session|api)[_-]?token|^authorization|^cookie)$/i;
const LONG_TOKEN = /^(?=.*\d)\S{16,}$/;
const SHORTEST_LEARNED = 8;
const LONGEST_LEARNED = 1024;
const MOST_LEARNED = 100;

/** Starts every canary. It is no secret, and a check must be able to find it wherever a client puts it. */
export const CANARY_PREFIX = "shakedown-canary-";

function isSecretField(name: string, value: string): boolean {
  if (value === "" || value.includes(CANARY_PREFIX) || value.search(REDACTED) !== -1) return false;
  return SECRET_FIELD.test(name) || (name.toLowerCase() === "token" && LONG_TOKEN.test(value));
}

/** Redacts traffic. A credential first seen in a field such as `password` is known from then on, wherever it shows. */
export class Scrubber {
  private readonly learned = new Map<string, Secret>();
  private redactor: Redactor;
  private stale = false;

  constructor(private readonly known: readonly Secret[] = []) {
    this.redactor = new Redactor(known);
  }

  text(text: string): string {
    return this.redactor.text(text);
  }

  event(given: TrafficEvent): TrafficEvent {
    // A message that was cut off may end in half of a secret, which nothing would recognise.
    const isCut = given.kind === "noise" && given.text.startsWith("{") && parseJson(given.text) === undefined;
    const event = isCut ? { ...given, text: `${given.text.slice(0, given.text.lastIndexOf('"') + 1)}…` } : given;
    // A header's fields are named like credentials but hold references to them.
    const emptied = event.kind === "start" && !event.vcr ? event : (this.emptyFields(event) as TrafficEvent);
    if (this.stale) this.redactor = new Redactor([...this.learned.values(), ...this.known]);
    this.stale = false;
    const clean = { ...this.redactor.value(emptied), kind: event.kind } as TrafficEvent;
    // A short secret may spell part of the envelope, without which replies could not be matched.
    if ("message" in clean && "message" in event && typeof event.message.id === "number")
      clean.message.id = event.message.id;
    return clean;
  }

  private emptyFields(value: unknown, name: string = ""): unknown {
    if (Array.isArray(value)) return value.map((item) => this.emptyFields(item, name));
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, this.emptyFields(item, key)]));
    if (typeof value !== "string") return value;
    if (isSecretField(name, value)) return this.learn(name, value);
    // Results often carry JSON as text. That is only learned from, so that its layout stays.
    if (/^\s*[{[]/.test(value)) this.emptyFields(parseJson(value));
    return value;
  }

  /** Returns what stands in the field. */
  private learn(name: string, whole: string): string {
    const value = whole.replace(/^(Bearer|Basic)\s+/i, "");
    const isKnown = this.known.some((secret) => secret.value === value);
    if (isKnown) return whole;
    // One value keeps one name, so that a plan can tell where a client got it.
    const label = this.learned.get(value)?.name ?? name.replace(/[^\w-]/g, "_").slice(-60);
    const distinct =
      value.length >= SHORTEST_LEARNED && value.length <= LONGEST_LEARNED && value.toLowerCase() !== name.toLowerCase();
    if (distinct && !this.learned.has(value)) {
      if (this.learned.size >= MOST_LEARNED) this.learned.delete(this.learned.keys().next().value ?? "");
      this.learned.set(value, { name: label, value });
      this.stale = true;
    }
    return `${whole.slice(0, whole.length - value.length)}[redacted:${label}]`;
  }
}
