import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { shellCommand } from "../dist/src/engine/jobs/command/shell.js";
import { Lineage } from "../dist/src/engine/process/lineage.js";
import { platform, platformOf } from "../dist/src/engine/process/platform.js";
import { runCommand } from "../dist/src/engine/process/run-command.js";
import { POWERSHELL } from "../dist/src/engine/process/tables/powershell.js";
import { DARWIN_PS } from "../dist/src/engine/process/tables/ps.js";
import { entries, found, notes } from "./support/plans.js";
import { unruly } from "./support/platforms.js";
import { alive, launch, ROOT, test } from "./support/project.js";

/** For the rest of a test that does not yield. */
function become(system) {
  const own = { ...platform };
  Object.assign(platform, platformOf(system, []));
  onTestFinished(() => Object.assign(platform, own));
}

test("only the seam asks which system this is", () => {
  const sources = readdirSync(join(ROOT, "src"), { recursive: true }).filter((name) => /\.c?ts$/.test(name));
  const asking = sources.filter((name) => readFileSync(join(ROOT, "src", name), "utf8").includes("process.platform"));
  expect(asking).toEqual([join("engine", "process", "platform.ts")]);
});

test.skipIf(!platform.tool("prlimit"))(
  "a daemon with no parent, group or environment of the target's is reported and ended, and its twin is not",
  async ({ project }) => {
    const { target, children } = unruly(project, "daemon");
    project.waits = { exitMs: 300 };
    const running = project.run({ target, faults: [] });
    await expect.poll(children, { timeout: 120_000 }).not.toEqual([]);
    const stranger = launch("/bin/sleep", ["600"], { cwd: project.root, detached: true, env: {} });
    project.defer(() => stranger.child.kill());
    const result = await running;
    expect(found(result)).toEqual(["error outlives-client"]);
    expect(alive([...children(), stranger.child.pid])).toEqual([stranger.child.pid]);
  },
);

test.runIf(platform.signals)(
  "a script whose interpreter has gone could not be started, and did not fail",
  async ({ project }) => {
    chmodSync(project.path(project.write("server", "#!/no/venv/bin/python\n")), 0o755);
    const result = await project.run({ target: { command: "./server" }, faults: [] });
    expect(result).toMatchObject({ verdict: "inconclusive", reason: expect.stringContaining("was not found") });
  },
);

test("this system's own shell takes a value for itself", async ({ project }) => {
  const VALUE = 'a "b" & echo %PATH% $HOME ^ \\';
  project.write("print.cjs", "console.log(JSON.stringify(process.argv.slice(2)))");
  const script = `"${process.execPath}" print.cjs "\${VALUE}" \${UNSET:-other} {{dir}}`;
  const command = { cwd: project.root, ...shellCommand(script, () => VALUE, { ...project.env, VALUE }) };
  const { stdout } = await runCommand(command, { timeoutMs: 120_000, maxOutputBytes: 4096 });
  expect(JSON.parse(stdout)).toEqual([VALUE, "other", VALUE]);
});

test.runIf(platform.processList !== "proc")("this system's own list shows a child that stays", async ({ project }) => {
  project.waits = { exitMs: 300 };
  const result = await project.run({ target: notes({ BUG: "leaves-child", LOG: project.path("log") }), faults: [] });
  expect(found(result)).toEqual(["error outlives-client"]);
  expect(alive(entries(project.read("log")).flatMap(({ child }) => child ?? []))).toEqual([]);
});

