// `shakedown ui` as a process, and Chromium to look at it.
import { once } from "node:events";
import { delimiter } from "node:path";
import { chromium } from "playwright-core";
import { findProgram } from "../../dist/src/engine/process/find-program.js";

const folders = process.env.PATH.split(delimiter);

/** Where there is none, the tests that need it are skipped, unless TEST_BROWSER is `required`. */
const CHROMIUM = ["chromium", "chromium-browser", "google-chrome"]
  .map((name) => findProgram(name, folders))
  .find(Boolean);
export const noBrowser = !CHROMIUM && process.env.TEST_BROWSER !== "required";

export const launchBrowser = () =>
  chromium.launch({ executablePath: CHROMIUM ?? "chromium", args: ["--disable-gpu", "--disable-quic"] });

/** Resolves once it has printed its address. */
export async function startUi(project, args = ["--no-open"], options = {}) {
  const { child, output, ended } = project.start(["ui", ...args], options);
  const early = await Promise.race([once(child.stdout, "data").then(() => undefined), ended]);
  if (early) throw new Error(`ui ended with ${early.code}: ${early.stderr}`);
  const address = output.stdout.trim();
  const { origin } = new URL(address);
  const answerOf = async (response) => ({ status: response.status, body: await response.json() });
  return {
    ...{ child, ended, address, origin },
    read: async (name, input) => answerOf(await fetch(`${address}api/${name}?${new URLSearchParams(input)}`)),
    act: async (name, input, group = "api") =>
      answerOf(
        await fetch(`${address}${group}/${name}`, {
          method: "POST",
          headers: { origin, "content-type": "application/json" },
          body: JSON.stringify(input),
        }),
      ),
  };
}

/** A tab on one view. `troubles` gathers its script errors, its breaches of the content policy and its outside requests. */
export async function openView(browser, project, ui, view, options) {
  const page = await browser.newPage(options);
  project.defer(() => page.close());
  // A limit for a stuck test, as vitest's own is.
  page.setDefaultTimeout(120_000);
  const troubles = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on(
    "console",
    (message) => /Content Security Policy|Trusted/.test(message.text()) && troubles.push(message.text()),
  );
  page.on("request", (request) => !request.url().includes(ui.origin) && troubles.push(request.url()));
  await page.goto(`${ui.address}#/${view}`);
  return Object.assign(page, { troubles });
}

/** Resolves to the text of the view, once all of it has been read and it holds `text`. */
export async function seen(page, text) {
  await page.getByText(text).filter({ visible: true }).first().waitFor();
  await page.locator(".loading, [aria-busy=true]").first().waitFor({ state: "detached" });
  return page.locator("main").innerText();
}

export const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();
export const follow = (page, name) => page.getByRole("link", { name }).first().click();
