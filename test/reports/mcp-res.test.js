import { createHash, generateKeyPairSync, verify } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, test as plainTest } from "vitest";
import { sealedBundle, statementOf, supportingIn } from "../../dist/src/engine/report/mcp-res/digests.js";
import { validateEvidence } from "../../dist/src/engine/report/mcp-res/validate.js";
import { hashTargetCode } from "../../dist/src/engine/run/target-code.js";
import { Store } from "../../dist/store/store.js";
import { ADD, notes, planOf } from "../support/plans.js";
import { Project, test } from "../support/project.js";

const EXPORT = ["--report", "mcp-res=out.json"];
const exported = (project) => JSON.parse(project.read("out.json"));
const hashOf = (bytes) => createHash("sha256").update(bytes).digest("hex");
const outcomes = ({ evidence }) =>
  evidence.operations.map(({ kind, faultId, outcome }) => [kind, faultId, outcome].filter(Boolean).join(" "));

function keysIn(project, name, type = "ed25519", options = {}) {
  const { privateKey, publicKey } = generateKeyPairSync(type, options);
  const pem = privateKey.export({ format: "pem", type: "pkcs8" });
  project.write(`${name}.pem`, pem);
  project.write(`${name}.pub`, publicKey.export({ format: "pem", type: "spki" }));
  return { privateKey, publicKey, pem, secret: pem.split("\n")[1] };
}

function changeStore(project, change) {
  const store = new Store(project.path(".shakedown/evidence.db"));
  change(store);
  store.close();
}