describe("whose a process is", () => {
  const lineage = () => new Lineage({ pid: 100, marker: "run.1", startedAt: Date.UTC(2026, 0, 1, 0, 0, 10) }, () => {});
  const pids = (members) => members.map(({ pid }) => pid).sort();

  test("on Windows, a parent's pid counts only for the time that it was the target's", () => {
    become("win32");
    const table = (...rows) =>
      POWERSHELL.parse(
        rows
          .map(
            ([pid, parent, at, name = "my app.exe"]) =>
              `${pid} ${parent} 9 2026-01-01T00:00:${at}.0000000Z ${name}\r\n`,
          )
          .join(""),
      );
    const tree = lineage();
    const [olderOrphan, child, grandchild] = [
      [200, 100, "05"],
      [300, 100, 11],
      [400, 300, 12],
    ];
    const rest = [olderOrphan, [500, 300, "06"], [600, 100, 11, "conhost.exe"], grandchild];
    expect(pids(tree.membersIn(table([100, process.pid, 10], child, ...rest)))).toEqual([100, 300, 400]);
    tree.exitedAt = Date.UTC(2026, 0, 1, 0, 0, 20);
    const reused = [
      [100, 4, 30],
      [700, 100, 31],
      [300, 4, 32],
    ];
    expect(pids(tree.membersIn(table(...reused, ...rest)))).toEqual([400]);
  });

  test("an orphan is suspected though ps dates it over a second early, and an older one is not", () => {
    become("darwin");
    const row = (pid, at) => `${pid} 1 ${pid} 9 Ss Thu Jan  1 00:00:${at} 2026 /bin/a\n`;
    const tree = new Lineage({ pid: 100, marker: "run.1", startedAt: +new Date(2026, 0, 1, 0, 0, 12, 800) }, () => {});
    expect(pids(tree.unclaimedIn(DARWIN_PS.parse(row(400, 11) + row(500, 10))))).toEqual([400]);
  });

  test("an orphan that we adopt, as process 1 of a container does, is still the target's", () => {
    become("darwin");
    const row = (pid, marker) =>
      `${pid} ${process.pid} ${pid} 9 Ss Thu Jan  1 00:00:12 2026 /bin/a SHAKEDOWN_TRIAL=${marker}\n`;
    expect(pids(lineage().membersIn(DARWIN_PS.parse(row(400, "run.1") + row(500, "run.2"))))).toEqual([400]);
  });

  test("on macOS, a pid or a group that is used again is a stranger's", () => {
    become("darwin");
    const table = (...rows) =>
      DARWIN_PS.parse(
        rows
          .map(
            ([pid, parent, group, at, env = ""]) =>
              `  ${pid} ${parent} ${group} 9 Ss   Thu Jan  1 00:00:${at} 2026     /bin/a b ${env}\n`,
          )
          .join(""),
      );
    const tree = lineage();
    const [marked, other] = [
      [400, 1, 400, 12, "SHAKEDOWN_TRIAL=run.1"],
      [500, 1, 500, 12, "SHAKEDOWN_TRIAL=run.11"],
    ];
    expect(pids(tree.membersIn(table([100, process.pid, 100, 10], [300, 100, 300, 11])))).toEqual([100, 300]);
    tree.exitedAt = Date.now();
    expect(pids(tree.membersIn(table([300, 1, 300, 11], marked, other)))).toEqual([300, 400]);
    expect(pids(tree.membersIn(table([100, 1, 100, 40], [300, 1, 300, 41], marked)))).toEqual([400]);
  });
});

describe("a script for cmd.exe", () => {
  const ENV = { Mode: "fast", FLAGS: "-a  -b", EVIL: 'x" & del *', PERCENT: "%PATH%", LINES: "a\nb" };
  /** What cmd.exe reads once it has expanded its variables. */
  const expanded = (script) => {
    become("win32");
    const { args, env, verbatim } = shellCommand(script, () => "C:\\my dir\\", ENV);
    expect([args.slice(0, -1), verbatim]).toEqual([["/d", "/v:off", "/s", "/c"], true]);
    return args
      .at(-1)
      .slice(1, -1)
      .replace(/%(\w+)%/g, (whole, name) => env[name] || whole);
  };

  test.for([
    ["t ${MODE} ${UNSET} ${UNSET:-slow} ${FLAGS}", "t fast  slow -a -b"],
    ['t "${FLAGS}" "${EVIL}"', 't "-a  -b" "x"" & del *"'],
    ["t ${EVIL} '${PERCENT}'", `t "x""" "&" del "*" '%PATH%'`],
    ['t {{dir}} "{{dir}}" "{{dir}}a"', 't "C:\\my dir\\\\" "C:\\my dir\\\\" "C:\\my dir\\a"'],
    ['t ^"${EVIL}', 't ^""x""" "&" del "*"'],
  ])("%s", ([script, read]) => expect(expanded(script)).toBe(read));

  test("a value that it would cut short is refused", () => {
    expect(() => expanded('t "${LINES}"')).toThrow("LINES holds a line break");
  });
});
