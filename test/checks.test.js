import { describe, expect } from "vitest";
import { CHECKS } from "../dist/src/engine/checks/list.js";
import { catchesOnlyTheBroken, checkOf, FIRST_BROKEN } from "./support/broken-and-twin.js";
import { test } from "./support/project.js";

test("every check has a broken server", () => {
  expect(FIRST_BROKEN.map(checkOf).sort()).toEqual(CHECKS.map(({ name }) => name).sort());
});

describe.concurrent("a check catches a broken server and leaves its twin alone", () => {
  test.for(FIRST_BROKEN)("$name", catchesOnlyTheBroken);
});
