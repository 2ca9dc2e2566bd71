// Reports as the programs that read them require, and other programs' reports as they are meant.
import { mkdirSync, symlinkSync } from "node:fs";
import { XMLParser } from "fast-xml-parser";
import { describe, expect } from "vitest";
import { CLIENT_CHECKS } from "../../dist/src/engine/checks/client/list.js";
import { CHECKS } from "../../dist/src/engine/checks/list.js";
import { testResultIn } from "../../dist/src/engine/jobs/command/report.js";
import { render } from "../../dist/src/engine/report/destination.js";
import { reportOf, unfinishedSection } from "../../dist/src/engine/report/report.js";
import { notes, planOf } from "../support/plans.js";
import { test } from "../support/project.js";

const finding = (check, scenario) => ({
  id: "f_1",
  check,
  level: "error",
  summary: "S.",
  fingerprint: check,
  scenario,
});
const failing = (file, ...findings) => ({
  ...unfinishedSection("notes", ""),
  ...{ kind: "plan", verdict: "fail", standing: "fail", file, findings },
});
const sarifOf = async (root, ...runs) => JSON.parse(await render(reportOf(runs), "sarif", { root })).runs[0];
const placesIn = ({ results }) =>
  results.map(({ locations: [{ physicalLocation }] }) => {
    const { startLine, startColumn, endLine, endColumn } = physicalLocation.region;
    return `${physicalLocation.artifactLocation.uri} ${startLine}:${startColumn}-${endLine}:${endColumn}`;
  });

describe("GitHub's code scanning", () => {
  test("every rule has its descriptions and help", async ({ project }) => {
    const checks = [...CHECKS, ...CLIENT_CHECKS].map(({ name }) => name);
    const findings = [...checks, "command-failure", "from-a-later-version"].map((check) => finding(check));
    const unjudged = { ...failing(), standing: "skipped" };
    const runs = [failing(undefined, ...findings), failing(), unjudged, unfinishedSection("r.json", "")];
    const { rules } = (await sarifOf(project.root, ...runs)).tool.driver;
    expect(rules).toHaveLength(findings.length + 3);
    expect(new Set(rules.map(({ fullDescription }) => fullDescription.text)).size).toBe(rules.length);
    for (const { shortDescription, fullDescription, help } of rules) {
      for (const { text } of [shortDescription, fullDescription]) expect(text).toMatch(/^\S.{1,1023}$/s);
      expect(help.text).toContain("shakedown ");
    }
  });

  test("a result is the whole of its scenario, in a file named from the repository's root", async ({ project }) => {
    mkdirSync(project.path(".git"));
    const lines = [
      '\uFEFF{ "target": { "command": "x" }, // mine',
      '  "scenarios": [',
      '    { "call": { "tool": "add" } },',
      '    { "call":',
      '      { "tool": "add" } },',
      '    { "name": "é", "call": { "tool": "add" } }] }',
    ];
    project.write("apps/my notes/plans/real.json", lines.join("\r\n"));
    symlinkSync("plans/real.json", project.path("apps/my notes/plan.json"));
    const findings = ["add", "add-2", "é", undefined].map((scenario) => finding("hang", scenario));
    const sarif = await sarifOf(project.path("apps/my notes"), failing("plan.json", ...findings));
    expect(placesIn(sarif)).toEqual(
      ["3:5-3:34", "4:5-5:26", "6:5-6:47", "1:13-1:31"].map((region) => `apps/my%20notes/plans/real.json ${region}`),
    );
  });

  test("a run with no file in the repository points at the project's manifest", async ({ project }) => {
    project.write("../outside.json", "{}");
    project.write("pyproject.toml", "[project]\nname = 'x'\n");
    const runs = [undefined, "../outside.json", "imported.json"].map((file) => failing(file, finding("hang")));
    expect(placesIn(await sarifOf(project.root, ...runs))).toEqual([
      "pyproject.toml 1:1-1:10",
      "pyproject.toml 1:1-1:10",
      "imported.json 1:1-1:2",
    ]);
  });

  test("a real run in a repository's folder is placed there", async ({ project }) => {
    mkdirSync(project.path("../.git"));
    await project.run(planOf(notes({ BUG: "noisy-call" }), []), "--report", "sarif=out.sarif");
    expect(placesIn(JSON.parse(project.read("out.sarif")).runs[0])).toEqual([
      expect.stringMatching(/^project\/plan\.json \d+:\d+-\d+:\d+$/),
    ]);
  });
});

