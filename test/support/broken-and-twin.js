import { BROKEN } from "./broken-servers.js";
import { found } from "./plans.js";

export const checkOf = ({ finding }) => finding.split(" ")[1];

/** One for each check. The slow tests run the others. */
export const FIRST_BROKEN = BROKEN.filter((one) => one === BROKEN.find((other) => checkOf(other) === checkOf(one)));

export async function catchesOnlyTheBroken({ finding, ...plans }, { project, expect }) {
  project.env.PLANTED = "correct horse battery";
  project.waits = { releaseMs: 100 };
  const broken = await project.run(plans.broken);
  expect(found(broken, finding.includes("slow-start"))).toEqual([finding]);
  expect(broken.code === 1).toBe(finding.startsWith("error"));
  expect(
    (await project.items(broken.findings.find(({ check }) => finding.includes(check)).id, "proof")).length,
  ).toBeGreaterThan(0);

  const sound = await project.run(plans.twin);
  expect(found(sound)).toEqual([]);
  expect(sound).toMatchObject({ code: 0, verdict: "pass" });
}
