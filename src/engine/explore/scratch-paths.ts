// Points the paths in a target's entry that may hold data at `{{dir}}`.
import { statSync } from "node:fs";
import { basename, extname, resolve } from "node:path";
import type { Target, TargetInput } from "../model/plan.js";
import { escapePlaceholders, fillText, usesSlot } from "../plan/placeholders.js";
import type { Variables } from "../plan/variables.js";
import { expandHome } from "../project/config/user-folders.js";
import { isSecretName, secretsInArguments } from "../secrets/names.js";

const LAUNCHER =
  /^(node|npx|bunx?|deno|tsx|python[\d.]*|py|uvx?|pipx|java|dotnet|go|cargo|ruby|npm|pnpm|yarn|env|(ba|z|da)?sh)(\.exe)?$/;
/** A launcher's own words, before the program that it starts. */
const BEFORE_PROGRAM = /^(-|run$|tool$|exec$|dlx$|x$|\w+=)/;
const TAKES_VALUE = /^(--(directory|project|from|with|python|prefix|package|import|require|loader)|-[rpC])$/;
const CODE = /\.([cm]?[jt]s|py|sh|rb|jar|exe|dll|wasm)$/i;
const DATA = /\.(jsonl?|ndjson|db|sqlite3?|duckdb|[ct]sv|txt|md|log)$/i;
const SETTINGS = /conf|settings|schema|spec|openapi|cred|secret|\.(pem|crt|key|env|toml|ini|ya?ml)$/i;
const SAYS_PATH = /(^|[_-])(path|file|dir|directory|folder|root|vault|db|database|store|storage)$/i;
/** Such a word is no path, though a folder may have its name. */
const SUBCOMMAND = /^(mcp|serve|server|start|run|stdio|dev|test)$/;
const SYSTEM =
  /^(PATH|HOME|SHELL|TMPDIR|VIRTUAL_ENV|(NODE|PYTHON|LD|DYLD|SSL|NPM|UV)\w*|\w+_(HOME|BIN|BINARY|EXECUTABLE))$/i;

export interface Place {
  root: string;
  variables: Variables;
}

/** Absent where the text is no path of data. `name` is its variable or flag. */
function atScratch(written: string, name: string, cwd: string, { root, variables }: Place): string | undefined {
  if (usesSlot(written, "dir", "trial", "port", "upstream")) return undefined;
  const filled = fillText(
    written,
    (found) => (found.kind === "variable" && (variables.get(found.name) ?? found.fallback)) || "",
  );
  const [, scheme = "", text = ""] = /^((?:file|sqlite\w*):(?:\/\/(?=\/))?)?([^?]*)/.exec(filled) ?? [];
  if (text === "" || /^\w+:\/\/|^:memory:|^@|\0|\n/.test(text) || CODE.test(text) || text.length > 1000)
    return undefined;
  const stats = statOf(resolve(root, cwd, expandHome(text, variables.home)));
  const isPath =
    /^([/~]|\.{1,2}(\/|$)|[A-Z]:[/\\])/.test(text) ||
    DATA.test(text) ||
    scheme !== "" ||
    (stats?.isDirectory() && !SUBCOMMAND.test(text)) ||
    (SAYS_PATH.test(name) && (stats || text.includes("/")));
  if (
    !isPath ||
    (!stats && isSecretName(name) && !SAYS_PATH.test(name)) ||
    (stats?.isFile() && (SETTINGS.test(`${name} ${basename(text)}`) || (stats.mode & 0o111 && !DATA.test(text))))
  )
    return undefined;
  // A route such as /mcp is no folder.
  if (!stats && /^\/[^/.]*\/?$/.test(text) && !SAYS_PATH.test(name)) return undefined;
  const isFolder = stats ? stats.isDirectory() : extname(text) === "" && !/file|db$/i.test(name);
  return `${scheme}${scheme.startsWith("sqlite") && scheme.endsWith("//") ? "/" : ""}{{dir}}${isFolder ? "" : `/${escapePlaceholders(basename(text))}`}`;
}

function statOf(path: string): (ReturnType<typeof statSync> & { mode: number }) | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** The number of the first argument that is the server's own. */
function firstOwnArgument({ command = "", args }: Target): number {
  let at = -1;
  for (let program = command; LAUNCHER.test(basename(program)); program = args[at] ?? "") {
    const from = at;
    at = args.findIndex(
      (word, index) => index > from && !BEFORE_PROGRAM.test(word) && !TAKES_VALUE.test(args[index - 1] ?? ""),
    );
    if (at === -1) return args.length;
  }
  return at + 1;
}

/** A config's entry may write a credential out, and a plan may not. */
export function plannableArguments(args: readonly string[]): string[] {
  return args.map((word, at) =>
    secretsInArguments([args[at - 1] ?? "", word])
      .filter(({ value }) => !value.includes("${"))
      .reduce((text, { value }) => text.replaceAll(value, () => `\${ARGUMENT_${at}_TOKEN}`), word),
  );
}

/** What to lay over the target. It is empty where the entry names no data. */
export function scratchPathsOf(target: Target, place: Place): Pick<TargetInput, "args" | "env"> {
  const { args, env, fileEnv, cwd } = target;
  const first = firstOwnArgument(target);
  const moved = args.map((word, at) => {
    const [, flag = "", value = ""] = /^((?:--?)?[\w-]+=)?(.*)$/s.exec(word) ?? [];
    const name = flag.slice(0, -1) || (args[at - 1]?.startsWith("-") ? (args[at - 1] ?? "") : "");
    const scratch = at >= first && !SYSTEM.test(name) ? atScratch(value, name, cwd, place) : undefined;
    return scratch ? flag + scratch : word;
  });
  const literal = Object.entries(fileEnv).map(([name, value]) => [name, escapePlaceholders(value)] as const);
  const variables = [...literal.filter(([name]) => !(name in env)), ...Object.entries(env)].flatMap(([name, value]) => {
    const scratch = SYSTEM.test(name) ? undefined : atScratch(value, name, cwd, place);
    return scratch ? [[name, scratch]] : [];
  });
  return {
    ...(moved.some((word, at) => word !== args[at]) ? { args: plannableArguments(moved) } : {}),
    ...(variables.length > 0 ? { env: Object.fromEntries(variables) } : {}),
  };
}