test("JUnit has only the attributes that the schema of Jenkins's xUnit plugin allows", async ({ project }) => {
  const totals = ["name", "tests", "failures", "errors", "time"];
  const allowed = {
    testsuites: totals,
    testsuite: [...totals, "skipped", "timestamp"],
    properties: [],
    property: ["name", "value"],
    testcase: ["name", "classname", "time"],
    failure: ["type", "message"],
    error: ["type", "message"],
    skipped: ["message"],
  };
  const trials = ["pass", "fail", "inconclusive", "skipped"].map((verdict) => ({ verdict, findings: [] }));
  const xml = await render(
    reportOf([{ ...failing(), trials, started: "2026-01-02T03:04:05Z" }]),
    "junit",
    project.root,
  );
  const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "", preserveOrder: true });
  const elementsIn = (nodes) =>
    nodes.flatMap(({ ":@": attributes = {}, "#text": _, ...node }) =>
      Object.entries(node).flatMap(([tag, children]) => [[tag, Object.keys(attributes)], ...elementsIn(children)]),
    );
  expect(Object.fromEntries(elementsIn(parser.parse(xml).slice(1)).map(([tag, names]) => [tag, names.sort()]))).toEqual(
    Object.fromEntries(Object.entries(allowed).map(([tag, names]) => [tag, names.toSorted()])),
  );
  expect(xml).toMatch(/<testsuite .*skipped="1"/);
});

describe("a test runner's report", () => {
  const nunit = (...cases) => `<test-run><test-suite>${cases.join("")}</test-suite></test-run>`;
  const testCase = (result, body = "", name = "t") =>
    `<test-case name="${name}" result="${result}">${body}</test-case>`;

  test.for([
    ["<![CDATA[Expected &lt;b&gt; &amp; &#65; but was <b>]]>", "Expected &lt;b&gt; &amp; &#65; but was <b>"],
    ["1 &lt; 2 <![CDATA[ &lt; ]]> &amp;lt;", "1 < 2  &lt;  &lt;"],
    ["<![CDATA[a]]]]><![CDATA[>b]]>", "a]]>b"],
    ["<!-- <![CDATA[ -->a<![CDATA[<!-- &gt; -->]]>", "a<!-- &gt; -->"],
    ["<![CDATA[a\r\nb]]>", "a\nb"],
    ["&#x1F600;&#x10FFFF;&#x110000;&constructor;", "😀\u{10FFFF}&#x110000;&constructor;"],
  ])("%s is read as it was meant", ([written, message]) => {
    const failed = { status: "failed", message };
    expect(testResultIn(nunit(testCase("Failed", `<failure><message>${written}</message></failure>`)), "t")).toEqual(
      failed,
    );
    const junit = `<testsuite><testcase name="t"><failure>${written}</failure></testcase></testsuite>`;
    expect(testResultIn(junit, "t")).toEqual(failed);
  });

  test("NUnit's warning is a pass, and its inconclusive test is none", () => {
    const report = nunit(
      testCase("Warning", "<reason><message><![CDATA[slow]]></message></reason>"),
      testCase("Inconclusive", "", "u"),
    );
    expect(testResultIn(report, "t")).toEqual({ status: "passed", othersFailed: [] });
    expect(testResultIn(report, "u")).toEqual({ status: "unknown", reason: 'The test "u" was inconclusive.' });
  });
});
