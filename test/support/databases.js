// Plans for a target whose data is in the stand-in for a database server.
import { startDatabase } from "../fixtures/database.mjs";
import { fixture } from "./plans.js";

const step = (tool, given = {}) => ({ tool, arguments: given });
const LIST = { tool: "list" };

/** One scenario for each way in which a call can show. */
export const SCENARIOS = {
  "a token": { call: step("open", { name: "{{token}}" }), observe: LIST },
  "a lookup by token": { call: step("open", { name: "{{token}}" }), observe: step("balance", { name: "{{token}}" }) },
  "a counter": { call: step("deposit", { name: "a", amount: 1 }), observe: LIST },
  "a transfer after a setup that resets": {
    setup: [step("open", { name: "a", balance: 1000 }), step("open", { name: "b" })],
    call: step("transfer", { from: "a", to: "b", amount: 7 }),
    observe: LIST,
    expect: { invariant: "a + b = 1000" },
  },
  "a lookup by the id that setup was given": {
    setup: [step("open")],
    call: step("deposit", { name: "{{setup.0.result.name}}", amount: 5 }),
    observe: step("balance", { name: "{{setup.0.result.name}}" }),
  },
  "a delete": {
    setup: [step("open", { name: "a", balance: 5 })],
    call: step("close", { name: "a" }),
    observe: LIST,
  },
};

/** Starts a database for the length of a test. `accounts` makes a target on it. */
export async function databaseFor(project) {
  const { url, values, close } = await startDatabase();
  project.defer(close);
  const remove = (prefix) => [
    process.execPath,
    "-e",
    "http.request(process.argv[1], { method: 'DELETE' }, (response) => response.resume()).end()",
    `${url}/${prefix}`,
  ];
  const accounts = (MODE = "", env = {}) => ({
    command: process.execPath,
    args: [fixture("accounts.mjs")],
    env: { DATABASE: url, NAME: "{{trial}}", MODE, ...env },
  });
  return { values, accounts, remove };
}

/** `prepare` and `cleanup` that note, in the project's file `commands`, that they ran and with which NAME. */
export const noting = (prepare = "true", cleanup = "true") => ({
  prepare: ["sh", "-c", `echo "prepare $0 $NAME" >> commands; ${prepare}`, "{{trial}}"],
  cleanup: ["sh", "-c", `echo "cleanup $0 $NAME" >> commands; ${cleanup}`, "{{trial}}"],
});

/** What they noted, each line as its words. */
export const commandsRun = (project) =>
  project
    .read("commands")
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(" "));
