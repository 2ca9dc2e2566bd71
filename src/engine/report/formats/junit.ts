// JUnit has no word for inconclusive, and CI shows a skipped case as green. So inconclusive is an error here.
import { lines, type Markup, markup } from "../markup.js";
import type { CiStatus, Report, ReportedFinding, Section } from "../report.js";
import { findingText, sectionFacts, trialName, verdictText } from "../words.js";

interface TestCase {
  group?: string;
  name: string;
  status: CiStatus;
  message: string;
  ms?: number;
  body: string[];
}

const seconds = (ms: number = 0): string => (ms / 1000).toFixed(3);

function casesOf(section: Section): TestCase[] {
  const shown = (ids: readonly string[]): ReportedFinding[] => section.findings.filter(({ id }) => ids.includes(id));
  const trials = section.trials.map((trial): TestCase => {
    const findings = shown(trial.findings);
    const summary = trial.verdict === "fail" ? findings.find(({ level }) => level === "error")?.summary : undefined;
    return {
      group: trial.scenario,
      name: trialName(trial),
      status: trial.accepted ? "skipped" : trial.verdict,
      message: [trial.accepted && "accepted", trial.reason, summary].filter(Boolean).join(": "),
      ms: trial.ms,
      body: findings.flatMap(findingText),
    };
  });
  const untested = section.notTested.map(({ what, verdict, reason }) => `Not tested: ${what} (${verdict}): ${reason}`);
  // The run has a case of its own: it can be inconclusive though every trial that it has passed.
  const body = [...section.details, ...section.findings.flatMap(findingText), ...untested];
  return [{ name: "verdict", status: section.standing, message: verdictText(section), body }, ...trials];
}

function outcomeOf({ status, message, body }: TestCase): Markup {
  if (status === "fail") return markup`<failure type="fail" message="${message}">${lines(body)}</failure>`;
  if (status === "inconclusive") return markup`<error type="inconclusive" message="${message}">${lines(body)}</error>`;
  return markup`${status === "skipped" && markup`<skipped message="${message}"/>`}${body.length > 0 && markup`<system-out>${lines(body)}</system-out>`}`;
}

const amount = (cases: readonly TestCase[], wanted: CiStatus): number =>
  cases.filter(({ status }) => status === wanted).length;

/** Without `skipped`, which the schema of Jenkins's xUnit plugin allows on a suite and not on the root. */
function totals(cases: readonly TestCase[], ms: number): Markup {
  return markup`tests="${cases.length}" failures="${amount(cases, "fail")}" errors="${amount(cases, "inconclusive")}" time="${seconds(ms)}"`;
}

function suiteOf(section: Section, cases: readonly TestCase[]): Markup {
  const name = (section.kind === "regression" && section.file) || section.target;
  const seen = new Map<string, number>();
  const testCase = (one: TestCase): Markup => {
    const group = one.group === undefined ? name : `${name}.${one.group}`;
    // Readers take cases of one name for retries, and keep only the last.
    const key = JSON.stringify([group, one.name]);
    const times = (seen.get(key) ?? 0) + 1;
    seen.set(key, times);
    return markup`    <testcase classname="${group}" name="${one.name}${times > 1 && ` (${times})`}" time="${seconds(one.ms)}">${outcomeOf(one)}</testcase>`;
  };
  return lines([
    markup`  <testsuite name="${name}" ${totals(cases, section.ms)} skipped="${amount(cases, "skipped")}"${section.started && markup` timestamp="${section.started.slice(0, 19)}"`}>`,
    markup`    <properties>`,
    ...sectionFacts(section).map(
      ([label, text]) => markup`      <property name="${label.toLowerCase()}" value="${text}"/>`,
    ),
    markup`    </properties>`,
    ...cases.map(testCase),
    markup`  </testsuite>`,
  ]);
}

export function render({ runs }: Report): string {
  const suites = runs.map((section) => ({ section, cases: casesOf(section) }));
  const ms = runs.reduce((sum, run) => sum + run.ms, 0);
  return markup`<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="shakedown" ${totals(
    suites.flatMap(({ cases }) => cases),
    ms,
  )}>
${lines(suites.map(({ section, cases }) => suiteOf(section, cases)))}
</testsuites>
`.source;
}
