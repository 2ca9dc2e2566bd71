import { expect } from "vitest";
import { test } from "../support/project.js";
import { commit } from "./support.js";

test("each investigation needs its own approval, and the tool list stays small", async ({ project }) => {
  const good = commit(project, "One", { "check.sh": 'grep -q bad "$1" && exit 1; exit 0' });
  commit(project, "Two");
  const { call, run, tools } = await project.connect();
  expect(Buffer.byteLength(JSON.stringify({ tools }))).toBeLessThan(19_400);

  const command = { run: ["sh", "check.sh", "{{input}}"], input: { text: "ok\nbad\n" }, times: 2 };
  const { digest, review } = await call("plan", { command });
  expect(review).toMatch(/^REAL DATA.*Starts: sh check.sh \{\{input\}\}.*at most 2 times/s);
  await expect(call("run", { digest })).rejects.toThrow("not approved");
  const id = (await run({ command })).run;
  await expect(call("run", { digest })).rejects.toThrow("used up");
  for (const plan of [{ minimize: { id } }, { bisect: { id, good } }])
    await expect(call("run", { digest: (await call("plan", plan)).digest })).rejects.toThrow("not approved");
  await expect(call("regress", { finding: id })).rejects.toThrow("needs an approval of its own");

  const planned = await call("plan", { bisect: { id, good } });
  commit(project, "Three");
  await expect(call("approve", { digest: planned.digest })).rejects.toThrow("has changed");
});
