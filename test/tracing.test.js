// Each tracer sees a program's writes, in every way of making them, and changes nothing else.
import { mkdirSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe } from "vitest";
import { maskNoise } from "../dist/src/engine/query/compare/lines.js";
import { Stepper, tracingMethods } from "../dist/src/engine/trial/stepper.js";
import { planOf, python } from "./support/plans.js";
import { launch, test } from "./support/project.js";
import { SELL, shop } from "./support/shop.js";
import { storedTrials } from "./support/stored-histories.js";

const NODE = `
  import fs, { writeFileSync } from "node:fs";
  import { connect } from "node:net";
  import { once } from "node:events";
  import { promisify } from "node:util";
  writeFileSync("a", "one");
  await fs.promises.writeFile("a", "two");
  await promisify(fs.appendFile)("a", " more");
  await once(fs.createWriteStream("b").end("streamed"), "close");
  fs.mkdirSync("d");
  fs.mkdirSync("d", { recursive: true });
  await fs.promises.rename("b", "d/b");
  fs.writeFileSync("../outside", "unseen");
  fs.unlinkSync("a");
  await once(connect(Number(process.env.PORT), "127.0.0.1").end("hello"), "close");
  console.log(await fs.promises.writeFile("no/such", "").catch((error) => error.message));
`;
const PYTHON = `
import os, pathlib, pickle, socket
pathlib.Path("a").write_text("one")
with open("a", "wb") as file: file.write(b"two")
with os.fdopen(os.open("a", os.O_WRONLY | os.O_APPEND), "a") as file: print(" more", end="", file=file)
with open("b", "x+", encoding="utf8") as file: print(file.write("streamed"), file.mode, file.name, file.encoding)
os.mkdir("d")
os.makedirs("d", exist_ok=True)
os.replace("b", "d/b")
pathlib.Path("../outside").write_text("unseen")
os.remove("a")
with socket.create_connection(("127.0.0.1", int(os.environ["PORT"]))) as connection: connection.sendall(b"hello")
for wrong in (("no/such", "w"), ("c", "wr"), ("c", "w", 0)):
    try: open(*wrong)
    except (OSError, ValueError) as error: print(error)
os.remove("c")
class Pipe: write = os.write
Pipe().write(1, b"no method")
print([pickle.loads(pickle.dumps(one)) is one for one in (open, os.write)], open.__doc__[:9])
print(os.environ.get("FROM_SITE"))
`;
const STEPS = "open a, write a, open a, write a, write a, open b, write b, mkdir d, rename b, remove a, send";

const PROGRAMS = [
  ["preload", "Node", process.execPath, ["--input-type=module", "-e", NODE]],
  ["preload", "Python", python, ["-c", PYTHON]],
  ["strace", "Python", python, ["-c", PYTHON]],
].filter(([method, , command]) => command && tracingMethods().includes(method));

describe.concurrent("tracers", () => {
  test.skipIf(!python || !tracingMethods().includes("strace"))(
    "under strace, a write that has to wait is one step",
    async ({ project, expect }) => {
      const cwd = project.path("traced/data");
      mkdirSync(cwd, { recursive: true });
      const stepper = new Stepper(cwd, "strace", expect.fail);
      project.defer(() => stepper.release());
      // More than a pipe holds, and its reader is late.
      const script = `mkfifo pipe; (sleep 0.5; cat >/dev/null) <pipe & "$0" -c "import os; [os.write(1, bytes(4096)) for _ in range(40)]" >pipe; wait`;
      const { command, args, ...options } = stepper.tracer.wrap({
        command: "sh",
        args: ["-c", script, python],
        cwd,
        env: project.env,
      });
      let writes = 0;
      const count = ({ operation, proceed }) => {
        writes += Number(operation === "write");
        proceed();
      };
      const { code } = await stepper.during(count, () => launch(command, args, options).ended);
      expect([code, writes]).toEqual([0, 40]);
    },
  );

  test.for(PROGRAMS)("%s on %s", async ([method, , command, args], { project, expect }) => {
    const database = createServer((socket) => socket.resume()).listen(0, "127.0.0.1");
    await new Promise((resolve) => database.once("listening", resolve));
    project.defer(() => database.close());
    project.write("site/sitecustomize.py", 'import os; os.environ["FROM_SITE"] = "its own is loaded"');
    const env = { ...project.env, PORT: String(database.address().port), PYTHONPATH: project.path("site") };
    const [plain, traced] = ["plain/data", "traced/data"].map((name) => project.path(name));
    for (const folder of [plain, traced]) mkdirSync(folder, { recursive: true });
    const run = async ({ command, args, ...options }) => {
      const { code, stdout, stderr } = await launch(command, args, options).ended;
      const files = readdirSync(options.cwd, { recursive: true });
      return { code, stdout, stderr, files, text: readFileSync(join(options.cwd, "d/b"), "utf8") };
    };

    const stepper = new Stepper(traced, method, expect.fail);
    project.defer(() => stepper.release());
    let outcome;
    const { steps, partial } = await stepper.trace("call", async () => {
      outcome = await run(stepper.tracer.wrap({ command, args, cwd: traced, env }));
    });
    const named = steps.map(({ operation, name }) => (operation === "send" ? operation : `${operation} ${name}`));
    expect(named.slice(0, 11).join(", ")).toBe(STEPS);
    expect(steps[10].name).toBe(`127.0.0.1:${env.PORT}`);
    expect(partial).toBe(false);
    expect(outcome).toEqual({ ...(await run({ command, args, cwd: plain, env })), code: 0 });
  });

  const shops = [
    ["Node", shop({ SHOP: "sqlite" })],
    ["Python", shop({}, "python")],
  ];
  test.for(shops.filter(([, target]) => target))(
    "a control in %s is the same with the hooks",
    async ([, target], { project, expect }) => {
      const { run } = await project.run(planOf(target, ["cancel"], SELL));
      const [series, traced] = ["series", "traced"].map(
        (name) => storedTrials(project.root, run).find(({ label }) => label.control === name).history,
      );
      const replies = ({ calls }) => calls.slice(0, 2).map(({ attempts }) => attempts[0].reply.result);
      const state = ({ events }, label) => maskNoise(events.find((event) => event.label === label).parts[0].text);
      const unasked = ({ events }) => events.filter(({ kind }) => ["stderr", "noise"].includes(kind));
      expect(traced.serverInfo).toEqual(series.serverInfo);
      expect(replies(traced)).toEqual(replies(series));
      expect(state(traced, "before")).toBe(state(series, "before"));
      expect(state(traced, "restarted")).toBe(state(series, `step-${traced.calls.length}`));
      expect(unasked(traced)).toEqual(unasked(series));
    },
  );
});
