// Replaying a bundle: its regression, against this project or, where that lacks the code, against the bundle's copy.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { named } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { lendPackages } from "../../project/packages.js";
import type { Kind } from "../../run/planned.js";
import { planCase, readCase } from "../case.js";
import { unpackAnswers } from "./answers.js";
import { BUNDLE_FORMAT, type Bundle, bundledName, documentIn, REGRESSION, readBundle, replayDigest } from "./format.js";
import { unpackTemplate } from "./template.js";

export const bundleKind: Kind = {
  recognises: (document) => document.format === BUNDLE_FORMAT,
  async load(_document, workspace, file) {
    if (!file) throw new UserError("A bundle is read from its folder. Give the path of its manifest.json as file.");
    const bundle = readBundle(dirname(resolve(workspace.root, file)), dirname(file));
    if (bundle.manifest.shard)
      throw new UserError(
        `${dirname(file)} is a shard's evidence, with nothing to replay. Read it with shakedown import.`,
      );
    const one = readCase(documentIn(bundle, REGRESSION), workspace, `The regression of ${dirname(file)}`);
    const carried = { template: unpackTemplate(bundle, dirname(file)), ...unpackAnswers(one, bundle) };
    const here = await planCase(one, workspace, file, carried);
    const { source } = bundle.manifest;
    const own = source.filter(({ support }) => !support);
    const digest = replayDigest(here.digest, bundle.manifest);
    const copies = `the bundle's own copy of ${source.map(({ path }) => named(path)).join(", ")}`;
    if (own.length === 0 || own.some(({ path }) => existsSync(join(workspace.root, path)))) {
      const otherwise = own.length > 0 ? ` Without its files, it would run ${copies}.` : "";
      const review = (): string => `${here.review()}\nA bundle: it runs against this project as it is now.${otherwise}`;
      const lacking = own.filter(({ path }) => !existsSync(join(workspace.root, path))).map(({ path }) => named(path));
      const prepare: typeof here.prepare = async (options) => {
        const job = await here.prepare(options);
        return {
          ...job,
          async execute(writer) {
            const verdict = await job.execute(writer);
            const which = `It ran this project's code, not the bundle's copy${lacking.length > 0 ? `, though the project lacks ${lacking.join(", ")}` : ""}. An empty folder runs the copy.`;
            if (own.length > 0) writer.summary.details = [which, ...(writer.summary.details ?? [])];
            return verdict;
          },
        };
      };
      return { ...here, digest, review, prepare };
    }
    return {
      ...here,
      digest,
      review: () =>
        `${here.review()}\nA bundle: this project lacks the code, so a temporary folder with ${copies} takes its place. Read those files first.`,
      async prepare(options) {
        const { elsewhere } = await import("../probe.js");
        return {
          ...(await here.prepare(options)),
          async execute(writer) {
            const at = elsewhere(workspace, unpack(bundle, writer.scratch.newFolder(), workspace.root));
            const there = await planCase({ ...one, baseline: undefined }, at, file, carried);
            const verdict = await (await there.prepare(options)).execute(writer);
            writer.summary.details = ["It ran the bundle's own copy of the code, because this project has none of it."];
            return verdict;
          },
        };
      },
    };
  },
};

function unpack({ manifest, contents }: Bundle, folder: string, root: string): string {
  for (const { path, executable } of manifest.source) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), contents.get(bundledName(path)) ?? "", { mode: executable ? 0o755 : 0o644 });
  }
  let lender = root;
  while (!existsSync(join(lender, "node_modules")) && dirname(lender) !== lender) lender = dirname(lender);
  lendPackages(lender, lender, folder);
  return folder;
}
