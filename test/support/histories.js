// Writes out the histories that the controls and the faults would leave of a simulated store, with no process.
//
// A target is `{ open, arguments?, annotations?, byFiles? }`. `open(trial)` makes one trial's store, which has:
//   apply(call, effect)  carries a call out; `effect` is an entry of a schedule's `applied`
//   files()              what is in {{dir}}, as texts by name
//   show()               the texts of the observer's reply, unless the state is read as files
//   request(call), start(), killed(call)   optional: told of each request, each start, and a kill during a call
import { sha256 } from "../../dist/src/engine/base/json.js";
import { faultNamed } from "../../dist/src/engine/faults/list.js";
import { WIDTH } from "../../dist/src/engine/model/plan.js";
import { assess, assessAll, mayBeLate } from "../../dist/src/engine/oracle/assess.js";
import { learn } from "../../dist/src/engine/oracle/baseline.js";
import { decodeJson } from "../../dist/src/engine/oracle/decoders/json.js";
import { isWholeLines } from "../../dist/src/engine/oracle/inference/sources.js";
import { judge } from "../../dist/src/engine/run/judge.js";
import { laterControlsFor } from "../../dist/src/engine/run/schedule.js";

const PROTOCOL = "2025-06-18";
const PREMISES = { isolated: true };
const SERVER = { name: "simulated", version: "1" };
const resultOf = (texts) => ({ content: texts.map((text) => ({ type: "text", text })) });
const ANSWERS = { ok: resultOf(["Saved."]), error: { ...resultOf(["The store is busy."]), isError: true } };

/** One trial's history, a step at a time. Its methods are named after those of a real trial. */
class WrittenTrial {
  #session = 0;
  #open = new Set();
  #requests = 0;
  #firstFiles;

  constructor({ target, scenario, baseline }, label, number) {
    const tools = [
      { name: "write", inputSchema: { type: "object" }, annotations: target.annotations },
      { name: "read", inputSchema: { type: "object" }, annotations: { readOnlyHint: true } },
    ];
    const opening = { protocolVersion: PROTOCOL, capabilities: { tools: {} }, serverInfo: SERVER };
    const serverInfo = { protocol: PROTOCOL, server: SERVER, capabilities: opening.capabilities, opening, tools };
    this.history = {
      label,
      scenario,
      dir: `/scratch/${number}/dir`,
      began: Date.now(),
      events: [],
      calls: [],
      serverInfo,
    };
    Object.assign(this, { target, baseline, number, store: target.open(number) });
    this.start();
    this.#firstFiles = this.store.files();
    this.observe("before");
  }

  record(event) {
    const seq = this.history.events.length + 1;
    this.history.events.push({ ...event, seq, at: seq });
    return seq;
  }

