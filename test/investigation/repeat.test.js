import { describe, expect } from "vitest";
import { missChance, rateOf, trialsFor } from "../../dist/src/engine/base/statistics.js";
import { testResultIn } from "../../dist/src/engine/jobs/command/report.js";
import { alive, launch, test } from "../support/project.js";
import { approved } from "./support.js";

/** Trial n runs the nth script. */
const byTrial = (...scripts) => [
  ...["--times", String(scripts.length), "--shell"],
  `case {{n}} in ${scripts.map((script, index) => `${index + 1}) ${script};;`).join(" ")} esac`,
];
const verdicts = async (project, run) =>
  (await project.items(run, "trials")).map((one) => `${one.verdict} ${one.reason ?? ""}`);

describe.concurrent("repeat", () => {
  test("tells the failure from a pass, and both from all that proves nothing", async ({ project }) => {
    const flags = ["--stderr-contains", "boom", "--marker", "checked", "--max-output-bytes", "2000"];
    const scripts = [
      "echo checked",
      "echo boom >&2; exit 1",
      "echo other >&2; exit 1",
      "true",
      "echo checked; seq 5000",
    ];
    const result = await approved(project, "repeat", ...flags, ...byTrial(...scripts));
    expect(result).toMatchObject({ code: 1, verdict: "fail", rate: { failed: 1, of: 2 } });
    expect(await verdicts(project, result.run)).toEqual(
      [/^pass/, /^fail.*boom/, /^inconclusive.*another way/, /^inconclusive.*marker/, /^inconclusive.*cut at 2000/].map(
        (pattern) => expect.stringMatching(pattern),
      ),
    );
  });

  test("ends a trial that hangs, with all that it started", async ({ project }) => {
    const result = await approved(
      project,
      "repeat",
      "--timeout-ms",
      "1000",
      ...byTrial("sleep 600 & echo $! > pid; wait"),
    );
    expect(result).toMatchObject({ code: 3, reason: expect.stringContaining("timed out") });
    expect(alive([Number(project.read("pid"))])).toEqual([]);
    expect(project.leftovers()).toEqual([]);
  });

  test("reads only a report that the trial wrote", async ({ project }) => {
    project.write("report.xml", '<testsuite><testcase name="t"><failure message="old"/></testcase></testsuite>');
    project.write("good.xml", '<testsuite><testcase name="t"/></testsuite>');
    const scripts = byTrial("true", "cp good.xml report.xml", "true");
    const result = await approved(project, "repeat", "--test", "t", "--report", "report.xml", ...scripts);
    expect(result).toMatchObject({ code: 3, trials: { pass: 1, fail: 0, inconclusive: 2 } });
    expect(result.reason).toContain("not written afresh");
  });

  test("passes arguments as they are, and keeps credentials out of the store", async ({ project }) => {
    const secret = "hunter2-very-private";
    Object.assign(project.env, { MY_TOKEN: secret, OTHER_PASSWORD: "unnamed-credential", PLAIN: "inherited" });
    project.write("echo.sh", 'echo "$1|$2|$3|$PLAIN|$OTHER_PASSWORD|$GIVEN"; exit 4');
    const flags = ["--times", "1", "--env", "GIVEN=${MY_TOKEN}", "--", "sh", "echo.sh", "${HOME}", "{{x}}; ls", "*"];
    const { findings } = await approved(project, "repeat", ...flags);
    const [{ text }] = await project.items(findings[0].trials[0], "stderr");
    expect(text).toBe("${HOME}|{{x}}; ls|*|inherited||[redacted:MY_TOKEN]\n");
    expect(project.read(".shakedown/evidence.db")).not.toContain(secret);
  });

  test("refuses bad input and runs nothing unapproved", async ({ project }) => {
    const refused = async (...args) => {
      const { code, stderr } = await project.cli("repeat", ...args);
      expect(code).toBe(2);
      return stderr;
    };
    expect(await refused("--", "touch", "ran")).toMatch(/Starts: touch ran.*--approve [0-9a-f]{64}/s);
    expect(await refused("--yes", "--stderr-matches", "(", "--", "true")).toContain("stderrMatches");
    expect(await refused("--yes", "--test", "t", "--", "true")).toContain("{{report}}");
    expect(await refused("--yes", "--env", "API_KEY=abcdef123456", "--", "true")).toContain("literal credential");
    expect(await approved(project, "repeat", "--", "no-such-program")).toMatchObject({
      code: 3,
      trials: { inconclusive: 1 },
    });
  });

  test("points out a misspelt slot, a missing shell and a pass that proves little", async ({ project }) => {
    const once = (...args) => approved(project, "repeat", "--times", "1", ...args);
    const misspelt = await project.cli("repeat", "--yes", "--", "cat", "{{inptu}}");
    expect(misspelt).toMatchObject({ code: 2, stderr: expect.stringContaining("{{inptu}} has no value") });
    expect((await once("--", "node check.js")).reason).toContain("--shell");
    expect((await once("--", "ITEMS=x", "node")).reason).toContain("--env");
    expect((await once("--", "true")).details.join(" ")).toContain("Nothing proves");
    expect((await once("--marker", "ran", "--", "echo", "ran")).details.join(" ")).not.toContain("Nothing proves");
  });

  test("compare skips times and counters, and shows the first real difference", async ({ project }) => {
    const script =
      'date +%FT%T.%N; echo "worker $$ took {{n}} turns"; [ {{n}} = 3 ] && echo "cache: stale" && exit 1; echo "cache: fresh"';
    const { run } = await approved(project, "repeat", "--times", "4", "--shell", script);
    const { first, differences } = (await project.cli("compare", run, "--json")).json;
    expect(first).toMatchObject({ channel: "stdout", a: ["cache: fresh"], b: ["cache: stale"] });
    expect(differences).toBe(2);
  });

  test("a regression's own test runs the command, and is skipped inside it", async ({ project }) => {
    project.installShakedown();
    project.write("a.test.mjs", "process.exit(1);");
    const { run } = await approved(project, "repeat", "--times", "1", "--", "node", "--test");
    const { test: file } = await approved(project, "regress", run);
    const outer = () => launch(process.execPath, [file], { cwd: project.root, env: project.env }).ended;
    expect(await outer()).toMatchObject({ code: 1, stdout: expect.stringContaining("REPRODUCED") });
    project.write("a.test.mjs", "");
    project.env.SHAKEDOWN_TRIAL = "outer";
    expect(await outer()).toMatchObject({ code: 0, stdout: expect.stringMatching(/skipped 1/) });
  });

  test("a shell gets a path with a space in it as one word", async ({ project }) => {
    project.write("a b/it's/file", "text");
    const script = `cat \${workspaceFolder}/file "\${workspaceFolder}/file" '\${workspaceFolder}/file'`;
    project.write("a b/it's/plan.json", { command: { shell: script, times: 1 } });
    expect(await approved(project, "run", "plan.json", "--cwd", "a b/it's")).toMatchObject({ verdict: "pass" });
  });

  test("verify says when nothing has changed, and a weak sample is no fix", async ({ project }) => {
    project.write("check.sh", `echo x >> log; [ -e "${project.tmp}/calm" ] || [ $(($1 % 2)) = 1 ]`);
    const { run } = await approved(project, "repeat", "--times", "6", "--", "sh", "check.sh", "{{n}}");
    const { file, code } = await approved(project, "regress", run);
    expect(code).toBe(0);
    project.write("../tmp/calm", "");
    const clean = await approved(project, "verify", file);
    expect(clean).toMatchObject({ code: 0, source: { changed: false } });
    expect(clean.details.join(" ")).toMatch(/Nothing has changed.*no patch explains.*failed in 3 of 6/);
    const regression = JSON.parse(project.read(file));
    project.write(file, { ...regression, command: { ...regression.command, times: 1 } });
    expect(await approved(project, "verify", file)).toMatchObject({
      code: 3,
      reason: expect.stringContaining("Too few"),
    });
  });
});

