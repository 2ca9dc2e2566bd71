import { describe } from "vitest";
import { mended } from "../../dist/src/engine/oracle/stores/broken-off.js";
import { envelopeOf, tellsOfMore } from "../../dist/src/engine/oracle/stores/envelope.js";
import { garbledIn, padded } from "../../dist/src/engine/oracle/stores/padding.js";
import { tokensIn } from "../../dist/src/engine/oracle/stores/shown.js";
import { found } from "../support/plans.js";
import { NO_LATE_WRITES, test } from "../support/project.js";
import { BY_FILES, expectOf, SHELVE, shelf, titled, twinsIn } from "../support/shelf.js";

const STORE_FAULTS = ["corrupt-store", "upgrade", "growth"];

describe.concurrent("a store's bug is found, and its twin passes", () => {
  const incomplete = ["upgrade", { OLD: "needs-kind" }, "error damaged-state", SHELVE, /kind is missing/];
  test.for(titled([...twinsIn("json"), incomplete]))("%s", ([, row], { project, expect }) =>
    expectOf({ project, expect }, row),
  );
});

describe.concurrent("upgrade", () => {
  const run = (project, target, scenario = SHELVE) => {
    project.waits = NO_LATE_WRITES;
    return project.run({ target, scenarios: [scenario], faults: ["upgrade"] });
  };

  test("a call that only the previous version accepts still shows the failure", async ({ project, expect }) => {
    const call = { tool: "add", arguments: { text: "{{token}}" } };
    const result = await run(project, shelf({ OLD: "needs-kind" }), { ...SHELVE, call });
    expect([result.verdict, found(result)]).toEqual(["fail", ["error damaged-state upgrade"]]);
  });

  test("the previous version's own faults are no findings", async ({ project, expect }) => {
    const result = await run(project, { ...shelf(), previous: { env: { VERSION: "1", NOISY: "1" } } });
    expect([result.verdict, found(result)]).toEqual(["pass", []]);
  });

  test("one that ignores {{dir}} is called once in a trial, and nothing passes", async ({ project, expect }) => {
    const env = { VERSION: "1", DATA: project.root, UNUSED: "{{dir}}", FORMAT: "lines" };
    const result = await run(project, { ...shelf(), previous: { env } });
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringMatching(/previous.*real data/) });
    expect(project.read("shelf").trim().split("\n")).toHaveLength(2);
  });

  test("old files that may be unread do not pass", async ({ project, expect }) => {
    const result = await run(project, shelf({ OLD: "ignores" }), BY_FILES);
    expect([result.verdict, found(result)]).toEqual(["inconclusive", ["warning lost-write upgrade"]]);
  });

  test("it is a default fault only with target.previous, whose command the review shows", async ({
    project,
    expect,
  }) => {
    const plan = async (previous) =>
      (
        await project.cli(
          "plan",
          project.write("p.json", { target: { ...shelf(), previous }, scenarios: [SHELVE] }),
          "--json",
        )
      ).json;
    const [without, withOne] = [await plan(undefined), await plan({ command: "npx shelf@1 --old" })];
    expect(without.review).not.toMatch(/upgrade|growth/);
    expect(withOne.review).toMatch(/first starts: npx shelf@1 --old\n[\s\S]*Faults: .*upgrade/);
    expect(withOne.digest).not.toBe(without.digest);
    expect((await plan({ env: { DATA: "/srv" } })).error).toMatch(/target\.previous is not told \{\{dir\}\}/);
    expect((await plan({ env: { API_KEY: "abcd1234efgh" } })).error).toMatch(/literal credential/);
  });
});

test("on real data all three are skipped though named, and the review counts no call for them", async ({
  project,
  expect,
}) => {
  const plan = { target: shelf({ DATA: project.root }), scenarios: [SHELVE], faults: STORE_FAULTS };
  const { review } = (await project.cli("plan", project.write("p.json", plan), "--json")).json;
  expect(review).toMatch(
    / and 0 under faults[\s\S]*Skipped on real data, though named: corrupt-store, upgrade, growth/,
  );
  const result = await project.run(plan);
  const trials = (await project.items(result.run, "trials")).filter(({ fault }) => fault);
  expect([result.verdict, new Set(trials.map(({ verdict }) => verdict))]).toEqual([
    "inconclusive",
    new Set(["skipped"]),
  ]);
  expect(JSON.parse(project.read("shelf"))).toHaveLength(1);
});