describe.concurrent("an MCP-RES report", () => {
  test("of a pass has each trial, negative controls that ran, and the hashes of its sources", async ({
    project,
    expect,
  }) => {
    const { code, run } = await project.run(planOf(notes(), ["lost-reply"]), ...EXPORT, "--report", "json=report.json");
    const bundle = exported(project);
    expect([code, bundle.statement.result, bundle.statement.evidenceClass]).toEqual([0, "PASS", "GENUINE_RUNTIME"]);
    expect(outcomes(bundle)).toEqual([
      ...Array(3).fill("CLEAN_CONTROL PASS"),
      "FAULT_CASE lost-reply PASS",
      "NEGATIVE_CONTROL message-without-version EXPECTED_FAILURE",
      "NEGATIVE_CONTROL write-removed EXPECTED_FAILURE",
    ]);
    const listed = Object.fromEntries(bundle.integrity.artifacts.map(({ path, sha256 }) => [path, sha256]));
    expect(listed["subject/test/fixtures/notes.mjs"]).toBe(hashOf(readFileSync(notes().args[0])));
    const lines = Object.entries(listed).flatMap(([path, hash]) =>
      path.startsWith("subject/") ? `${hash}  ${path.slice(8)}\n` : [],
    );
    expect(bundle.evidence.subject.artifactSha256).toBe(hashOf(lines.join("")));
    expect(listed["source/shakedown-report.json"]).toBe(hashOf(project.read("report.json")));
    expect(project.read("out.json")).not.toMatch(new RegExp(`${project.root}|${project.tmp}|zq\\w{10}`));
    expect(await project.cli("validate", "out.json")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(
        new RegExp(
          `^VALID[^]*It says PASS .* ${run}.*\nIt lists 3 controls, and 1 trial of a fault: lost-reply[^]*hash is \\w{64}, of [^]*does not prove:\n- Who wrote it`,
        ),
      ),
    });
  });

  test("of a failure says FAIL, also once it is accepted, and so does its regression's", async ({
    project,
    expect,
  }) => {
    const plan = planOf(notes({ STORE: "duplicating" }), ["lost-reply"]);
    const { code, findings } = await project.run(plan, ...EXPORT);
    expect([code, exported(project).statement.result]).toEqual([1, "FAIL"]);
    expect(outcomes(exported(project))).toContain("FAULT_CASE lost-reply FAIL");
    expect((await project.cli("validate", "out.json", "--json")).json).toMatchObject({ valid: true, result: "FAIL" });
    const { file } = (await project.cli("regress", findings[0].id, "--json")).json;
    await project.cli("verify", file, ...EXPORT);
    expect(exported(project).evidence.observations).toContainEqual(
      expect.objectContaining({ reasonCode: "REPRODUCED", outcome: "FAIL" }),
    );
    await project.cli("accept", findings[0].id, "--reason", "Known.");
    expect([(await project.run(plan, ...EXPORT)).verdict, exported(project).statement.result]).toEqual([
      "pass",
      "FAIL",
    ]);
  });

  test("of a run in which no fault landed says INCOMPLETE", async ({ project, expect }) => {
    const { verdict } = await project.run(planOf(notes({ STORE: "refusing" }), ["race"]), ...EXPORT);
    expect([verdict, exported(project).statement.result]).toEqual(["inconclusive", "INCOMPLETE"]);
    expect(outcomes(exported(project))).not.toContain("FAULT_CASE race PASS");
  });

  test.for([
    ["an older revision", { ...notes(), protocol: "2025-06-18" }, ADD, "the target speaks 2025-06-18"],
    ["a target that does not start", { ...notes(), args: ["none.mjs"] }, ADD, "did not get through its handshake"],
    [
      "code that is in no file",
      { ...notes(), args: ["-e", `import(${JSON.stringify(notes().args[0])})`] },
      ADD,
      "by a hash",
    ],
    ["a clean-up that failed", { ...notes(), cleanup: ["false", "{{dir}}"] }, ADD, "target.cleanup failed"],
    [
      "a name that is an address",
      notes(),
      { ...ADD, name: "for pat@example.com" },
      "an e-mail address in evidence.operations",
    ],
  ])("is refused for %s, and no earlier one stays", async ([, target, scenario, reason], { project, expect }) => {
    project.write("out.json", "an earlier export");
    const file = project.write("plan.json", planOf(target, [], scenario));
    const { code, stderr } = await project.cli("run", file, "--yes", ...EXPORT, "--report", "junit=junit.xml");
    expect([code, stderr]).toEqual([2, expect.stringContaining(reason)]);
    expect([existsSync(project.path("out.json")), existsSync(project.path("junit.xml"))]).toEqual([false, true]);
  });

  test("says where a negative control failed, or files went unhashed", async ({ project, expect }) => {
    const { run } = await project.run(planOf(notes({ STORE: "duplicating" }), ["lost-reply"]));
    changeStore(project, ({ runs }) => {
      const provenance = runs.attachment(run, "provenance");
      provenance.negativeControls[1].objected = [];
      provenance.code.isCut = true;
      runs.attach(run, "provenance", provenance);
    });
    await project.cli("report", run, ...EXPORT);
    expect(exported(project).evidence.observations.map(({ reasonCode }) => reasonCode)).toEqual(
      expect.arrayContaining(["A_NEGATIVE_CONTROL_THAT_FAILED_IS_NOT_LISTED", "SOME_FILES_OF_THE_SUBJECT_NOT_HASHED"]),
    );
    expect((await project.cli("validate", "out.json")).code).toBe(0);
  });

  test("is refused where the store no longer bears it out", async ({ project, expect }) => {
    const { run } = await project.run(planOf(notes(), []));
    const refusal = async (...ids) => (await project.cli("report", ...ids, ...EXPORT)).stderr;
    const change = (edit) =>
      changeStore(project, ({ runs }) => {
        const provenance = runs.attachment(run, "provenance");
        edit(provenance);
        runs.attach(run, "provenance", provenance);
      });
    expect(await refusal(run, run)).toContain("these are several");
    change(({ negativeControls }) => Object.assign(negativeControls[1], { objected: ["damaged-state"] }));
    expect(await refusal(run)).toContain("lost-write did not object");
    change(({ ending }) => Object.assign(ending, { processes: 1 }));
    expect(await refusal(run)).toContain("1 of its processes still ran");
    changeStore(project, ({ trials }) => {
      const [trial] = trials.each(run);
      trials.finish(trial.id, { ...trial, verdict: "fail" });
    });
    expect(await refusal(run)).toContain("does not match its hashes");
    changeStore(project, ({ runs }) => runs.detach(run, "provenance"));
    expect(await refusal(run)).toContain("no negative control or clean-up check");
    expect(existsSync(project.path("out.json"))).toBe(false);
  });

  test("is signed so that only its key fits, and the key is kept nowhere", async ({ project, expect }) => {
    const { publicKey, secret } = keysIn(project, "ours");
    keysIn(project, "other");
    const { run } = await project.run(planOf(notes(), []), ...EXPORT, "--sign", "ours.pem");
    const [{ payload, payloadType, signatures }] = exported(project).authenticity.envelopes;
    const body = Buffer.from(payload, "base64");
    const signed = Buffer.concat([Buffer.from(`DSSEv1 ${payloadType.length} ${payloadType} ${body.length} `), body]);
    expect(verify(null, signed, publicKey, Buffer.from(signatures[0].sig, "base64"))).toBe(true);
    expect(signatures[0].keyid).toBe(hashOf(publicKey.export({ format: "der", type: "spki" })));
    for (const file of ["out.json", ...readdirSync(project.path(".shakedown")).map((name) => `.shakedown/${name}`)])
      expect(project.read(file)).not.toContain(secret);

    const validated = async (...flags) => {
      const { code, json } = await project.cli("validate", "out.json", "--json", ...flags);
      return [code, json.diagnostics.at(-1)?.code ?? json.signers.map(({ trusted }) => trusted)];
    };
    expect(await validated("--key", "ours.pub")).toEqual([0, [true]]);
    expect(await validated()).toEqual([0, [false]]);
    expect(await validated("--key", "other.pub")).toEqual([1, "MCP_RES_ATTESTATION_UNTRUSTED_SIGNER"]);

    const wrapper = exported(project);
    const { evidence, statement, integrity } = wrapper.bundle;
    const forged = sealedBundle(
      evidence,
      statementOf(evidence, { ...statement, result: "FAIL" }),
      supportingIn(integrity.artifacts),
    );
    project.write("out.json", { ...wrapper, bundle: forged });
    expect(await validated()).toEqual([1, "MCP_RES_ATTESTATION_BINDING_MISMATCH"]);
    signatures[0].sig = Buffer.alloc(64).toString("base64");
    project.write("out.json", {
      ...wrapper,
      authenticity: { ...wrapper.authenticity, envelopes: [{ ...wrapper.authenticity.envelopes[0], signatures }] },
    });
    expect(await validated()).toEqual([1, "MCP_RES_ATTESTATION_SIGNATURE_INVALID"]);
    project.write("out.json", {
      ...wrapper,
      authenticity: { ...wrapper.authenticity, claimedClassification: "WITNESSED" },
    });
    expect(await validated("--key", "ours.pub")).toEqual([1, "MCP_RES_AUTHENTICITY_CLASSIFICATION_OVERCLAIM"]);
    await project.cli("report", run, ...EXPORT);
    expect(await validated("--key", "ours.pub")).toEqual([1, "MCP_RES_ATTESTATION_SIGNATURE_MISSING"]);
  });

  test("a key that cannot be used is refused before the run, and is never repeated", async ({ project, expect }) => {
    const { pem, secret, privateKey } = keysIn(project, "key");
    keysIn(project, "curve", "ec", { namedCurve: "P-256" });
    project.write(
      "locked.pem",
      privateKey.export({ format: "pem", type: "pkcs8", cipher: "aes-256-cbc", passphrase: "x" }),
    );
    project.write("cut.pem", pem.slice(0, 70));
    const run = ["run", project.write("plan.json", planOf(notes(), [])), "--yes"];
    for (const [args, reason] of [
      [[...run, ...EXPORT, "--sign", pem], "is not there"],
      [[...run, ...EXPORT, "--sign", "curve.pem"], "of the type ec"],
      [[...run, ...EXPORT, "--sign", "locked.pem"], "passphrase"],
      [[...run, ...EXPORT, "--sign", "cut.pem"], "no such key"],
      [[...run, ...EXPORT, "--sign", "key.pub"], "no such key"],
      [[...run, "--sign", "key.pem"], "Add --report mcp-res"],
      [[...run, "--report", "mcp-res=key.pem", "--sign", "key.pem"], "would overwrite the key"],
      [["validate", "key.pem"], "is not JSON"],
      [["validate", pem], "unknown option"],
      [["report", "r_any", ...EXPORT, pem], "unknown option"],
      [["validate", "plan.json", "--key", pem], "is not there"],
    ]) {
      const { code, stdout, stderr } = await project.cli(...args);
      expect([code, stderr]).toEqual([2, expect.stringContaining(reason)]);
      expect(stdout + stderr).not.toContain(secret.slice(22, 40));
    }
    expect(existsSync(project.path(".shakedown"))).toBe(false);
  });

  test("names its subject by the server's own files", async ({ project, expect }) => {
    for (const file of ["app/lib.js", "tool.py", "pkg/__main__.py", "node_modules/some/cli.js"])
      project.write(file, "1");
    project.write("app/index.js", 'import "./lib.js"; new URL("./data.json", import.meta.url);');
    project.write("app/data.json", "[]");
    project.write("node_modules/some/package.json", { bin: { other: "cli.js" } });
    const namesOf = async (command, ...args) => {
      const code = (await hashTargetCode({ command, args, cwd: project.root, env: {} }))();
      return code.files?.map(({ name }) => name).join();
    };
    expect(await namesOf("node", "app")).toBe("index.js,lib.js");
    expect(await namesOf("sh", "-c", "exec node app/index.js")).toBe("index.js,lib.js");
    expect(await namesOf("uv", "run", "tool.py")).toBe("tool.py");
    expect(await namesOf("python3", "-m", "pkg")).toBe("__main__.py");
    project.write("two.py", "import sys, tool as t\nfrom pkg import (\n  __main__,\n)\n");
    expect(await namesOf("python3", "two.py")).toBe("pkg/__main__.py,tool.py,two.py");
    project.write("aliased/package.json", { imports: { "#lib": "./lib.js" } });
    project.write("aliased/lib.js", "1");
    project.write("aliased/alias.js", 'import "#lib";');
    expect(await namesOf("node", "aliased/alias.js")).toBe("alias.js,lib.js");
    expect(await namesOf("npx", "-y", "some")).toBe("cli.js");
    expect(await namesOf("npx", "-y", "fetched", "tool.py")).toBeUndefined();
    expect(await namesOf("docker", "run", "image", "tool.py")).toBeUndefined();
    expect(await namesOf("node", "--import", "./app/lib.js", "app")).toBe("index.js,lib.js");
    expect(await namesOf("timeout", "5", "node", "app")).toBe("index.js,lib.js");
    project.write("start.sh", '#!/bin/sh\nset -e\nexec node "$(dirname "$0")/app" "$@"\n');
    expect(await namesOf("./start.sh")).toBe("app/index.js,app/lib.js,start.sh");
    project.write("hidden.sh", '#!/bin/sh\nexec "$SERVER"\n');
    project.write("itself.sh", "./itself.sh\n");
    for (const file of ["make", "bridge"]) project.write(file, "1");
    for (const line of [
      "sh hidden.sh",
      "./itself.sh",
      "./make serve",
      "./bridge https://example.com/mcp",
      "/usr/bin/nice npx -y fetched",
      "/usr/bin/timeout 5 docker run image",
    ])
      expect([line, await namesOf(...line.split(" "))]).toEqual([line, undefined]);
    expect(await namesOf("./bridge", "--api", "https://example.com")).toBe("bridge");
    const later = await hashTargetCode({ command: "node", args: ["app"], cwd: project.root, env: {} });
    project.write("app/lib.js", "22");
    expect(later()).toEqual({ unknown: "Its code was changed during the run." });
  });
});