test("the figures agree with values worked out from their formulas", () => {
  expect(rateOf({ failed: 10, of: 20 })).toMatchObject({ low: 0.299, high: 0.701 });
  expect(rateOf({ failed: 0, of: 10 })).toMatchObject({ low: 0, high: 0.278 });
  expect(missChance({ failed: 1, of: 1 }, 3)).toBe(0.1);
  expect(trialsFor({ failed: 1, of: 1 }, 0.01)).toBe(13);
  expect(trialsFor({ failed: 1, of: 20 }, 0.01)).toBeGreaterThan(trialsFor({ failed: 10, of: 20 }, 0.01));
});

const junit = (cases) => `<?xml version="1.0"?><testsuites><testsuite name="s">${cases}</testsuite></testsuites>`;
const nunit = (attributes, body = "") =>
  `<test-run><test-suite><test-suite><test-case name="t" fullname="A.t" ${attributes}>${body}</test-case></test-suite></test-suite></test-run>`;

test.for([
  [junit('<testcase classname="a" name="t"/>'), "a.t", { status: "passed" }],
  [junit('<testcase name="g &gt; t"><failure type="E" message="1 &lt; 2"/></testcase>'), "t", { message: "E: 1 < 2" }],
  [junit('<testcase name="t"><failure/></testcase>'), "t", { status: "failed" }],
  [junit('<testcase name="t"><flakyFailure message="x"/></testcase>'), "t", { status: "failed" }],
  [junit('<testcase name="t"/><testcase name="u"><error/></testcase>'), "t", { othersFailed: ["u"] }],
  [junit('<testcase name="t"><skipped/></testcase>'), "t", { status: "unknown" }],
  [junit('<testcase name="tt"/>'), "t", { reason: expect.stringContaining("Did you mean tt") }],
  [junit('<testcase classname="a" name="t"/><testcase classname="b" name="t"/>'), "t", { status: "unknown" }],
  ['<testsuites><testsuite><testcase name="t"/>', "t", { status: "unknown" }],
  [nunit('result="Passed"'), "A.t", { status: "passed" }],
  [nunit('result="Failed"', "<failure><message><![CDATA[a < b]]></message></failure>"), "t", { message: "a < b" }],
  [nunit('result="Failed" site="Parent"'), "t", { status: "unknown" }],
  [nunit('result="Inconclusive"'), "t", { status: "unknown" }],
])("reads report %#", ([xml, name, expected]) => {
  expect(testResultIn(xml, name)).toMatchObject(expected);
});
