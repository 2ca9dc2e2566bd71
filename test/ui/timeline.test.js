import { expect, test } from "vitest";
import { cutsIn } from "../../dist/src/engine/query/timeline/cuts.js";
import { recordsIn } from "../../dist/src/engine/query/timeline/records.js";

const numbered = (events) => events.map((event, index) => ({ ...event, seq: index + 1, at: index }));
const [request, fired, paused] = [{ kind: "sent", message: { id: 1 } }, { kind: "fired" }, { kind: "paused" }];
const action = (name) => ({ kind: "action", action: name });

test.for([
  ["a dropped reply", [request, fired, action("cancel")], ["fault at 2"]],
  ["a cancel that is told later", [request, action("cancel"), { kind: "stderr" }, fired], ["fault at 2"]],
  ["a timed kill", [request, action("kill"), { kind: "exit" }, fired], ["point at 2"]],
  ["a kill between two steps", [request, paused, action("kill"), fired], ["point at 2", "fault at 3"]],
  ["a fault after an earlier call's cancel", [action("cancel"), request, fired], ["fault at 3"]],
])("where the lines of %s go", ([, events, lines]) => {
  expect(cutsIn(numbered(events)).map(({ kind, at }) => `${kind} at ${at.seq}`)).toEqual(lines);
});

function changes(before, after) {
  const reading = (parts) => ({ label: "", parts: Object.entries(parts).map(([name, text]) => ({ name, text })) });
  return recordsIn([], [before, after].map(reading), []).changes.map(
    ({ change, place, text }) => `${change} ${place}: ${text}`,
  );
}

test("a state's difference is told as records, values, lines and files", () => {
  expect(changes({ list: '{"notes":[{"id":1}],"n":1}' }, { list: '{"notes":[{"id":1},{"id":2}],"n":3}' })).toEqual([
    'added list.notes: { "id": 2 }',
    "changed list.n: 1 → 3",
  ]);
  expect(changes({ "a.txt": "one\ntwo" }, { "a.txt": "two", "b.txt": "" })).toEqual([
    "removed a.txt: one",
    "added b.txt: (empty)",
  ]);
  expect(changes({ list: "[1, 2]" }, { list: "[2,1]" })).toEqual([]);
});
