// Plans for the fixtures that wrap an API.
import { createServer } from "node:http";
import { fixture } from "./plans.js";

export const API_FAULTS = ["error", "lost-reply", "rate-limit", "hang", "garbage"].map((name) => `upstream-${name}`);

export const callOf = (tool, given) => ({ call: { tool, arguments: given } });
export const ADD_NOTE = callOf("add_note", { text: "{{token}}" });
export const LIST_NOTES = callOf("list_notes");

export const wrapper = (HABITS = "", env = {}) => ({
  command: process.execPath,
  args: [fixture("wrapper/server.mjs")],
  env: { HABITS, API_TOKEN: "${NOTES_TOKEN}", ...env },
});

export const planWith = (target, faults, scenarios = ADD_NOTE, rest = {}) => ({
  target,
  upstream: {},
  scenarios: [scenarios].flat(),
  faults,
  ...rest,
});

/** A plan whose one call sends these requests, each `{ url, method, headers, body }`. */
export const planSending = (project, requests, upstream = {}) =>
  planWith(
    wrapper("", { API_TOKEN: "" }),
    [],
    callOf("send_file", { file: project.write("requests.json", requests) }),
    { upstream },
  );

export const multipart = (name, value) => ({
  headers: { "content-type": "multipart/form-data; boundary=B" },
  body: `--B\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\n--B--`,
});

/** The events of the first trial with this fault or control. */
export async function eventsIn(project, { run }, name = "once") {
  const trial = (await project.items(run, "trials")).find(({ fault, control }) => (fault ?? control) === name);
  const listed = await project.items(trial.id, "events");
  const whole = async ({ id }) => JSON.parse((await project.items(id, "body")).map(({ text }) => text).join(""));
  return Promise.all(listed.map((event) => (event.cut ? whole(event) : event)));
}

export const requestsIn = async (...args) => (await eventsIn(...args)).filter(({ kind }) => kind === "upstream");

/** The text of the last reply to a tool in the one-call control. */
export async function replyIn(project, result) {
  const events = await eventsIn(project, result);
  return events.findLast(({ message }) => message?.result?.content)?.message.result.content[0].text;
}

/** An API of the test's own on loopback, with all that it was sent. */
export async function realApi(project) {
  const [requests, notes] = [[], [{ id: 4100, text: "From the real API" }]];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ method: request.method, url: request.url, headers: request.headers, body });
    if (request.url.endsWith("/latin1"))
      return response.end(Buffer.from(JSON.stringify({ name: "José", token: request.headers["x-api-key"] }), "latin1"));
    if (request.url.includes("/raw")) return response.end("{}");
    const note = request.method === "POST" && { id: 4100 + notes.length, ...JSON.parse(body) };
    if (note) notes.push(note);
    response.writeHead(note ? 201 : 200, {
      "content-type": "application/json",
      "set-cookie": "session=c00k1e5c00k1e5abcdef",
    });
    response.end(JSON.stringify(note || notes));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  project.defer(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

/** A wrapper's planted bugs are found, and its twin passes, under these faults. */
export async function expectTwins(project, expect, { broken, sound }, faults) {
  const run = (target) =>
    project.run(planWith(target, faults, [ADD_NOTE, LIST_NOTES], { limits: { startMs: 60_000 } }));
  const errors = (await run(broken)).findings.filter(({ level }) => level === "error");
  expect(errors.map(({ check, scenario }) => `${check} ${scenario}`)).toEqual(
    expect.arrayContaining(["duplicate-effect add_note", "false-success list_notes"]),
  );
  const twin = await run(sound);
  expect(twin.findings.filter(({ check }) => check !== "slow-start")).toEqual([]);
  expect(twin.verdict, twin.reason).toBe("pass");
}
