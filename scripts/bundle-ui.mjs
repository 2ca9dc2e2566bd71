// Joins the UI's code for the browser, and its framework, into one file.
import { join } from "node:path";
import { build } from "rolldown";

const root = join(import.meta.dirname, "..");

await build({
  input: join(root, "src/ui/browser/main.tsx"),
  platform: "browser",
  // An import of Node's in a shared component would only fail in the browser.
  onwarn: ({ message }) => {
    throw new Error(message);
  },
  resolve: { extensionAlias: { ".js": [".ts", ".tsx", ".js"] } },
  output: { file: join(root, "dist/src/ui/browser/app.js"), format: "esm", minify: true },
});
