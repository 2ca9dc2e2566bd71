// dependency-cruiser has no setting that lets swc read JSX.
const swc = require("@swc/core");
const { parseFileSync } = swc;
swc.parseFileSync = (file, options) => parseFileSync(file, { ...options, tsx: file.endsWith(".tsx") });

/** The layers, lowest first. A file imports only from its own layer and from those before it. Type imports count. */
const LAYERS = [
  "store/",
  "src/engine/base/",
  "src/engine/model/",
  "src/engine/secrets/",
  "src/engine/process/",
  "src/engine/protocol/",
  "src/engine/project/",
  "src/engine/plan/",
  "src/engine/upstream/",
  "src/engine/oracle/",
  "src/engine/checks/",
  "src/engine/observers/",
  "src/engine/trial/",
  "src/engine/faults/",
  "src/engine/explore/",
  "src/engine/contract/",
  "src/engine/capture/",
  "src/engine/proxy/",
  "src/engine/run/",
  "src/engine/query/",
  "src/engine/jobs/",
  "src/engine/report/",
  "src/tools/",
  "src/server/",
  "src/ui/",
  "src/cli/",
  "src/(index\\.ts|langgraph\\.ts|openai-agents\\.ts|replay(-process)?\\.cts)",
];

const within = (paths) => `^(${paths.join("|")})`;
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

module.exports = {
  forbidden: [
    ...LAYERS.slice(0, -1).map((layer, index) =>
      forbid("imports-a-higher-layer", { path: within([layer]) }, { path: within(LAYERS.slice(index + 1)) }),
    ),
    forbid("in-no-layer", {}, { path: "^src/", pathNot: within(LAYERS) }),
    forbid("cycle", {}, { circular: true }),
    // The resolver does not know that a .cjs file is built from a .cts file.
    forbid("unresolved", {}, { couldNotResolve: true, pathNot: "/replay(-process)?\\.cjs$" }),
    forbid("sdk-outside-server", { pathNot: "^src/server/" }, { path: "@modelcontextprotocol/" }),
    forbid("sqlite-outside-store", { pathNot: "^(store/|src/engine/observers/sqlite)" }, { path: "better-sqlite3" }),
    // replay.cts is CommonJS, and cannot load the engine.
    forbid(
      "spawns-outside-process",
      { pathNot: "^src/(engine/process/|replay(-process)?\\.cts)" },
      { path: "child_process|cross-spawn" },
    ),
  ],
  options: {
    // TypeScript 7 has no JavaScript API to parse with.
    parser: "swc",
    doNotFollow: { path: "node_modules" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "require", "node", "default"] },
  },
};