describe("a page says that it is one by what changes in the reply", () => {
  const token = (n) => `zqabcde0000c${n.toString(36).padStart(3, "0")}`;
  const json = (around) => (ids, total) =>
    JSON.stringify({ items: ids.map((id) => ({ id, text: token(id) })), ...around(ids, total > ids.length, total) });
  const text = (around) => (ids, total) =>
    [...ids.map((id) => `id: ${id}\ntext: ${token(id)}`), around(ids, total > ids.length, total)].join("\n");
  const tells = (reply) => {
    const page = (total) => {
      const ids = Array.from({ length: Math.min(total, 50) }, (_, index) => total - index);
      return [{ name: "list", role: "data", text: reply(ids, total) }];
    };
    const short = [5, 6, 7, 8].map((total) => envelopeOf(page(total), ""));
    return tellsOfMore(envelopeOf(mended(page(260), page(8)), ""), short, 252);
  };

  test.for([
    ["a total", json((_, __, total) => ({ x: total }))],
    ["a flag", json((_, more) => ({ x: more }))],
    ["a cursor in place of null", json((_, more) => ({ x: more ? "eyJvIjo1MH0" : null }))],
    ["a cursor in place of an empty text", json((_, more) => ({ x: more ? "0123456789abcdef" : "" }))],
    ["a cursor that names the last record", json((ids, more) => (more ? { x: token(ids.at(-1)) } : {}))],
    ["a number of pages", json((_, __, total) => ({ meta: { x: Math.ceil(total / 50) } }))],
    ["how many are left", json((ids, _, total) => ({ x: total - ids.length }))],
    ["a remark", text((_, more) => (more ? "(続きあり)" : ""))],
    ["an ellipsis", text((_, more) => (more ? "…" : ""))],
    ["a total in a sentence", text((ids, _, total) => `${ids.length} von ${total}`)],
    ["a total before a list on one line", (ids, total) => `${total} in all: ${ids.map(token).join(", ")}`],
  ])("by %s", ([, reply], { expect }) => expect(tells(reply)).toBe(true));

  test.for([
    ["nothing but records, whose newest id is the total", json(() => ({}))],
    ["a total that counts the page", json((ids) => ({ total: ids.length }))],
    ["a flag that never changes", json(() => ({ hasMore: false, nextCursor: null }))],
    ["a request id", json((_, __, total) => ({ request: `r${"abcdefghij"[total % 9]}`, at: new Date(total * 1e9) }))],
    ["lines, and their count", text((ids) => `${ids.length} notes`)],
    ["records by key", (ids) => JSON.stringify(Object.fromEntries(ids.map((id) => [id, { text: token(id) }])))],
  ])("not by %s", ([, reply], { expect }) => expect(tells(reply)).toBe(false));

  const records = (ids) => ids.map((id) => ({ id, text: token(id), kind: "book" }));
  test.for([
    ["JSON", (ids) => JSON.stringify({ items: records(ids) })],
    ["indented JSON", (ids) => JSON.stringify(records(ids), null, 2)],
    [
      "JSON lines",
      (ids) =>
        records(ids)
          .map((one) => JSON.stringify(one))
          .join("\n"),
    ],
    ["lines", (ids) => ids.map((id) => `- ${id}: ${token(id)} (book)`).join("\n")],
  ])("not by breaking off anywhere in %s, unless a remark or a total is added", ([, list], { expect }) => {
    const cuts = Array.from({ length: 80 }, (_, index) => 900 + index);
    const told = (before, after) =>
      cuts.filter((cut) =>
        tells((ids, total) => {
          const whole = before(total) + list(ids);
          return whole.length > cut ? whole.slice(0, cut) + after : whole;
        }),
      );
    expect(told(() => "", "")).toEqual([]);
    for (const remark of ["…", "\ngekürzt", " [cut]"]) expect(told(() => "", remark)).toEqual(cuts);
    expect(told((total) => `${total} in all\n`, "")).toEqual(cuts);
  });
});

test("long text is garbled where a character inside it is destroyed, and not where it is encoded or cut", ({
  expect,
}) => {
  const sent = padded("token", 700, 0);
  const bytes = Buffer.from(sent);
  const inChunks = `${bytes.subarray(0, 100)}${bytes.subarray(100)}`;
  const ascii = sent.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16)}`);
  const garbled = [inChunks, inChunks.replaceAll("\uFFFD", ""), sent.replace("漢🙂漢", "漢??漢")];
  const whole = [sent, ascii, encodeURIComponent(sent), `${bytes.subarray(0, 100)}…`, sent.replaceAll("🙂", "")];
  expect([garbled, whole].map((texts) => texts.filter(garbledIn))).toEqual([garbled, []]);
});

test("a token shows though it was written onto the end of one that was cut short", ({ expect }) =>
  expect(tokensIn("zqabcde0000c00zqabcde0000c004")).toContain("zqabcde0000c004"));
