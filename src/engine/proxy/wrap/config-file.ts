import { canonical, isObject, type JsonObject, objectOf } from "../../base/json.js";
import { BackedUpFile, parseJsonFile } from "../../project/config/backed-up-file.js";
import { entryNamed } from "../../project/config/dialects.js";
import { editEntry, type Path } from "./edit.js";
import { editJson } from "./edit-json.js";
import { editToml, parseToml } from "./edit-toml.js";

function pathTo(wanted: unknown, value: unknown): Path | undefined {
  if (value === wanted) return [];
  for (const [key, item] of Object.entries(objectOf(value))) {
    const rest = pathTo(wanted, item);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

/** One server's entry in a host's config, to be changed in place. */
export class ConfigFile extends BackedUpFile {
  readonly isToml: boolean;

  constructor(
    path: string,
    name: string,
    private readonly server: string,
    private readonly root: string,
  ) {
    super(path, name);
    this.isToml = /\.toml$/i.test(path);
  }

  entryIn(text: string): JsonObject | undefined {
    const entry = entryNamed(this.parse(text), this.root, this.server);
    return isObject(entry) ? entry : undefined;
  }

  /** `text` with another entry; `undefined` unless reading the result gives exactly that, and all else as it was. */
  edited(text: string, after: JsonObject): string | undefined {
    const document = this.parse(text);
    const before = objectOf(entryNamed(document, this.root, this.server));
    const result = editEntry(text, this.isToml ? editToml : editJson, pathTo(before, document) ?? [], before, after);
    for (const key of Object.keys(before)) delete before[key];
    Object.assign(before, after);
    return canonical(this.parse(result)) === canonical(document) ? result : undefined;
  }

  private parse(text: string): unknown {
    return this.isToml ? parseToml(text) : parseJsonFile(text);
  }
}
