// Reads one test's result from a JUnit XML or NUnit 3 report.
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { choices } from "../../base/choices.js";
import { arrayOf, type JsonObject, objectOf } from "../../base/json.js";
import { named, quote } from "../../base/quote.js";
import { Redactor } from "../../secrets/redactor.js";

export type TestResult =
  | { status: "passed"; othersFailed: string[] }
  | { status: "failed"; message: string }
  /** The report says nothing of whether the test holds. */
  | { status: "unknown"; reason: string };

interface TestCase {
  /** Its own name, then the longer ones that it also answers to. The last tells it from all others. */
  names: string[];
  status: "passed" | "failed" | "skipped" | "inconclusive" | "broken";
  message: string;
}

const ENTITIES = new Map(Object.entries({ lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" }));

/** Only XML's own entities: one that a report declares is never expanded. */
function decode(text: unknown): string {
  return String(text ?? "").replace(/&(?:#x([0-9a-f]+)|#(\d+)|(\w+));/gi, (whole, hex, decimal, name) => {
    if (name) return ENTITIES.get(name) ?? whole;
    const code = hex ? Number.parseInt(hex, 16) : Number(decimal);
    return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
  });
}

/**
 * Writes each CDATA section as escaped text. The parser joins the two kinds of text, after which `decode` could not
 * tell which one an `&lt;` came from. Spaces at a section's ends are escaped too, or they would be trimmed.
 */
function withoutCdata(xml: string): string {
  return xml
    .replace(/\r\n?/g, "\n")
    .replace(/<!--.*?-->|<\?.*?\?>|<!\[CDATA\[(.*?)\]\]>/gs, (whole, literal?: string) =>
      literal === undefined ? whole : literal.replace(/[&<>]|^\s|\s$/g, (character) => `&#${character.charCodeAt(0)};`),
    );
}

const attribute = (node: unknown, name: string): string => decode(objectOf(node)[`@${name}`]);
const child = (node: unknown, name: string): unknown => arrayOf(objectOf(node)[name])[0];
const textOf = (node: unknown): string => decode(typeof node === "string" ? node : objectOf(node)["#text"]);

function junitCase(node: JsonObject, suite: string): TestCase {
  const [name, group] = [attribute(node, "name"), attribute(node, "classname")];
  const names = [name, `${suite} > ${name}`, ...[".", "::", "#", " ", " > "].map((glue) => `${group}${glue}${name}`)];
  // A test that passed on a rerun did fail.
  const problem = ["failure", "error", "flakyFailure", "flakyError"]
    .map((tag) => child(node, tag))
    .find((found) => found !== undefined);
  if (child(node, "skipped") !== undefined || /^(skipped|notrun|disabled|ignored)$/i.test(attribute(node, "status")))
    return { names, status: "skipped", message: "" };
  if (problem === undefined) return { names, status: "passed", message: "" };
  const head = [attribute(problem, "type"), attribute(problem, "message")].filter(Boolean).join(": ");
  const body = textOf(problem).trim();
  const broken = /^(failed on (setup|teardown)|collection failure)/.test(attribute(problem, "message"));
  return {
    names,
    status: broken ? "broken" : "failed",
    message: body.startsWith(head) ? body : `${head}\n${body}`.trim(),
  };
}

function nunitCase(node: JsonObject): TestCase {
  const names = [attribute(node, "name"), attribute(node, "fullname") || attribute(node, "name")];
  const result = attribute(node, "result");
  const failure = child(node, "failure");
  const message = `${textOf(child(failure, "message"))}\n${textOf(child(failure, "stack-trace"))}`.trim();
  // A test with a warning ran to its end, and none of its assertions failed.
  if (result === "Passed" || result === "Warning") return { names, status: "passed", message };
  if (result !== "Failed") return { names, status: result === "Inconclusive" ? "inconclusive" : "skipped", message };
  const broken = /Invalid|Cancelled|Parent|SetUp|TearDown/.test(attribute(node, "label") + attribute(node, "site"));
  return { names, status: broken ? "broken" : "failed", message };
}

function casesIn(node: unknown, suite: string): TestCase[] {
  return Object.entries(objectOf(node)).flatMap(([tag, children]) =>
    arrayOf(children).flatMap((one) => {
      if (tag === "testcase") return junitCase(objectOf(one), suite);
      return tag === "test-case" ? nunitCase(objectOf(one)) : casesIn(one, attribute(one, "name"));
    }),
  );
}

function parse(xml: string): TestCase[] | string {
  const valid = XMLValidator.validate(xml);
  if (valid !== true) return `The report is not whole XML: it breaks at line ${valid.err.line}.`;
  try {
    const document = new XMLParser({
      ignoreAttributes: false,
      attributeNamePrefix: "@",
      parseTagValue: false,
      processEntities: false,
      isArray: (_name, _path, _leaf, isAttribute) => !isAttribute,
    }).parse(withoutCdata(xml));
    const known = ["testsuites", "testsuite", "test-run", "test-suite"].some((root) => root in document);
    return known ? casesIn(document, "") : "The report is neither JUnit XML nor NUnit 3.";
  } catch (error) {
    return `The report cannot be parsed: ${quote(String(error))}.`;
  }
}

/** A failure's message is as it was written. All else is redacted, before it is cut. */
export function testResultIn(xml: string, test: string, redactor: Redactor = new Redactor()): TestResult {
  const shown = (name: string = ""): string => named(redactor.text(name));
  const unknown = (reason: string): TestResult => ({ status: "unknown", reason });
  const cases = parse(xml);
  if (typeof cases === "string") return unknown(cases);
  const exact = cases.filter(({ names }) => names.includes(test));
  const found = exact.length > 0 ? exact : cases.filter(({ names }) => names[0]?.endsWith(` > ${test}`));
  const [only] = found;
  if (!only) {
    const all = cases.slice(0, 2000).map(({ names }) => shown(names[0]));
    return unknown(`The test ${quote(test)} is missing from the report. ${choices(test, [...new Set(all)])}`);
  }
  if (found.length > 1) {
    const full = found.slice(0, 5).map(({ names }) => shown(names.at(-1)));
    return unknown(`${found.length} tests are called ${quote(test)}. Name one in full: ${full.join(", ")}.`);
  }
  if (only.status === "skipped" || only.status === "inconclusive")
    return unknown(`The test ${quote(test)} was ${only.status}.`);
  if (only.status === "broken")
    return unknown(`The test ${quote(test)} did not run: ${quote(redactor.text(only.message))}`);
  if (only.status === "failed") return { status: "failed", message: only.message };
  const others = cases.filter(({ status }) => status === "failed" || status === "broken");
  return { status: "passed", othersFailed: others.slice(0, 3).map(({ names }) => shown(names[0])) };
}
