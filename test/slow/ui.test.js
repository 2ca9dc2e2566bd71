import { copyFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { unzipSync } from "fflate";
import { afterAll, beforeAll, describe, vi } from "vitest";
import { claude, hook } from "../capture/support.js";
import { largeStore } from "../support/large-store.js";
import { ADD, notes, planOf } from "../support/plans.js";
import { ROOT, test } from "../support/project.js";
import { follow, launchBrowser, noBrowser, openView, press, seen, startUi } from "../support/ui.js";
import { ADD_NOTE, planWith, wrapper } from "../support/wrapper.js";

const ENDLESS = planOf(notes({ BUG: "hang-on-call" }), [], ADD, { limits: { timeoutMs: 170_000 } });
const HOSTILE = '</pre><img src="/x" onerror="document.title=1"><script>document.title=1</script>\u202e';

/** The demo's broken order server, and the way to fix it. */
function orders(project) {
  const copy = (from, to = from) => copyFileSync(join(ROOT, "demo", from), project.path(to));
  for (const file of ["server.mjs", "orders.mjs", "plan.json"]) copy(file);
  const run = async () => (await project.cli("run", "plan.json", "--yes", "--json")).json;
  return { run, fix: () => copy("orders-fixed.mjs", "orders.mjs") };
}

async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

const boxesOf = async (bars) => Promise.all((await bars.all()).map((bar) => bar.boundingBox()));

describe.skipIf(noBrowser)("the UI in a browser", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser?.close());
  const open = async (project, view, options) => {
    const ui = await startUi(project);
    return Object.assign(await openView(browser, project, ui, view, options), { ui });
  };

  test("an empty project says how to begin, and a wrong address what is wrong", async ({ project, expect }) => {
    const page = await open(project, "");
    await seen(page, "No runs yet");
    for (const [section, text] of Object.entries({
      Plans: "No plan or regression",
      Recordings: "No recordings yet",
      Conversations: "No conversation has been captured",
      Locks: "has no lock file",
    })) {
      await follow(page, section);
      expect(await seen(page, text)).toContain("shakedown ");
    }
    for (const [view, text] of [
      ["run/r_none", 'There is no "r_none"'],
      ["finding/%E0%A4%A", "must be an id"],
      ["constructor", "no such page"],
    ]) {
      await page.goto(`${page.ui.address}#/${view}`);
      await seen(page, text);
    }
    page.ui.child.kill();
    await seen(page, "The UI does not answer");
    expect(page.troubles).toEqual([]);
  });

  test("a run of another process appears, fills in, and can be stopped", async ({ project, expect }) => {
    const page = await open(project, "runs");
    await seen(page, "No runs yet");
    const { ended } = project.start(["run", project.write("plan.json", ENDLESS), "--yes", "--json"]);
    await page.locator(".badge.running").waitFor();
    await follow(page, "notes.mjs");
    await follow(page, "control once");
    await page.getByRole("link", { name: /add_note: no answer/ }).waitFor();
    await page.goBack();
    expect(await seen(page, "Scenarios and faults")).toMatch(/controls\s+running/);
    await press(page, "Stop");
    expect(await seen(page, "The run was stopped")).toMatch(/^INCONCLUSIVE/);
    expect((await ended).json.status).toBe("stopped");
  });

  test("a race shows as calls that overlap, with what became of each write", async ({ project, expect }) => {
    const { run } = await project.run(planOf(notes({ STORE: "racy" }), ["race"]));
    const page = await open(project, `run/${run}`);
    const text = await seen(page, "Claims against what was seen");
    expect(text).toMatch(/race\s+fail lost-write/);
    expect(text).toMatch(/safe in parallel\s+–\s+no/);
    expect(text).toMatch(/Not tested\s+skipped \d of 4 tools/);
    await follow(page, "lost-write");
    const stored = Number(/8 calls were acknowledged; (\d)/.exec(await seen(page, "Its write"))[1]);
    const bars = await boxesOf(page.locator(".of-call .bar"));
    const fault = await page.locator(".axis .flag").boundingBox();
    expect(new Set(bars.map(({ y }) => y)).size).toBe(8);
    for (const { x, width } of bars) expect([x < fault.x + 8, x + width > fault.x + 8]).toEqual([true, true]);
    expect(await page.locator(".fate .pass").count()).toBe(stored);
    expect(await page.locator(".fate .fail").count()).toBe(8 - stored);
    expect(await page.locator(".records .added").count()).toBe(stored);

    await page.getByRole("link", { name: /^call 3/ }).focus();
    await page.keyboard.press("Enter");
    const frames = page.getByRole("complementary", { name: "Frames" });
    const shown = await seen(page, "to the target").then(() => frames.innerText());
    expect(shown).toMatch(/"name": "add_note"[\s\S]*c003[\s\S]*← reply/);
    await page.reload();
    await seen(page, "to the target");
    expect(await frames.innerText()).toBe(shown);
    expect(page.troubles).toEqual([]);
  });

  test("a kill shows its crash point and both processes, and an API its lane", async ({ project, expect }) => {
    const killed = await project.run(planOf(notes({ STORE: "in-place" }), ["kill"]));
    const wrapped = await project.run(planWith(wrapper("no-key"), ["upstream-lost-reply"], ADD_NOTE));
    const page = await open(project, `finding/${killed.findings[0].id}`);
    expect(await seen(page, "Crash point")).toMatch(/process 1[\s\S]*process 2[\s\S]*Crash point after it emptied/);
    await page.goto(`${page.ui.address}#/finding/${wrapped.findings[0].id}`);
    await seen(page, "upstream API");
    expect(await page.locator(".of-api .proof").allInnerTexts()).toEqual([
      expect.stringMatching(/^POST .*applied$/),
      "POST 201 applied",
    ]);
    expect(await page.locator(".records .applied").count()).toBe(2);
  });

  test("a finding becomes a regression, is verified after the fix, and compares as gone", async ({
    project,
    expect,
  }) => {
    const { run, fix } = orders(project);
    const before = await run();
    const page = await open(project, `finding/${before.findings[0].id}`);
    await press(page, "Write the regression");
    await page.getByText("REPRODUCED", { exact: true }).waitFor();
    const file = await page.getByRole("link", { name: /^test\/shakedown/ }).innerText();
    expect(JSON.parse(project.read(file))).toMatchObject({ check: "duplicate-effect" });
    fix();
    await page.reload();
    await press(page, "Verify");
    await seen(page, "NOT-REPRODUCED");

    const after = await run();
    await follow(page, "Runs");
    for (const { run: id } of [after, before]) await page.getByLabel(`Compare ${id}`).click();
    await follow(page, "Compare the two");
    expect(await seen(page, "0 new, 1 gone")).toMatch(
      /Base FAIL[\s\S]*Candidate PASS[\s\S]*Gone .*\s+error duplicate-effect/,
    );
    await follow(page, "Swap the two");
    await seen(page, "1 new, 0 gone");
  });

  test("a finding is accepted with a reason, and its reports and bundle download", async ({ project, expect }) => {
    const { run } = orders(project);
    const { run: id, findings } = await run();
    const page = await open(project, `run/${id}`);
    for (const format of ["junit", "sarif", "markdown", "json", "html"])
      expect((await downloaded(page, format)).bytes.toString()).toBe(
        (await project.cli("report", id, "--format", format)).stdout,
      );
    await follow(page, "duplicate-effect");
    await seen(page, "What to do");
    for (const [path, bytes] of Object.entries(unzipSync((await downloaded(page, "bundle")).bytes)))
      project.write(path, Buffer.from(bytes));
    expect((await project.cli("verify", `${findings[0].id}/manifest.json`, "--yes", "--json")).json.verdict).toBe(
      "reproduced",
    );

    await page.getByLabel("Reason").fill("Orders are checked by hand.");
    await page.keyboard.press("Enter");
    await seen(page, "Commit that file");
    await page.reload();
    await seen(page, "Orders are checked by hand.");
    expect((await run()).verdict).toBe("pass");
  });

  test("a plan is read, approved and run, and a changed one is not", async ({ project, expect }) => {
    orders(project);
    project.write("tsconfig.json", { compilerOptions: { target: "ES2023" } });
    project.write("broken.json", '{"target": {"command": "node"}, "scenarios": [');
    const { review, digest } = (await project.cli("plan", "plan.json", "--json")).json;
    const page = await open(project, "plans");
    expect(await seen(page, "plan.json")).toMatch(/cannot run\s+broken.json[\s\S]*not approved\s+plan.json[^\n]*$/);
    await follow(page, "plan.json");
    expect(await seen(page, digest)).toContain(review);
    await page.getByRole("button", { name: "Approve" }).dblclick();
    await seen(page, "It covers any number of runs");
    expect(await seen(page, "It has not been run")).not.toContain("RUNNING");
    await press(page, "Run");
    expect(await seen(page, /^FAIL$/)).toMatch(/Approved by\s+ui/);

    await page.goBack();
    await seen(page, digest);
    project.write("plan.json", ENDLESS);
    await press(page, "Run");
    await seen(page, "has changed. Nothing was approved or run");
    expect((await page.ui.read("runs")).body.items).toHaveLength(1);
  });

  test("a plan that an agent waits for shows, and the approval is the person's", async ({ project, expect }) => {
    const page = await open(project, "runs");
    const { call } = await project.connect({ args: ["--approval", "person"] });
    const { digest } = await call("plan", planOf(notes(), []));
    await expect(call("approve", { digest })).rejects.toThrow("shakedown ui");
    await follow(page, "1 waiting");
    await follow(page, "notes.mjs");
    await seen(page, "An agent has asked to run this");
    await press(page, "Approve");
    await seen(page, "It covers");
    expect(await call("run", { digest, waitMs: 160_000 })).toMatchObject({ verdict: "pass" });
    await seen(page, /^PASS$/);
    expect(await page.getByRole("navigation", { name: "Sections" }).innerText()).not.toContain("waiting");
  });

  test("ending the UI ends the run that it started, and leaves nothing", async ({ project, expect }) => {
    const page = await open(project, `plan?file=${project.write("plan.json", ENDLESS)}`);
    await press(page, "Approve");
    await press(page, "Run");
    await seen(page, "control once");
    page.ui.child.kill("SIGINT");
    expect((await page.ui.ended).code).toBe(130);
    expect((await project.cli("inspect", "--json")).json.items).toMatchObject([{ status: "interrupted" }]);
    expect(project.leftovers()).toEqual([]);
  });

  test("a recording shows its calls and frames, and a lock its drift", async ({ project, expect }) => {
    const { command, args } = notes();
    project.env.DATA = project.tmp;
    await project.cli("lock", "notes.lock.json", "--env", "RENAMED=append", "--", command, ...args);
    const { child, ended } = project.start(["proxy", "--name", "notes", "--", command, ...args], { stdio: "pipe" });
    const requests = [
      ["initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "test", version: "1" } }],
      ["tools/list", {}],
      ["tools/call", { name: "add_note", arguments: { text: "kept" } }],
      ["tools/call", { name: "add_note", arguments: { text: 7 } }],
    ];
    for (const [id, [method, params]] of requests.entries()) {
      const answered = new Promise((resolve) => child.stdout.once("data", resolve));
      child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
      await answered;
    }
    child.stdin.end();
    await ended;
    const page = await open(project, "recordings");
    expect(await seen(page, "2 tool calls")).toContain("1 failed");
    await follow(page, "notes");
    await seen(page, '{"text":"kept"}');
    await page.getByLabel("Show").selectOption("failed");
    await page.getByText('{"text":"kept"}').waitFor({ state: "detached" });
    await follow(page, '{"text":7}');
    expect(await seen(page, "to the target")).toMatch(/"text": 7[\s\S]*from the target/);
    await follow(page, "Locks");
    await follow(page, "notes.lock.json");
    expect(await seen(page, "breaking")).toMatch(/breaking\s+tool-removed \w+ risk\s+append/);
  });

  test("a conversation has its review, and a link leads into a long turn", async ({ project, expect }) => {
    const many = Array.from({ length: 120 }, (_, n) => claude.shell(`echo ${n}`));
    await hook(project, "claude-code", claude.prompt(), many, claude.failing(HOSTILE, HOSTILE), claude.stop());
    const page = await open(project, "conversations");
    await follow(page, "claude-code");
    expect(await seen(page, "What failed")).toContain("50 of 121");
    await page.getByText("onerror").first().click();
    await follow(page, "in its turn");
    await seen(page, "echo 119");
    await page.reload();
    await seen(page, "echo 119");
    expect(await page.evaluate(() => document.activeElement.closest("li").textContent)).toContain("<script>");
    expect(await page.locator("main img, main script").count()).toBe(0);
    expect(page.troubles).toEqual([]);
  });

  test("a target's text stays text, in each view, narrow and dark too", async ({ project, expect }) => {
    project.write("noise.cjs", `console.log(${JSON.stringify(HOSTILE)});`);
    const target = { ...notes(), args: ["--require", "./noise.cjs", ...notes().args] };
    const scenario = {
      ...ADD,
      name: "<img src=x>",
      call: { tool: "add_note", arguments: { text: `{{token}}${HOSTILE}` } },
    };
    const { run, findings } = await project.run(planOf(target, [], scenario));
    const [{ id: trial }] = await project.items(run, "trials");
    const noise = (await project.items(trial, "events")).find(({ kind }) => kind === "noise").id.split(".")[1];
    const page = await open(project, "runs", { colorScheme: "dark", viewport: { width: 360, height: 700 } });
    for (const view of [
      `run/${run}`,
      `finding/${findings[0].id}`,
      `trial/${trial}?event=${noise}`,
      `compare?a=${run}&b=${run}`,
      "plan?file=plan.json",
    ]) {
      await page.goto(`${page.ui.address}#/${view}`);
      await page.reload();
      expect(await seen(page, "<img src")).not.toContain("\u202e");
      expect(await page.locator("main img, main script").count()).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
    }
    expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(14, 17, 22)");
    expect(page.troubles).toEqual([]);
    await expect(page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>"))).rejects.toThrow("Trusted");
  });

  test("another site's page can neither act, read nor frame it, even with the address", async ({ project, expect }) => {
    const file = project.write("plan.json", planOf(notes(), []));
    const page = await open(project, "runs");
    const { digest } = (await page.ui.read("plan", { file })).body;
    const site = createServer((_, response) =>
      response.setHeader("content-type", "text/html").end(`<iframe src="${page.ui.address}"></iframe>`),
    );
    await new Promise((resolve) => site.listen(0, "127.0.0.1", resolve));
    project.defer(() => site.close().closeAllConnections());
    await page.goto(`http://127.0.0.1:${site.address().port}/`);
    const outcomes = await page.evaluate(
      ([address, body]) =>
        Promise.allSettled([
          fetch(`${address}api/runs`),
          fetch(`${address}api/approve`, { method: "POST", body, headers: { "content-type": "application/json" } }),
          fetch(`${address}api/approve`, { method: "POST", body, mode: "no-cors" }),
        ]).then((all) => all.map(({ status }) => status)),
      [page.ui.address, JSON.stringify({ file, digest })],
    );
    expect(outcomes).toEqual(["rejected", "rejected", "rejected"]);
    expect((await page.ui.read("approval", { digest })).body).toEqual({});
    expect(await page.frameLocator("iframe").getByRole("navigation").count()).toBe(0);
  });

  test("1,000 runs and 50,000 events are paged, searched and filtered", async ({ project, expect }) => {
    const { trial } = largeStore(project.path(".shakedown/evidence.db"), { runs: 1000, events: 50_000 });
    const page = await open(project, "runs");
    const listed = () => page.locator(".list > li").count();
    await seen(page, "server-999");
    expect(await listed()).toBe(25);
    await follow(page, "Next page");
    await seen(page, "server-974");
    await page.keyboard.press("/");
    await page.keyboard.type("SERVER-77");
    await vi.waitUntil(async () => (await listed()) === 11, { timeout: 60_000 });
    await page.getByLabel("Verdict").selectOption("fail");
    await page.reload();
    await seen(page, "No run fits");
    await page.getByLabel("Search").fill("lost-write");
    await follow(page, "server-0");
    await follow(page, "lost-write");
    expect(await seen(page, "are left out")).toContain("#12500 · add");
    await follow(page, trial);
    await page.getByLabel("Event number").fill("49990");
    await page.keyboard.press("Enter");
    await seen(page, "tools/call #24995");
    expect(await page.locator(".events tbody tr").count()).toBe(11);
  });

  test("the HTML report shows a bar's frames with no script", async ({ project, expect }) => {
    await project.run(planOf(notes({ STORE: "racy" }), ["race"]), "--report", "html=report.html");
    const page = await browser.newPage({ javaScriptEnabled: false });
    project.defer(() => page.close());
    await page.goto(`file://${project.path("report.html")}`);
    expect(await page.locator("main").innerText()).not.toContain("to the target");
    await follow(page, /^call 3/);
    expect(await page.locator(":target").innerText()).toMatch(/to the target[\s\S]*c003/);
  });
});
