import { count, named, visible } from "../engine/base/quote.js";
import { type Status, statusOf } from "../engine/query/status.js";
import type { Context, Reply } from "./tool.js";

const sizeText = (bytes: number): string =>
  bytes < 1024 * 1024 ? `${Math.round(bytes / 1024)} KiB` : `${(bytes / 1024 / 1024).toFixed(1)} MiB`;

export function status(_: object, { workspace }: Context): Reply<Status> {
  const data = statusOf(workspace);
  const { wrapped, connected, locked, sourceOfTruth, store, problems } = data;
  const held = (["run", "finding", "recording", "conversation"] as const).map((noun) => count(store[`${noun}s`], noun));
  const waiting = store.waiting > 0 ? [`${count(store.waiting, "capture")} waiting`] : [];
  const parts: Array<[string, string[], string?]> = [
    ["Project", [data.project]],
    [
      "Wrapped",
      wrapped.map(({ server, config }) => `${named(server)} in ${config}`),
      "nothing; shakedown wrap SERVER records a server's traffic",
    ],
    [
      "Connected",
      connected.map(({ host, file, prompts }) => `${host} in ${file}${prompts ? ", with prompts" : ""}`),
      "no host in this project's files; shakedown connect HOST captures an agent's work",
    ],
    [
      "Locked",
      locked.map(
        ({ file, server, tools, enforcedFor }) =>
          `${named(server)} in ${file}, ${count(tools, "tool")}, ${enforcedFor.length > 0 ? `enforced for ${enforcedFor.map(named).join(", ")}` : "not enforced"}`,
      ),
      "nothing; shakedown lock FILE pins a server's tools",
    ],
    ["Watched", sourceOfTruth, "nothing; sourceOfTruth in shakedown.json names your specification files"],
    [
      "Store",
      [
        store.path,
        ...(store.bytes + store.waiting > 0 ? [[sizeText(store.bytes), ...held, ...waiting].join(" · ")] : ["empty"]),
      ],
    ],
    ["Problems", problems],
  ];
  const lines = parts.flatMap(([title, items, none]) =>
    (items.length > 0 || !none ? items : [none]).map(
      (item, at) => `${(at === 0 ? title : "").padEnd(11)}${visible(item)}`,
    ),
  );
  return { data, text: lines.join("\n") };
}
