// One file with no script. Its policy forbids every request, should anything ever slip through the escaping.
import { readFileSync } from "node:fs";
import type { ComponentChildren } from "preact";
import { renderToString } from "preact-render-to-string";
import { VERSION } from "../../base/version.js";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/** The look that reports, the review and the UI share. */
export function sharedStyle(): string {
  const read = (name: string): string => readFileSync(new URL(`./${name}.css`, import.meta.url), "utf8");
  return ["base", "timeline", "review"].map(read).join("");
}

export function htmlPage(title: string, body: ComponentChildren): string {
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={POLICY} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title} · Shakedown</title>
        <style dangerouslySetInnerHTML={{ __html: sharedStyle() }} />
      </head>
      <body>
        {body}
        <footer class="dim">Shakedown {VERSION}</footer>
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToString(page)}\n`;
}
