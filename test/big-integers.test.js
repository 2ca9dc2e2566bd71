import fc from "fast-check";
import { describe, expect } from "vitest";
import { readDocument } from "../dist/src/engine/base/document.js";
import { BigInteger, canonical, parseExactJson, stringifyJson } from "../dist/src/engine/base/json.js";
import { withLongerText } from "../dist/src/engine/faults/longer-text.js";
import { evaluateInvariant } from "../dist/src/engine/observers/invariant.js";
import { readSqlite } from "../dist/src/engine/observers/sqlite.js";
import { sqliteDriver } from "../dist/store/driver.js";
import { deposits, expectExact, GET, ID, runFile, SERVER, target, written } from "./support/big-ids.js";
import { found } from "./support/plans.js";
import { test } from "./support/project.js";

describe("JSON", () => {
  const digits = fc.bigInt({ min: -(10n ** 24n), max: 10n ** 24n }).map(String);
  const tricky = fc
    .array(fc.oneof(digits, fc.constantFrom('"', "\\", ":", ",", " ", "[", "]")))
    .map((parts) => parts.join(""));
  const textOf = (number) =>
    fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        number,
        tricky.map((text) => JSON.stringify(text)),
        tie("list"),
        tie("record"),
      ),
      list: fc.array(tie("value"), { maxLength: 4 }).map((items) => `[${items}]`),
      record: fc.tuple(tricky, tie("value")).map(([key, item]) => `{${JSON.stringify(key)}:${item}}`),
    })).value;

  test("keeps the digits of any integer, wherever it stands", () => {
    const roundTrips = (text) => stringifyJson(parseExactJson(stringifyJson(parseExactJson(text), null, 1))) === text;
    fc.assert(fc.property(textOf(digits), roundTrips), { seed: 1, numRuns: 300 });
  });

  test("with none that would lose a digit, is read as ever, so digests stay", () => {
    const doubles = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => JSON.stringify(value));
    const plain = fc.oneof(
      doubles,
      digits.map((whole) => `${whole}.5`),
      digits.map((whole) => `1e${whole}`),
      digits.map((whole) => `${Number(whole)}`),
    );
    const asEver = (text) => expect(parseExactJson(text)).toStrictEqual(JSON.parse(text));
    fc.assert(
      fc.property(textOf(plain), (text) => void asEver(text)),
      { seed: 1, numRuns: 300 },
    );
  });

  test("equal ones are identical, neighbours differ, and neither depth nor broken text is a way round", () => {
    const [a, b, c] = parseExactJson(`[${ID},${ID},${BigInt(ID) + 1n}]`);
    expect([a === b, a === c, canonical(a) === canonical(ID)]).toEqual([true, false, false]);
    expect(parseExactJson(`${"[".repeat(50_000)}${ID}${"]".repeat(50_000)}`)).toHaveLength(1);
    for (const text of [`[0${ID}]`, `{ ${ID} :1}`]) expect(() => parseExactJson(text)).toThrow(SyntaxError);
  });

  test.for([
    ["a.jsonc", `{ /* note */ "id": [${ID}, 1.5,], }`],
    ["a.toml", `id = [${ID}, 1.5]`],
  ])("%s keeps them", ([name, text], { project }) => {
    expect(stringifyJson(readDocument(project.path(project.write(name, text)), name))).toBe(`{"id":[${ID},1.5]}`);
  });

  test("so do arguments that a fault enlarges", () => {
    const given = parseExactJson(`{"id":${ID},"memo":"memo","also":["memo"]}`);
    expect(stringifyJson(withLongerText(given, "!", "memo", "/dir"))).toBe(
      `{"id":${ID},"memo":"memo!","also":["memo"]}`,
    );
  });

  test("so does a SQLite state", ({ project }) => {
    new (sqliteDriver())(project.path("a.db")).exec(`CREATE TABLE t (id); INSERT INTO t VALUES (${ID})`).close();
    expect(readSqlite(project.path("a.db"), project.tmp)).toBe(`{"t":[{"id":${ID}}]}`);
  });
});

describe("an invariant", () => {
  const state = { a: BigInteger.of(ID), b: BigInteger.of(BigInt(ID) + 1n), less: BigInteger.of("9999999999999999") };
  const holds = async (invariant) =>
    (await evaluateInvariant(invariant, { asJson: () => state }, { fill: String })).holds;

  test.for([
    [`a = ${ID}`, true],
    [`b = ${ID}`, false],
    ["$count($distinct([a, b])) = 2", true],
    ["$number(a) > 0", true],
  ])("%s is %s", async ([invariant, expected]) => expect(await holds(invariant)).toBe(expected));

  test.for(["b - a = 1", "less < a"])("%s is not guessed at", (invariant) =>
    expect(holds(invariant)).rejects.toThrow("JSONata would round"),
  );
});

describe.concurrent("an integer above 2^53", () => {
  test("goes from a plan, and from a setup result, to the target and into the store", async ({ project, expect }) => {
    const fromSetup = {
      ...GET,
      setup: [{ tool: "find" }],
      call: { tool: "get", arguments: { id: "{{setup.0.result.id}}" } },
    };
    const result = await runFile(project, { target: target(), scenarios: [GET, fromSetup], faults: [] });
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
    expectExact(expect, (await project.cli("plan", "plan.json")).stdout);
    for (const { id } of await project.items(result.run, "trials"))
      expectExact(expect, (await project.cli("inspect", id, "--view", "frames", "--limit", "100", "--json")).stdout);
    const planFor = async (id) =>
      (await project.cli("plan", "--json", "--tool", "get", "--args", `{"id":${id}}`, "--", ...SERVER)).json;
    const { digest, review } = await planFor(ID);
    expect(digest).not.toBe((await planFor(BigInt(ID) + 1n)).digest);
    expectExact(expect, review);
  });

  test("is given to a process with all its digits", async ({ project, expect }) => {
    const plan = project.write("plan.json", written({ target: { command: "server", args: ["--id", 1n] } }));
    expect((await project.cli("plan", plan)).stdout).toContain(`server --id ${ID}`);
  });

  test("is kept in a lock file, and one that has it rounded shows no drift", async ({ project, expect }) => {
    await project.cli("lock", "ids.lock", "--", ...SERVER);
    const lock = project.read("ids.lock");
    expect(lock).toContain('"maximum": 9223372036854775807');
    const drifts = async (text) =>
      (await project.cli("diff", project.write("ids.lock", text), "--json", "--", ...SERVER)).stdout;
    expect(await drifts(JSON.stringify(JSON.parse(lock)))).not.toContain("maximum");
    expect(await drifts(lock.replaceAll("5807", "5806"))).toContain(
      "maximum 9223372036854775807, was 9223372036854775806",
    );
  });

  test("in a state, is no false alarm", async ({ project, expect }) => {
    const result = await runFile(project, deposits("none"));
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
  });
});
