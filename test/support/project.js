import { test as base } from "vitest";
import { Project } from "./scratch-project.js";

export * from "./scratch-project.js";

/** Vitest's `test`, with a fresh `project`. */
export const test = base.extend({
  project: async ({ task: _ }, use) => {
    const project = new Project();
    await use(project);
    await project.remove();
  },
});
