// Writes dist/plan.schema.json, for editors, from the schema that checks plans.
import { writeFileSync } from "node:fs";
import { z } from "zod/v3";
import { jsonSchemaOf } from "../dist/src/tools/json-schema.js";
import { plan } from "../dist/src/tools/plan.js";

const schema = jsonSchemaOf(plan.input.omit({ file: true }).extend({ $schema: z.string().optional() }));
const page = { $schema: "http://json-schema.org/draft-07/schema#", title: "A Shakedown plan", ...schema };
writeFileSync(new URL("../dist/plan.schema.json", import.meta.url), `${JSON.stringify(page, null, 2)}\n`);
