import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: { name: "quick", include: ["test/**/*.test.js"], exclude: ["test/slow/**", "test/frameworks/**"] },
      },
      { extends: true, test: { name: "slow", include: ["test/slow/**/*.test.js"] } },
    ],
    globalSetup: ["test/support/scratch-home.js"],
    // A worker loads the engine and the SDK once, and not for every file.
    isolate: false,
    // Limits for a stuck test on a busy machine, not expectations of speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    maxConcurrency: 3,
    // Tests load the built package through Node itself, as users do.
    server: { deps: { external: [/\/dist\//] } },
  },
});
