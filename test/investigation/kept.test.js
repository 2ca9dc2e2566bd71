// What a repeated command keeps beside its verdicts.
import { describe } from "vitest";
import { test } from "../support/project.js";

const repeat = async (project, flags, script) =>
  (await project.cli("repeat", "--yes", "--json", ...flags, "--shell", script)).json;

describe.concurrent("repeat", () => {
  test("keeps the chosen variables, but no credential, and compare says which differ", async ({ project, expect }) => {
    project.env.API_TOKEN = "Qm7w8Lr2Yc6Fj0Ns4Ge1Ua";
    const flags = ["--times", "1", ...["TZ", "API_TOKEN", "NOT_THERE"].flatMap((name) => ["--keep-env", name])];
    const runs = [];
    for (const zone of ["UTC", "Asia/Tokyo"]) {
      project.env.TZ = zone;
      runs.push(await repeat(project, flags, "test -n $API_TOKEN"));
    }
    expect(runs[0].details).toContain(
      'Environment: TZ is "UTC", API_TOKEN is "[redacted:API_TOKEN]", NOT_THERE is not set.',
    );
    const { json } = await project.cli("compare", runs[0].run, runs[1].run, "--json");
    expect(json.environment).toEqual(['TZ is "Asia/Tokyo", and was "UTC".']);
  });

  test("stores no output past the cap of the whole run, and still judges every trial on its own", async ({
    project,
    expect,
  }) => {
    const flags = ["--times", "4", "--max-total-output-bytes", "25", "--stdout-contains", "broken"];
    const result = await repeat(project, flags, "echo 'it is broken'; exit 1");
    expect(result).toMatchObject({
      rate: { failed: 4, of: 4 },
      details: expect.arrayContaining([expect.stringContaining("not stored")]),
    });
    const stored = [];
    for (const { id } of await project.items(result.run, "trials"))
      stored.push((await project.items(id, "stderr"))[0].text);
    expect(stored).toEqual(["it is broken\n", ...Array(3).fill("[Shakedown keeps no more output in this run]\n")]);
  });
});
