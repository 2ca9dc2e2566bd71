// A Python project with a finding, for the tests of `regress`.
import { fixture, notes, planOf } from "./plans.js";

/** Finds a bug in the project's server. `repair` takes it out. */
export async function withFinding(project, files = { "pyproject.toml": '[project]\nname = "notes"\n' }) {
  const become = (env) =>
    project.write(
      "server.mjs",
      `Object.assign(process.env, ${JSON.stringify(env)}); await import(${JSON.stringify(fixture("notes.mjs"))});`,
    );
  for (const [name, content] of Object.entries(files)) project.write(name, content);
  become({ STORE: "duplicating" });
  const { findings } = await project.run(planOf({ ...notes(), args: ["server.mjs"] }, ["lost-reply"]));
  return { finding: findings.find(({ level }) => level === "error").id, repair: () => become({}) };
}
