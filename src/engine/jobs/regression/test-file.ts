import type { Environment } from "../../model/plan.js";

export const RUNNERS = ["vitest", "node:test", "pytest"] as const;
export type Runner = (typeof RUNNERS)[number];

/** The test that is written beside a regression. */
export interface TestFile {
  root: string;
  /** Where the test will be, and the regression beside it. */
  folder: string;
  /** The name of the regression's file, without `.json`. */
  name: string;
  title: string;
  digest: string;
  runner: Runner;
  /** The target is a command, which may be the very test run that this test is part of. */
  mayNest?: boolean;
}

/** How the tests of one language are written. */
export interface TestLanguage {
  fileName(name: string): string;
  text(test: TestFile): string;
  /** What the project lacks for running the test. */
  advice(test: TestFile, environment: Environment): string[];
}