describe("validate", () => {
  let project;
  let bundle;
  beforeAll(async () => {
    project = new Project();
    await project.run(planOf(notes(), []), ...EXPORT);
    bundle = exported(project);
  });
  afterAll(() => project.remove());

  const negativeOf = ({ operations }) => operations.at(-1).negativeObservation;
  const set = Object.assign;

  plainTest.for([
    ["SELF_ASSERTED_CLAIM", (evidence) => set(evidence, { cleanupCompleted: true })],
    ["SCHEMA_INVALID", ({ run }) => set(run, { monotonicDurationMs: 0.5 })],
    ["SCHEMA_INVALID", ({ subject }) => set(subject, { name: "\ud800" })],
    [
      "VACUOUS_NEGATIVE_CONTROL",
      ({ operations }) => operations.splice(-2, 2, { ...operations[0], operationId: "more" }),
    ],
    ["VACUOUS_NEGATIVE_CONTROL", (evidence) => set(negativeOf(evidence), { observedVerdict: "PASS" })],
    ["NEGATIVE_PREREQUISITE_MISSING", (evidence) => set(negativeOf(evidence), { prerequisitesReached: [] })],
    ["PROPERTY_NOT_REACHED", (evidence) => set(negativeOf(evidence), { propertyReached: "UNKNOWN" })],
    ["WRONG_STOP_REASON", (evidence) => set(negativeOf(evidence), { observedStopReason: "CRASH" })],
    ["NEGATIVE_MUTANT_SURVIVED", (evidence) => set(negativeOf(evidence), { mutantKilled: false })],
    ["SCENARIO_FINGERPRINT_MISMATCH", (evidence) => set(evidence, { protocolRevision: "NOT_APPLICABLE" })],
    ["WALL_CLOCK_REVERSAL", ({ run }) => set(run, { finishedAt: run.startedAt })],
    ["CROSS_RUN_SUBSTITUTION", ({ operations }) => set(operations[0], { runId: "another-run" })],
    ["CAUSAL_MISMATCH", ({ operations }) => set(operations[0], { faultId: "undeclared" })],
    [
      "OPERATION_PARENT_CYCLE",
      ({ operations }) => set(operations[0], { parentOperationId: operations.at(-1).operationId }),
    ],
    ["MISSING_OBSERVATION_ARTIFACT", (evidence) => set(negativeOf(evidence), { oracleEvidenceRef: "none" })],
    ["OBSERVATION_HASH_MISMATCH", ({ observations }) => set(observations[0], { reasonCode: "OTHER" })],
    [
      "OBSERVATION_CAUSAL_MISMATCH",
      (evidence) => set(negativeOf(evidence), { oracleEvidenceRef: "observations/obs-state.json" }),
    ],
    ["REQUIRED_SURFACE_UNOBSERVED", ({ coverage }) => set(coverage.surfaces[0], { status: "UNKNOWN" })],
    ["TRIAL_SUMMARY_INCONSISTENT", ({ trialSummary }) => set(trialSummary.counts, { failure: 1 })],
    ["FALSE_STABILITY_CLAIM", ({ trialSummary }) => set(trialSummary, { classification: "REPEATED_STABLE" })],
    ["EVIDENCE_CLASS_PROMOTION", (evidence) => set(evidence, { sourceEvidenceRefs: [] })],
    ["COMPLETION_UNOBSERVED", ({ observations }) => observations.pop()],
  ])("finds %s in a bundle that was hashed afresh", ([code, change], { expect }) => {
    const { evidence, statement, integrity } = structuredClone(bundle);
    change(evidence);
    const forged = sealedBundle(evidence, statementOf(evidence, statement), supportingIn(integrity.artifacts));
    expect(validateEvidence(forged).defects).toMatchObject([{ code: `MCP_RES_${code}` }]);
  });

  plainTest("takes a file however it was saved, and no edit of it", async ({ expect }) => {
    const text = JSON.stringify(bundle, null, "\t");
    const codeFor = async (content) => (await project.cli("validate", project.write("saved.json", content))).code;
    expect((await project.cli("validate", "out.json")).stdout).toContain("That the server stands any fault");
    expect(await codeFor(`\ufeff${text.replaceAll("\n", "\r\n")}`)).toBe(0);
    expect(await codeFor(text.replace('"result": "PASS"', '"result": "FAIL"'))).toBe(1);
    expect(await codeFor(text.replace('"result": "PASS"', '"result": "FAIL", "result": "PASS"'))).toBe(2);
    expect([
      await codeFor("[]"),
      await codeFor(text.slice(0, 99)),
      await codeFor("[".repeat(1e5) + "]".repeat(1e5)),
    ]).toEqual([1, 2, 2]);
  });
});
