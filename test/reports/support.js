import { XMLParser, XMLValidator } from "fast-xml-parser";

const FORMATS = ["junit", "sarif", "markdown", "json", "html"];

/** The flags that write every format under `out/`. */
export const EVERY_FORMAT = FORMATS.flatMap((format) => ["--report", `${format}=out/${format}`]);

const parser = new XMLParser({
  ignoreAttributes: false,
  attributeNamePrefix: "",
  isArray: (name) => ["testsuite", "testcase"].includes(name),
});

/** What those flags wrote, parsed. `raw` has the texts. */
export function written(project) {
  const raw = Object.fromEntries(FORMATS.map((format) => [format, project.read(`out/${format}`)]));
  const { err } = XMLValidator.validate(raw.junit);
  if (err) throw new Error(`The JUnit report is not XML: ${err.msg}`);
  const junit = parser.parse(raw.junit).testsuites;
  const cases = junit.testsuite.flatMap(({ testcase }) => testcase);
  return { ...raw, raw, junit, cases, sarif: JSON.parse(raw.sarif).runs[0], json: JSON.parse(raw.json) };
}

/** How each format tells the outcome at a glance. */
export function looks({ junit, sarif, markdown, html, json }) {
  return {
    junit: Number(junit.failures) > 0 ? "fail" : Number(junit.errors) > 0 ? "inconclusive" : "pass",
    sarif: sarif.results.filter((one) => one.level === "error").map(({ ruleId }) => ruleId),
    markdown: markdown.split(" ")[1],
    html: /<h1><span class="badge (\w+)"/.exec(html)[1],
    json: json.standing,
  };
}

export const PASSED = { junit: "pass", sarif: [], markdown: "✅", html: "pass", json: "pass" };
export const failed = (...sarif) => ({ junit: "fail", sarif, markdown: "❌", html: "fail", json: "fail" });
export const INCONCLUSIVE = {
  junit: "inconclusive",
  sarif: ["inconclusive"],
  markdown: "⚠️",
  html: "inconclusive",
  json: "inconclusive",
};
