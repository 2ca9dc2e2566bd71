// Node takes longer to find and link the engine's hundreds of modules than to run them, so the command loads them joined
// into fewer files. Dependencies stay where npm put them, and the library uses the modules as they were compiled.
import { isAbsolute, join, relative, sep } from "node:path";
import { build } from "rolldown";
import { Visitor } from "rolldown/utils";

const root = join(import.meta.dirname, "..");
const cli = join(root, "dist/src/cli");
const joined = join(cli, "joined");

/** A module finds its helper scripts, its assets and the package's root from where it was compiled to. */
const keepsItsPlace = {
  name: "keeps-its-place",
  transform(code, file) {
    const uses = [];
    new Visitor({ MetaProperty: (node) => node.meta.name === "import" && uses.push(node) }).visit(this.parse(code));
    const place = JSON.stringify(relative(joined, file).replaceAll(sep, "/"));
    return uses.reduceRight((text, { start }) => {
      const [before, after] = [text.slice(0, start), text.slice(start)];
      if (!after.startsWith("import.meta.url")) this.error("Of import.meta, only url is kept in the joined command.");
      return before + after.replace("import.meta.url", `new URL(${place}, import.meta.url).href`);
    }, code);
  },
};

/** Tests put another system's abilities into this module, so there must be only one of it. */
const PLATFORM = "../../engine/process/platform.js";
const sharesThePlatform = {
  name: "shares-the-platform",
  resolveId: (id, importer) =>
    importer && join(importer, "..", id) === join(joined, PLATFORM) ? { id: PLATFORM, external: "absolute" } : null,
};

await build({
  input: join(cli, "run-cli.js"),
  cwd: root,
  platform: "node",
  external: (id) => !id.startsWith(".") && !isAbsolute(id),
  plugins: [keepsItsPlace, sharesThePlatform],
  makeAbsoluteExternalsRelative: false,
  output: { dir: joined, format: "esm", minifyInternalExports: false, comments: false },
});
