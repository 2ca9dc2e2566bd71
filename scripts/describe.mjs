// The build's last step: writes what is derived from the zod schemas, so that nothing has to load them to read it.
import { writeFileSync } from "node:fs";
import { z } from "zod/v3";
import { jsonSchemaOf, portableSchemaOf } from "../dist/src/tools/json-schema.js";
import { loadTools } from "../dist/src/tools/list.js";
import { plan } from "../dist/src/tools/plan.js";

const write = (name, value) =>
  writeFileSync(new URL(`../dist/${name}`, import.meta.url), `${JSON.stringify(value, null, 2)}\n`);

write(
  "tools.json",
  (await loadTools()).map(({ name, title, description, annotations, input, output }) => ({
    ...{ name, title, description, annotations },
    inputSchema: portableSchemaOf(input),
    outputSchema: portableSchemaOf(output),
  })),
);

write("plan.schema.json", {
  $schema: "http://json-schema.org/draft-07/schema#",
  title: "A Shakedown plan",
  ...jsonSchemaOf(plan.input.omit({ file: true }).extend({ $schema: z.string().optional() })),
});