  #request(method, params, session = this.#session) {
    const id = ++this.#requests;
    return {
      session,
      id,
      seq: this.record({ kind: "sent", session, message: { jsonrpc: "2.0", id, method, params } }),
    };
  }

  #respond({ session, id }, result, dropped) {
    return this.record({ kind: "received", session, message: { jsonrpc: "2.0", id, result }, dropped });
  }

  #notify(method, params) {
    this.record({ kind: "sent", session: this.#session, message: { jsonrpc: "2.0", method, params } });
  }

  start() {
    const session = ++this.#session;
    const { opening, tools } = this.history.serverInfo;
    this.#open.add(session);
    this.record({ kind: "start", session, command: "simulated" });
    this.store.start?.();
    this.#respond(this.#request("initialize", { protocolVersion: PROTOCOL, capabilities: {} }), opening);
    this.#notify("notifications/initialized");
    this.record({ kind: "ready", session, ms: 1, protocol: PROTOCOL });
    this.#respond(this.#request("tools/list", {}), { tools });
  }

  #end(action, detail, exit) {
    for (const session of this.#open) {
      this.record({ kind: "action", session, action, detail });
      this.record({ kind: "exit", session, ...exit });
    }
    this.#open.clear();
  }

  leave() {
    this.#end("leave", "closed stdin", { code: 0, signal: null });
  }

  kill(variant) {
    this.#end("kill", variant, { code: null, signal: "SIGKILL" });
  }

  restart() {
    this.leave();
    this.start();
  }

  ping() {
    this.#respond(this.#request("ping", {}), {});
  }

  nextCall() {
    const n = this.history.calls.length + 1;
    const token = `zqabcde${String(this.number).padStart(4, "0")}c${n.toString(36).padStart(3, "0")}`;
    const slots = { "{{token}}": token, "{{n}}": n };
    const given = Object.entries(this.history.scenario.call.arguments).map(([key, one]) => [key, slots[one] ?? one]);
    const call = { role: "call", n, token, text: token, tool: "write", arguments: Object.fromEntries(given) };
    this.history.calls.push(Object.assign(call, { expected: {}, attempts: [] }));
    return call;
  }

  send(call, session) {
    call.attempts.push(this.#request("tools/call", { name: call.tool, arguments: call.arguments }, session));
    this.store.request?.(call);
  }

  /** Each effect is a call's number, or an object with that as `n`, whose other fields are for the store. */
  apply(effects) {
    for (const effect of effects.map((one) => (typeof one === "number" ? { n: one } : one)))
      this.store.apply(this.history.calls[effect.n - 1], effect);
  }

  /** Answers the call's latest attempt: `ok`, `error`, or `none` to leave it in flight. */
  answer(call, answer = "ok", dropped = undefined) {
    const [attempt, result] = [call.attempts.at(-1), ANSWERS[answer]];
    if (result) attempt.reply = { seq: this.#respond(attempt, result, dropped), result };
  }

  call(call = this.nextCall(), effects = [call.n]) {
    this.send(call);
    this.apply(effects);
    this.answer(call);
  }

  cancel(call) {
    this.record({ kind: "action", session: this.#session, action: "cancel" });
    this.#notify("notifications/cancelled", { requestId: call.attempts.at(-1).id });
  }

  observe(label, judged) {
    const after = this.history.events.length;
    const { byFiles } = this.target;
    const texts = byFiles ? Object.entries(this.store.files()) : this.store.show().map((text) => ["read", text]);
    if (byFiles) texts.sort(([a], [b]) => (a < b ? -1 : 1));
    else this.#respond(this.#request("tools/call", { name: "read" }), resultOf(texts.map(([, text]) => text)));
    const parts = texts.map(([name, text]) => ({ name, role: "data", text }));
    this.record({ kind: "state", label, by: byFiles ? "files" : "query", parts, after, judged });
  }

  /** Reads the state for the checks. Returns `sound`, `repeated` or `wrong`, on which a real trial goes on or ends. */
  settle(label) {
    this.observe(label, true);
    const seen = assess(this.history, this.history.events.at(-1), this.baseline);
    if (mayBeLate(seen)) return "wrong";
    return seen.mismatches.every(({ twoReadings }) => twoReadings) ? "sound" : "repeated";
  }

  readAfterRestart() {
    if (!this.baseline.durability?.durable) return "sound";
    this.restart();
    return this.settle("restarted");
  }

  noteFiles(label) {
    const changed = Object.entries(this.store.files()).flatMap(([name, text]) => {
      const was = this.#firstFiles[name];
      if (was === text) return [];
      const isDocument = !isWholeLines(text) && decodeJson(text) !== undefined;
      return {
        name,
        hash: sha256(text),
        size: text.length,
        existed: was !== undefined,
        form: name.endsWith("/") ? "folder" : isDocument ? "document" : "lines",
        appended: isWholeLines(text) && text.startsWith(was ?? ""),
        calls: this.history.calls.flatMap(({ token, n }) => (`${name} ${text}`.includes(token) ? n : [])),
      };
    });
    this.record({ kind: "files", label, changed });
  }
}

const inSeries = (reversed) => (trial) => {
  const calls = Array.from({ length: WIDTH }, () => trial.nextCall());
  for (const [index, call] of (reversed ? calls.toReversed() : calls).entries()) {
    trial.call(call);
    trial.observe(`step-${index + 1}`, index === WIDTH - 1);
  }
  trial.noteFiles("after");
};

const CONTROLS = {
  once(trial) {
    trial.observe("before-again");
    trial.call();
    trial.observe("after");
    trial.noteFiles("after");
    trial.leave();
    trial.noteFiles("exit");
    trial.restart();
    trial.observe("restarted", true);
    trial.noteFiles("restarted");
  },
  twice(trial) {
    const call = trial.nextCall();
    for (const label of ["step-1", "step-2"]) {
      trial.call(call);
      trial.observe(label);
    }
  },
  series: inSeries(false),
  reversed: inSeries(true),
  varied(trial) {
    const call = trial.nextCall();
    const [key] = Object.entries(call.arguments).find(([, value]) => typeof value === "number");
    call.arguments[key] *= 2;
    call.mutation = { kind: "varied", detail: "its number 1 is changed" };
    trial.call(call);
    trial.observe("after");
  },
};

/** Sends a call for each of `answers` before any is answered. Returns the refused ones. */
function overlap(trial, { answers, applied }, sessionOf = () => undefined) {
  const calls = answers.map(() => trial.nextCall());
  for (const call of calls) trial.send(call, sessionOf(call));
  trial.apply(applied);
  for (const [index, call] of calls.entries()) trial.answer(call, answers[index]);
  return calls.filter((_, index) => answers[index] === "error");
}

function resend(trial, refused) {
  const applied = assessAll(trial.history, trial.baseline).flatMap(({ assessment }) => assessment.applied);
  const again = refused.filter((call) => !applied.includes(call));
  for (const call of again) trial.call(call);
  return again.length === 0 || trial.settle("resent") !== "wrong";
}

/**
 * Each takes a schedule. `answers` says what each call is told, and `applied` which take effect, in what order.
 * `retried` is the effects of the last call's retry, which is not sent without it. With `restarts: false` the trial
 * ends where it should have restarted the target.
 */
const FAULTS = {
  race(trial, { restarts = true, ...schedule }) {
    const refused = overlap(trial, schedule);
    if (trial.settle("after") !== "wrong" && resend(trial, refused) && restarts) trial.readAfterRestart();
  },
  "two-processes"(trial, { restarts = true, ...schedule }) {
    trial.start();
    const refused = overlap(trial, schedule, ({ n }) => 1 + (n % 2));
    if (restarts && trial.readAfterRestart() !== "wrong") resend(trial, refused);
  },
  "lost-reply"(trial, { applied, retried, restarts = true }) {
    const call = trial.nextCall();
    trial.send(call);
    trial.apply(applied);
    trial.answer(call, "ok", true);
    trial.cancel(call);
    if (retried) trial.call(call, retried);
    trial.ping();
    if (trial.settle("after") !== "wrong" && restarts) trial.readAfterRestart();
  },
  /** The calls are made in series, and the kill follows the last. */
  kill(trial, { variant, answers, applied, retried, restarts = true }) {
    let call;
    for (const answer of answers) {
      call = trial.nextCall();
      trial.send(call);
      trial.apply(applied.filter((effect) => (effect.n ?? effect) === call.n));
      const isLast = call.n === answers.length;
      if (isLast && variant === "first-change") trial.record({ kind: "change", session: 1 });
      trial.answer(call, answer, isLast || undefined);
      if (call.n === 1 && !isLast) trial.record({ kind: "stored", call: 1 });
    }
    if (!call.attempts[0].reply) trial.store.killed?.(call);
    trial.kill(variant);
    if (!restarts || trial.readAfterRestart() !== "sound" || !retried) return;
    trial.call(call, retried);
    trial.settle("retried");
  },
};

/** One scenario on a simulated target. Making it runs the controls that a real run would, and learns from them. */
export class Simulation {
  controls = {};
  #trials = 0;

  constructor(target) {
    this.target = target;
    this.scenario = {
      name: "write",
      files: {},
      setup: [],
      call: { tool: "write", arguments: target.arguments ?? { text: "{{token}}" } },
      observe: target.byFiles ? undefined : { tool: "read" },
      expect: {},
    };
    const run = (control) => this.write({ control }, CONTROLS[control]);
    this.controls.once = run("once");
    this.baseline = learn(this.controls, PREMISES);
    for (const name of laterControlsFor(this.scenario, this.baseline, Object.keys(FAULTS).map(faultNamed), []))
      this.controls[name] = name === "varied" ? [run(name)] : run(name);
    this.baseline = learn(this.controls, PREMISES);
  }

  /** The history of a trial whose workload is `script`. */
  write(label, script) {
    const trial = new WrittenTrial(this, { scenario: this.scenario.name, ...label }, this.#trials++);
    script(trial);
    trial.leave();
    return trial.history;
  }

  under(fault, schedule) {
    return this.write({ fault, variant: schedule.variant }, (trial) => FAULTS[fault](trial, schedule));
  }

  judge(history) {
    return judge(history, this.baseline, this.controls);
  }

  judgeControls() {
    return Object.values(this.controls).flatMap((histories) => [histories].flat().map((one) => this.judge(one)));
  }
}

/** A target whose state is `show` of the calls that have been applied, in that order. */
export const showing = (show, rest = {}) => ({
  ...rest,
  open() {
    const applied = [];
    const text = () => {
      const state = show(applied);
      return typeof state === "string" ? state : JSON.stringify(state);
    };
    let stored = text();
    return {
      apply({ token, arguments: given }, effect) {
        applied.push({ token, ...given, ...effect });
        stored = text();
      },
      files: () => ({ "state.json": stored }),
      show: () => [text()],
    };
  },
});

/** What a judgement comes to where no finding has been accepted. */
export function verdictOf({ violations, untested }) {
  if (violations.some(({ violation }) => violation.level === "error")) return "fail";
  return untested?.verdict ?? (violations.some(({ violation }) => violation.blocksPass) ? "inconclusive" : "pass");
}

/** A judgement's violations, as `level check`. */
export const violationsIn = ({ violations }) =>
  violations.map(({ check, violation }) => `${violation.level} ${check.name}`).sort();
