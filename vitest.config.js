import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    // Limits for a stuck test on a busy machine, not expectations of speed.
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: 2,
    maxConcurrency: 3,
    // Tests load the built package through Node itself, as users do.
    server: { deps: { external: [/\/dist\//] } },
  },
});
