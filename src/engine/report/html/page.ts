// One file with no script. Its policy forbids every request, should anything ever slip through the escaping.
import { VERSION } from "../../base/version.js";
import { type Content, markup } from "../markup.js";
import { STYLE } from "./style.js";

export function htmlPage(title: string, body: Content, style?: Content): string {
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · Shakedown</title>
<style>${STYLE}${style}</style>
</head>
<body>
${body}
<footer class="dim">Shakedown ${VERSION}</footer>
</body>
</html>
`.source;
}
