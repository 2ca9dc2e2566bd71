import { chmodSync, existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { describe } from "vitest";
import { until } from "../../dist/src/engine/base/wait.js";
import { notes, planOf } from "../support/plans.js";
import { test } from "../support/project.js";
import { startUi } from "../support/ui.js";

/** Unlike `fetch`, this sends any Host and any path as it is given. */
function ask({ origin }, path, { body, ...options } = {}) {
  const { hostname, port } = new URL(origin);
  return new Promise((resolve, reject) => {
    request({ hostname, port, path, ...options }, async (response) => {
      const text = Buffer.concat(await response.toArray()).toString();
      resolve({ status: response.statusCode, headers: response.headers, text });
    })
      .on("error", reject)
      .end(body);
  });
}

const secretOf = ({ address }) => new URL(address).pathname;
const JSON_TYPE = { "content-type": "application/json" };

describe.concurrent("the UI's server", () => {
  test("answers only with its secret, as its own host, and to its own page", async ({ project, expect }) => {
    const file = project.write("plan.json", planOf(notes(), []));
    const ui = await startUi(project);
    const [secret, { host, port }] = [secretOf(ui), new URL(ui.origin)];
    expect(ui.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\w-]{32}\/$/);
    const { digest } = (await ui.read("plan", { file })).body;
    const approve = (headers, path = `${secret}api/approve`) =>
      ask(ui, path, { method: "POST", headers, body: JSON.stringify({ file, digest }) });
    const refused = [
      ...["/", "/api/runs", "/app.js", `/${"a".repeat(32)}/`, `${secret.slice(0, -2)}/`, `/x${secret}`].map((path) =>
        ask(ui, path),
      ),
      ...[`rebound.test:${port}`, "127.0.0.1", `${host}.rebound.test`].map((one) =>
        ask(ui, secret, { headers: { host: one } }),
      ),
      ask(ui, `${secret}api/runs`, { headers: { origin: "http://elsewhere.test" } }),
      ...["http://elsewhere.test", "null", "http://127.0.0.1:1", `https://${host}`].map((origin) =>
        approve({ ...JSON_TYPE, origin }),
      ),
      approve(JSON_TYPE),
      approve({ ...JSON_TYPE, origin: ui.origin }, "/api/approve"),
    ];
    for (const { status, text, headers } of await Promise.all(refused)) {
      expect(status).toBe(403);
      expect(text + JSON.stringify(headers)).not.toMatch(new RegExp(`${secret}|access-control`));
    }
    expect((await approve({ origin: ui.origin, "content-type": "text/plain" })).status).toBe(415);
    expect((await ask(ui, `${secret}api/approve?file=${file}&digest=${digest}`)).status).toBe(404);
    expect((await ui.read("approval", { digest })).body).toEqual({});

    const page = await ask(ui, secret, { headers: { host: `localhost:${port}` } });
    expect(page.status).toBe(200);
    expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none';.* frame-ancestors 'none'/);
    expect(page.headers["content-security-policy"]).not.toMatch(/unsafe|http|\*/);
    expect((await approve({ ...JSON_TYPE, origin: ui.origin })).status).toBe(200);
  });

  test("serves no file, and takes no command and no path outside the project", async ({ project, expect }) => {
    const plan = planOf(notes(), []);
    const outside = join(project.home, "plan.json");
    writeFileSync(outside, JSON.stringify(plan));
    symlinkSync(outside, project.path("link.json"));
    project.write("settings.json", '{"password": hunter2-in-a-file');
    const { digest } = (await project.cli("plan", outside, "--json")).json;
    const ui = await startUi(project);
    for (const path of ["../package.json", "%2e%2e/server.js", "settings.json", "api/constructor", "api/__proto__"])
      expect((await ask(ui, secretOf(ui) + path)).status).toBe(404);
    for (const file of [outside, "../home/plan.json", "link.json", "settings.json", "a\0.json", "."]) {
      const answers = await Promise.all([
        ui.read("plan", { file }),
        ui.read("lock", { file }),
        ui.act("approve", { file, digest }),
        ui.act("run", { file, digest }),
        ui.act("verify", { file }),
        ui.act("regress", { finding: file }),
        ui.act("bundle", { id: file }, "download"),
      ]);
      expect(answers.map(({ status }) => status)).toEqual(answers.map(() => 400));
      expect(JSON.stringify(answers)).not.toContain("hunter2");
    }
    expect((await ui.act("run", { digest, ...plan })).status).toBe(400);
    expect((await ui.act("approve", { digest, plan })).status).toBe(400);
    expect((await ui.read("plans")).body.items).toEqual([]);
    expect((await ui.read("runs")).body.items).toEqual([]);
  });

  test("runs only what a person approved, as it was reviewed", async ({ project, expect }) => {
    const file = project.write("plan.json", planOf(notes(), []));
    const ui = await startUi(project);
    const { digest } = (await ui.read("plan", { file })).body;
    const refused = { status: 409, body: { needsApproval: true } };
    expect(await ui.act("run", { file, digest })).toMatchObject(refused);
    await (await project.connect()).call("approve", { digest, plan: { file } });
    expect(await ui.act("run", { file, digest })).toMatchObject(refused);
    await ui.act("approve", { file, digest });
    project.write(file, planOf(notes({ BUG: "another" }), []));
    expect(await ui.act("run", { file, digest })).toMatchObject(refused);
    expect(await ui.act("approve", { file, digest })).toMatchObject(refused);
    expect((await ui.read("runs")).body.items).toEqual([]);
  });

  test("gives the browser an address that works once", async ({ project, expect }) => {
    chmodSync(project.path(project.write("browser", '#!/bin/sh\necho "$1" > opened\n')), 0o755);
    const ui = await startUi(project, [], { env: { ...project.env, BROWSER: project.path("browser") } });
    await until(() => project.read("opened").endsWith("\n"), 60_000);
    const { pathname } = new URL(project.read("opened"));
    expect(secretOf(ui)).not.toContain(pathname);
    expect(await ask(ui, pathname)).toMatchObject({ status: 303, headers: { location: secretOf(ui) } });
    expect((await ask(ui, pathname)).status).toBe(403);
  });

  test.skipIf(process.platform !== "linux")("listens on 127.0.0.1 alone", async ({ project, expect }) => {
    const { port } = new URL((await startUi(project)).origin);
    const hex = Number(port).toString(16).toUpperCase().padStart(4, "0");
    const sockets = ["tcp", "tcp6"]
      .map((table) => `/proc/net/${table}`)
      .filter(existsSync)
      .flatMap((table) => readFileSync(table, "utf8").split("\n"));
    const listening = sockets.flatMap((line) => new RegExp(` (\\w+):${hex} 0+:0000 0A `).exec(line)?.[1] ?? []);
    expect(listening).toEqual(["0100007F"]);
  });

  test("says so where its port is taken, and makes no store by looking", async ({ project, expect }) => {
    const ui = await startUi(project);
    for (const name of ["pulse", "runs", "plans", "waiting", "recordings", "conversations", "review", "locks"])
      expect((await ui.read(name)).status).toBe(200);
    expect(project.read(".shakedown/.gitignore") + project.read(".shakedown/evidence.db")).toBe("");
    const second = await project.cli("ui", "--no-open", "--port", new URL(ui.origin).port);
    expect(second).toMatchObject({ code: 2, stdout: "", stderr: expect.stringContaining("Choose another") });
  });
});

