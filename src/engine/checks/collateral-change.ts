import { isContainer, isNumeric, isObject, stringsIn } from "../base/json.js";
import { named, quote } from "../base/quote.js";
import { SchemaNode } from "../base/schema-walk.js";
import { type Call, callsOf, eventsOf, framesOf, seededFiles, setupOf } from "../model/history.js";
import type { Change, Leaf } from "../oracle/diff.js";
import { seededWords } from "../oracle/inference/parts.js";
import { type Overwritten, overwrittenBy } from "../oracle/overwritten.js";
import { namesOf } from "../oracle/path.js";
import { afterOneCall } from "../oracle/reader.js";
import { numberIn, plannedWords, valuesIn } from "../oracle/words.js";
import { defineCheck } from "./check.js";
import type { Evidence } from "./evidence.js";

type Edit = Extract<Change, { kind: "value" }>;

const isBlank = (leaf: unknown): boolean => !leaf;

const keysIn = (value: unknown): Array<[string, unknown]> =>
  isObject(value)
    ? Object.entries(value).flatMap(([key, item]) => [[key, item] as [string, unknown], ...keysIn(item)])
    : [];

export const collateralChange = defineCheck({
  name: "collateral-change",
  summary:
    "A call clears a value that it did not name, resets one that setup gave, or puts its one value in place of two. Only values from " +
    "setup or the plan's files count. A warning; `expect.stateContains` makes such a loss an error.",
  find(evidence) {
    const { history, baseline, controls } = evidence;
    const [call] = callsOf(history);
    const state = afterOneCall(history);
    if (history !== controls.once || !baseline.works || !baseline.samples || !call || !state) return [];
    const changes = baseline.samples.reader.changes(history, state).flatMap((source) => source.changes);
    const edits = changes.filter((change) => change.kind === "value");
    const given = new Set(valuesIn(call.arguments).map(String));
    // An update puts one of its values in place of another, or into a record that was there. A delete does neither.
    const updates = edits.filter(({ to }) => !isBlank(to) && given.has(String(to)));
    const cameOrWent = changes.some((change) => change.kind === "record" && isContainer(change.record));
    const inPlace = updates.filter(({ from }) => from !== undefined || !cameOrWent);
    const observed =
      (inPlace.length > 0 ? unnamedField(evidence, call, edits, given) : undefined) ??
      clearedInFiles(evidence, call, edits, inPlace) ??
      twoOverwritten(call, overwrittenBy(call, changes, history, state)) ??
      otherRecords(evidence) ??
      (cameOrWent || inPlace.length === 0 ? droppedField(evidence, call, changes, given) : undefined);
    if (!observed) return [];
    return [
      {
        level: "warning",
        cause: "plain",
        summary: `${named(call.tool)} changes values that it was not given.`,
        expected: "An update leaves alone what it does not name.",
        observed,
        basis: "Practice: an agent sends only the fields that it means to change.",
        fix: "Merge the given fields into the stored record, and match that record alone. If the tool is meant to replace all of it, make its fields required. If that field is meant to follow, add it to observe.ignore.",
        events: [
          ...framesOf(history.calls),
          ...eventsOf(history, "state")
            .filter((one) => one === state)
            .map(({ seq }) => seq),
        ],
      },
    ];
  },
});

/** A value from setup has gone, though the call left its argument out: it is blank now, or the call could have set it. */
function unnamedField(
  { history, baseline }: Evidence,
  call: Call,
  edits: readonly Edit[],
  given: ReadonlySet<string>,
): string | undefined {
  const schema = SchemaNode.of(baseline.tool?.inputSchema);
  const sent = new Set(keysIn(call.arguments).map(([key]) => key));
  const fromSetup = setupOf(history).flatMap((setup) => keysIn(setup.arguments));
  const isValue = (leaf: Leaf | undefined, value: unknown): boolean =>
    !isBlank(leaf) && valuesIn(value).map(String).includes(String(leaf));
  for (const [key, value] of fromSetup.filter(([name, item]) => !sent.has(name) && keysIn(item).length === 0)) {
    const edit = edits.find(
      ({ from, to }) => isValue(from, value) && !given.has(String(from)) && (isBlank(to) || !given.has(String(to))),
    );
    const moved = edit && edits.some(({ to }) => to === edit.from);
    // A number that is a line to itself cannot be paired with what it became, so it always seems to have gone.
    const isNumber = edit && (isNumeric(edit.from) || (!namesOf(edit.path).field && numberIn(edit.from) !== undefined));
    const isCleared = edit && isBlank(edit.to) && !isNumber;
    if (!edit || moved || !(isCleared || Object.keys(schema.property(key).rules).length > 0)) continue;
    const now = edit.to === undefined ? "is gone" : `is now ${quote(String(edit.to))}`;
    return `The call did not name ${quote(key)}. ${quote(namesOf(edit.path).field)} was ${quote(String(edit.from))}, and ${now}.`;
  }
  return undefined;
}

