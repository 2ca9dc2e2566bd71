// The manual against the code. Its commands are run in slow/manual.test.js.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { PAGES } from "../scripts/reference/pages.mjs";
import { ROOT } from "./support/project.js";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const prose = (path) => read(path).replace(/^ *```.*?^ *```/gms, "");
const docs = readdirSync(join(ROOT, "docs")).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : []));
const pages = ["README.md", "CONTRIBUTING.md", "SECURITY.md", ...docs];

const linksIn = (page) =>
  [...prose(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    path: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  }));

const anchorsIn = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test.for(Object.keys(PAGES))("%s is what npm run reference writes", (path) => {
  expect(read(path)).toBe(PAGES[path]);
});

test("every link leads to a file of the package, and to a heading that it has", () => {
  const packed = ["README.md", ...JSON.parse(read("package.json")).files];
  const works = ({ path, anchor }) =>
    packed.includes(path.split("/")[0]) &&
    existsSync(join(ROOT, path)) &&
    (!anchor || anchorsIn(path).includes(anchor));
  expect(pages.flatMap(linksIn).filter((link) => !works(link))).toEqual([]);
});

test("the README links to every page", () => {
  expect(linksIn("README.md").map(({ path }) => path)).toEqual(expect.arrayContaining(pages.slice(1)));
});

test("the worked example of a fault is that fault's file", () => {
  expect(read("CONTRIBUTING.md")).toContain(read("src/engine/faults/lost-reply.ts"));
});
