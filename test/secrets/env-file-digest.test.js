import { describe, expect } from "vitest";
import { test } from "../support/project.js";

const PLAN = { target: { command: "node", args: ["server.mjs"], envFile: ".env" } };

async function digestWith(project, ...lines) {
  project.write(".env", lines.join("\n"));
  return (await project.cli("plan", project.write("plan.json", PLAN), "--json")).json.digest;
}

describe("an envFile in the digest", () => {
  test.for([
    "DB=postgres://app:PASS@HOST/db",
    "DB=postgres://app:PASS@db.invalid/HOST",
    "DB=postgres://app:PASS@HOST?user=me@corp",
    "DB_SECRET=postgres://app:PASS@HOST/db",
    "DB_SECRET=postgres://app:a/PASS@HOST/db",
    "DB_SECRET=jdbc:oracle:thin:scott/PASS@HOST",
    "DB=Server=HOST;Password=PASS;",
    "DB=password=PASS,host=HOST",
    "API=https://HOST.invalid/v1?api_key=PASS",
    `SETTINGS='{"apiKey":"PASS","site":"HOST"}'`,
  ])("%s counts without its secret, and with all else", async (line, { project }) => {
    const digestOf = (password, host) => digestWith(project, line.replace("PASS", password).replace("HOST", host));
    const approved = await digestOf("madeup99", "staging");
    expect(await digestOf("madeup99", "prod")).not.toBe(approved);
    for (const password of ["other%40one", "staging"]) expect(await digestOf(password, "staging")).toBe(approved);
  });

  test("counts an address whose password is too short to be a secret, whatever its name", async ({ project }) => {
    const digestOf = (host) => digestWith(project, `DB_SECRET=postgres://app:pw@${host}/db`);
    expect(await digestOf("prod")).not.toBe(await digestOf("staging"));
  });

  // The digests below are those that 0.1.0 gives.
  test("is as released where nothing but a secret was left out", async ({ project }) => {
    const lines = [
      "COLOUR=teal",
      "API_KEY=madeup-key-1",
      "USE_AUTH=false",
      "HEADER=Bearer madeup0123456789abc",
      "SHORT=postgres://app:pw@staging/db",
      "DSN=app:madeup99@tcp(staging)/db",
      "ALERTS=https://hooks.chat.invalid/T1/madeup0123456789",
      `CREDENTIALS='{"private_key":"madeup1","project":"a"}'`,
    ];
    expect(await digestWith(project, ...lines)).toBe(
      "2670d91e34b93ad3e4662be5ac1a210ea4b2bee63d9796aa68d3f90b6d318531",
    );
    expect((await project.cli("run", "plan.json", "--approve", "0".repeat(64))).stderr).not.toContain("0.1.0");
  });

  test("refuses a released digest that left out more, and gives the step to take", async ({ project }) => {
    const digest = await digestWith(project, "DB=postgres://app:madeup99@staging/db");
    const released = "34f7903cc7947d9b7d0d91cc612fd34ed09daa0ca342e864f3bf61f2527f08e2";
    const { code, stderr } = await project.cli("run", "plan.json", "--approve", released);
    expect(code).toBe(2);
    expect(stderr).toMatch(new RegExp(`left out all of DB in the envFile.*pin the new digest.*--approve ${digest}`));
    expect(stderr).not.toContain("madeup99");
  });
});