/** An update has blanked a text of the plan's files, in a field that it neither named nor set. */
function clearedInFiles(
  { history }: Evidence,
  call: Call,
  edits: readonly Edit[],
  updates: readonly Edit[],
): string | undefined {
  const fieldOf = ({ path }: Edit): string => namesOf(path).field;
  // The call may clear a field under another name.
  if (!updates.some(fieldOf) || valuesIn(call.arguments).some((value) => value === "" || value === null))
    return undefined;
  const sent = new Set(stringsIn(call.arguments));
  const cleared = edits.find((edit) => {
    const { from, to, path } = edit;
    if (typeof from !== "string" || (to !== "" && to !== null) || sent.has(path.at(-1)?.slice(1) ?? "")) return false;
    const words = [...plannedWords([from], history.dir)];
    const isSeeded = words.length > 0 && words.every((word) => seededWords(history).has(word));
    return isSeeded && !sent.has(from) && !edits.some((other) => other.to === from);
  });
  return (
    cleared && `${quote(fieldOf(cleared))} was ${quote(String(cleared.from))} in the plan's files, and is now blank.`
  );
}

/** One value of the call has replaced two that differed, as when a key is matched by its beginning. */
function twoOverwritten(call: Call, [first, ...others]: readonly Overwritten[]): string | undefined {
  // A call may give a value twice, or name several records.
  const namesSeveral = keysIn(call.arguments).some(([, value]) => Array.isArray(value) && value.length > 1);
  if (!first || namesSeveral || stringsIn(call.arguments).join().split(call.token).length > 2) return undefined;
  // A title and its slug are one value.
  const plain = (text: string): string =>
    text
      .normalize("NFKD")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]/gu, "");
  const beginsIn = ({ words: [word = ""] }: Overwritten, { from }: Overwritten): boolean =>
    plain(from).includes(plain(word));
  const second = others.find((other) => !beginsIn(first, other) && !beginsIn(other, first));
  return second && `The call gave one value. It took the place of both ${quote(first.from)} and ${quote(second.from)}.`;
}

/** The call names one of setup's records, and those of other setup calls, which do not refer to it, have changed too. */
function otherRecords({ history, baseline }: Evidence): string | undefined {
  const referencesIn = (value: unknown): Set<string> =>
    new Set(JSON.stringify(value ?? {}).match(/\{\{\s*setup\.(\d+|n)\./g));
  const { call, setup = [] } = history.scenario ?? {};
  const moved = new Map<string, number>();
  for (const [{ label }, amount] of baseline.samples?.once.amounts ?? [])
    moved.set(label, (moved.get(label) ?? 0) + amount);
  const hit = setup.filter((step, index) => (moved.get(`§setup${index}§`) ?? 0) < 0 && referencesIn(step).size === 0);
  return referencesIn(call?.arguments).size === 1 && hit.length > 1
    ? `The call names one of setup's records, and the values of ${hit.length} are gone.`
    : undefined;
}

/** A call that only adds a record has taken out a whole field of the plan's files. */
function droppedField(
  { history, baseline }: Evidence,
  call: Call,
  changes: readonly Change[],
  given: ReadonlySet<string>,
): string | undefined {
  const added = changes.filter(
    (change) => change.kind === "record" && change.sign > 0 && JSON.stringify(change.record).includes(call.token),
  );
  const replacesAll = [...given].some((value) => /^\s*[{[]/.test(value));
  if (added.length === 0 || replacesAll || !baseline.visible) return undefined;
  const seeded = JSON.stringify(seededFiles(history));
  const emptied = new Set(
    changes.flatMap((change) => (change.kind === "record" && change.sign < 0 ? change.path.join("") : [])),
  );
  const dropped = changes.find((change) => {
    const name = change.path.at(-1)?.slice(1) ?? "";
    // The fields of a record that was pushed out go with it.
    const isInRecord = emptied.has(change.path.slice(0, -1).join(""));
    return (
      change.kind === "key" && change.sign < 0 && !isInRecord && !given.has(name) && seeded.includes(`\\"${name}\\"`)
    );
  });
  return dropped && `${quote(namesOf(dropped.path).field)} was in the plan's files, and is gone.`;
}
