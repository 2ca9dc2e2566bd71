import { describe } from "vitest";
import { catchesOnlyTheBroken, FIRST_BROKEN } from "../support/broken-and-twin.js";
import { BROKEN } from "../support/broken-servers.js";
import { test } from "../support/project.js";

describe.concurrent("a check catches each further broken server and leaves its twin alone", () => {
  test.for(BROKEN.filter((one) => !FIRST_BROKEN.includes(one)))("$name", catchesOnlyTheBroken);
});
