// Imported first by the scripts that run before there is a build. Ends the process on a Node that `engines` rules out.
import { readFileSync } from "node:fs";

const wanted = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8")).engines.node;
const [major, minor] = process.versions.node.split(".").map(Number);

const fits = wanted.split("||").some((range) => {
  const [least, leastMinor = 0] = range.match(/\d+/g).map(Number);
  return major === least ? minor >= leastMinor : major > least && range.includes(">=");
});
if (!fits) {
  console.error(`Shakedown needs Node ${wanted}. This is Node ${process.versions.node}. Install a newer one.`);
  process.exit(2);
}
