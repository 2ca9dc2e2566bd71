// The page's own files. No other file is ever served.
import { readFileSync } from "node:fs";
import { sharedStyle } from "../engine/report/html/page.js";

const built = (name: string): string => readFileSync(new URL(`./browser/${name}`, import.meta.url), "utf8");

/** By their paths after the secret. */
export function readAssets(): Map<string, { type: string; body: string }> {
  return new Map([
    ["", { type: "text/html", body: built("index.html") }],
    ["app.js", { type: "text/javascript", body: built("app.js") }],
    ["app.css", { type: "text/css", body: sharedStyle() + built("app.css") }],
    ["icon.svg", { type: "image/svg+xml", body: built("icon.svg") }],
  ]);
}
