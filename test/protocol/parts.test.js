import { afterEach, describe, expect, test, vi } from "vitest";
import { AnswerClock } from "../../dist/src/engine/protocol/answer-clock.js";
import { misplacedHeader } from "../../dist/src/engine/protocol/http/modern-headers.js";
import { ToolPages } from "../../dist/src/engine/protocol/tool-pages.js";
import { OwnRequests } from "../../dist/src/engine/proxy/connection/own-requests.js";

/** Each page is its tools' names, one letter each, and its nextCursor. */
const resultOf = ([names, nextCursor]) => ({ tools: [...names].map((name) => ({ name })), nextCursor });

describe.each([
  [[["ab"]], "ab", "whole"],
  [[["a", ""], ["b"]], "ab", "whole"],
  [[["a", ""], [""]], "a", "whole"],
  [[["a", "2"], ["", "3"], ["b"]], "ab", "whole"],
  [[["a", "next"], ["b", "next"], ["c"]], "abc", "whole"],
  [
    [
      ["a", ""],
      ["a", ""],
    ],
    "a",
    "repeats",
  ],
  [
    [
      ["a", ""],
      ["", ""],
    ],
    "a",
    "repeats",
  ],
  [
    [
      ["a", ""],
      ["b", ""],
      ["b", ""],
    ],
    "ab",
    "repeats",
  ],
  [
    [
      ["a", "2"],
      ["b", "2"],
      ["b", "2"],
    ],
    "ab",
    "repeats",
  ],
  [
    [
      ["a", "2"],
      ["b", "3"],
      ["c", "2"],
      ["b", "3"],
    ],
    "abc",
    "loops",
  ],
])("the pages %j", (given, names, end) => {
  const lettersOf = (tools) => tools?.map(({ name }) => name).join("");

  test(`hold ${names}, and the list is ${end}`, () => {
    const pages = new ToolPages();
    const ends = given.map((page) => pages.add(resultOf(page)) ?? pages.end);
    expect([lettersOf(pages.tools), ends]).toEqual([names, [...given.slice(1).map(() => undefined), end]]);
  });

  test("are read alike by the proxy", async () => {
    const left = [...given];
    const own = new OwnRequests(({ id }) => own.takes({ id, result: resultOf(left.shift()) }));
    expect(lettersOf(await own.tools({ method: "tools/call" }))).toBe(end === "loops" ? undefined : names);
  });
});

const marked = (type, name = "A") => ({ type, "x-mcp-header": name });

test.each([
  [{ "a/b": marked("string"), c: { properties: { d: marked("integer", "B"), e: marked("boolean", "C") } } }, undefined],
  [{ "x-mcp-header": { type: "string" } }, undefined],
  [{ a: marked("number") }, "/properties/a"],
  [{ a: marked(undefined) }, "/properties/a"],
  [{ a: marked(["string", "null"]) }, "/properties/a"],
  [{ a: marked("string", 5) }, "/properties/a"],
  [{ a: marked("string", "a b") }, "/properties/a"],
  [{ a: marked("string"), b: marked("string", "a") }, "/properties/b"],
  [{ a: { not: { properties: { b: marked("string") } } } }, "/properties/a/not/properties/b"],
])("x-mcp-header in %j", (properties, path) => expect(misplacedHeader({ type: "object", properties })).toBe(path));

describe("a request's clock", () => {
  afterEach(() => vi.useRealTimers());

  /** When a limit of 1000 ms with a total of 5000 runs out, and whether the target was at work, if `act` comes each 500 ms. */
  function expiry(act) {
    vi.useFakeTimers();
    let expired;
    let now = 0;
    const clock = new AnswerClock(
      1000,
      5000,
      () => false,
      (working) => {
        expired ??= [now, working];
      },
    );
    while (!expired) {
      now += 500;
      vi.advanceTimersByTime(501);
      act(clock, now);
    }
    return expired;
  }

  test.each([
    ["in silence", () => {}, [1000, false]],
    ["after progress stops", (clock, now) => now <= 2000 && clock.renew(), [3000, false]],
    ["under endless progress", (clock) => clock.renew(), [5000, true]],
    ["when we are sent away again and again", (clock) => clock.allow(1500), [2500, false]],
    ["when we are sent away for too long", (clock) => clock.allow(60_000), [5000, true]],
  ])("runs out %s", (_, act, expected) => expect(expiry(act)).toEqual(expected));
});
