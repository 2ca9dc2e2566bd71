// An agent waits for `hook` at each tool call, and loading its forty modules one by one takes longer than Node's own start.
// So they are joined into one CommonJS file. What it loads only at the ends of a turn stays outside.
import { join } from "node:path";
import { build } from "rolldown";

const cli = join(import.meta.dirname, "../dist/src/cli");
const LOADED_LATER = /^\.\/(snapshot|take-in)\.js$/;

await build({
  input: join(cli, "hook.js"),
  platform: "node",
  plugins: [
    {
      name: "loaded-later",
      resolveId: (id) =>
        LOADED_LATER.test(id) ? { id: `../engine/capture/${id.slice(2)}`, external: "absolute" } : null,
    },
  ],
  treeshake: { moduleSideEffects: false, manualPureFunctions: ["customAlphabet"] },
  makeAbsoluteExternalsRelative: false,
  output: { file: join(cli, "hook-bundle.cjs"), format: "cjs", dynamicImportInCjs: true },
});