describe.concurrent("an agent that waits for an approval", () => {
  /** The host shows its dialog, and nobody answers there. */
  async function asking(project) {
    let isAsked = false;
    const elicit = () =>
      new Promise(() => {
        isAsked = true;
      });
    const { call } = await project.connect({ args: ["--approval", "person"], elicit });
    const { digest } = await call("plan", planOf(notes(), []));
    const approving = call("approve", { digest }).catch((error) => error);
    await until(() => isAsked, 60_000);
    return { call, digest, approving, ui: await startUi(project) };
  }

  test("goes on when the person approves in the UI", async ({ project, expect }) => {
    const { call, digest, approving, ui } = await asking(project);
    expect((await ui.read("waiting")).body.items).toMatchObject([{ digest, decision: "asked" }]);
    await ui.act("approve", { digest });
    expect(await approving).toMatchObject({ approved: true, by: "ui" });
    expect(await call("run", { digest, waitMs: 160_000 })).toMatchObject({ verdict: "pass" });
    expect((await ui.read("waiting")).body.items).toEqual([]);
  });

  test("shows there even if an agent alone has approved it before", async ({ project, expect }) => {
    const earlier = await project.connect();
    await earlier.call("approve", { digest: (await earlier.call("plan", planOf(notes(), []))).digest });
    const { digest, approving, ui } = await asking(project);
    expect((await ui.read("waiting")).body.items).toMatchObject([{ digest, by: "client" }]);
    await ui.act("approve", { digest });
    expect(await approving).toMatchObject({ by: "ui" });
    expect((await ui.read("waiting")).body.items).toEqual([]);
  });

  test("is told when the person declines there", async ({ project, expect }) => {
    const { call, digest, approving, ui } = await asking(project);
    await ui.act("decline", { digest });
    expect((await approving).message).toContain("The user declined");
    await expect(call("run", { digest })).rejects.toThrow("The user declined");
  });
});
