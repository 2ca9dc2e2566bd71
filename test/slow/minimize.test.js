import { expect } from "vitest";
import { approved, demo } from "../investigation/support.js";
import { test } from "../support/project.js";

test("minimize narrows a race, and the regression keeps the width", async ({ project }) => {
  // The store is read at once and written a moment later, so calls that overlap lose each other's orders.
  const orders = demo("orders.mjs").replace(
    / {2}writeFileSync.*\n.*\n/,
    (write) => `setImmediate(() => {${write}});\n`,
  );
  project.write("orders.mjs", orders);
  project.write("server.mjs", demo("server.mjs"));
  const { findings } = await project.run({ ...JSON.parse(demo("plan.json")), faults: ["race"] });
  const small = await approved(project, "minimize", findings[0].id, "--repeats", "2");
  expect(small.minimized.width).toBe(2);
  const regression = await approved(project, "regress", small.run);
  expect(regression.verdict).toBe("reproduced");
  const frames = await project.items(regression.findings[0].trials[0], "frames");
  expect(frames.filter(({ message }) => message?.params?.name === "place_order")).toHaveLength(2);
  project.write("orders.mjs", demo("orders-fixed.mjs"));
  const fixed = await approved(project, "verify", regression.file);
  expect(fixed).toMatchObject({ verdict: "not-reproduced", source: { files: ["orders.mjs"] } });
});
