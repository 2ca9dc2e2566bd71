// Credentials that a target has from a config of its own are in no history, no answer and no exported file.
import { describe } from "vitest";
import { test } from "../support/project.js";
import { multipart, planSending, realApi, requestsIn } from "../support/wrapper.js";

const RAW = "https://api.notes.test/v1/raw";
const secret = (n) => `OWN${n}q8Zk3Lm9Xv2Bn7Rt5Yw`;
const REQUESTS = [
  { url: `${RAW}?key=${secret(1)}&issue=PROJ-1234` },
  { url: RAW, ...multipart("api_key", secret(2)) },
  { url: RAW, ...multipart("password", "OWN3") },
  { url: RAW, body: `<a><Password>${secret(4)}</Password><Name>Ada</Name></a>` },
  { url: RAW, body: `<s:Password Type="text">\n  <![CDATA[${secret(5)}]]>\n</s:Password>` },
  { url: RAW, body: JSON.stringify({ client_secret: secret(6), password: "OWN7" }) },
  { url: RAW, headers: { "ocp-apim-subscription-key": secret(8) } },
];

describe.concurrent("a target's own credentials", () => {
  test("are neither stored nor echoed", async ({ project, expect }) => {
    const requests = await requestsIn(project, await project.run(planSending(project, REQUESTS)));
    expect(requests).toHaveLength(REQUESTS.length);
    expect(JSON.stringify(requests)).not.toContain("OWN");
    expect(requests.map(({ answer }) => answer).join()).not.toContain("redacted");
    expect(JSON.stringify(requests)).toMatch(/PROJ-1234.*<Name>Ada/);
  });

  test("are not exported", async ({ project, expect }) => {
    const { run } = await project.run(planSending(project, REQUESTS, { forward: (await realApi(project)).url }));
    expect((await project.cli("export", run, "api.har")).code).toBe(0);
    expect(project.read("api.har")).not.toContain("OWN");
  });

  test("are taken out of an answer that is not UTF-8, which can still be replayed", async ({ project, expect }) => {
    const sent = [{ url: "https://api.notes.test/latin1", headers: { "x-api-key": secret(1) } }];
    const { run } = await project.run(planSending(project, sent, { forward: (await realApi(project)).url }));
    await project.cli("export", run, "api.har");
    const [replayed] = await requestsIn(project, await project.run(planSending(project, sent, { har: "api.har" })));
    expect(Buffer.from(replayed.answer, "base64").toString("latin1")).toMatch(/^\{"name":"José","token":"\[redacted:/);
  });
});
