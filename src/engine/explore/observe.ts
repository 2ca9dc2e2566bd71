// Finds what shows a call's effect, and whether calls can share the record that they change.
import { normalize } from "../base/mask.js";
import { isPath } from "../plan/draft/names.js";
import type { Outcome, Prober, Reply, Scene } from "./prober.js";
import { carriesToken, fitsIn, type Recipe, setupOf } from "./recipe.js";

const MOST_READERS = 12;

/** How a writing tool's effect shows. */
export interface Effect {
  /** Absent where the files or the stand-in show it best. */
  reader?: Recipe;
  showsToken: boolean;
  /** A second call on the same setup works, and leaves the first in place. */
  accumulates: boolean;
  /** The second call changed a file that the first had. */
  sharesFile: boolean;
  /** It writes to its API, and to no file. */
  isRemote: boolean;
  /** A second call on the same setup is refused. */
  refusesSecond: boolean;
  /** So is the first call, when it is sent again. */
  refusesRepeat: boolean;
}

export const writesToApi = ({ requests }: Outcome): boolean => requests.some(({ write }) => write);
const timesIn = ({ text }: Reply, token: string): number => text.toLowerCase().split(token).length - 1;

/** `before` holds two readings, so that what changes by itself is told from what the call changed. */
export function showsChange([first, second]: readonly Reply[], after: Reply, token: string, dir: string): boolean {
  if (!first || !second || !after.ok) return false;
  const [a, b, c] = [first, second, after].map(({ text }) => normalize(text, dir).replace(/§\w+§/g, "§"));
  return timesIn(after, token) > timesIn(second, token) || (a === b && b !== c);
}

async function askAll(scene: Scene, readers: readonly Recipe[], token: string): Promise<Reply[]> {
  const replies: Reply[] = [];
  for (const reader of readers) replies.push(await scene.ask(reader, token));
  return replies;
}

/** A reader of the whole state before one of a record, and that before one that is asked about each call. */
const breadthOf = (reader: Recipe, subject: Recipe): number =>
  carriesToken(reader) || setupOf(reader).includes(subject) ? 0 : setupOf(reader).length > 0 ? 1 : 2;

/** Absent where nothing shows that the call does anything. */
export async function effectOf(recipe: Recipe, all: readonly Recipe[], prober: Prober): Promise<Effect | undefined> {
  const scene = await prober.prepare(recipe);
  if ("ok" in scene) return undefined;
  const setting = { setup: setupOf(recipe), subject: recipe };
  const readers = all.filter((reader) => fitsIn(reader, setting)).slice(0, MOST_READERS);
  const token = scene.newToken();
  const before = [await askAll(scene, readers, token), await askAll(scene, readers, token)];
  const first = await scene.call(token);
  if (!first.ok) return undefined;
  const after = await askAll(scene, readers, token);
  const showing = readers
    .map((reader, at) => ({
      reader,
      earlier: before.map((replies) => replies[at] as Reply),
      reply: after[at] as Reply,
    }))
    .filter(({ earlier, reply }) => showsChange(earlier, reply, token, prober.trial.dir))
    .map(({ reader, earlier, reply }) => ({
      reader,
      size: reply.text.length,
      hasToken: timesIn(reply, token) > timesIn(earlier[1] as Reply, token),
    }))
    .sort(
      (a, b) =>
        Number(b.hasToken) - Number(a.hasToken) ||
        breadthOf(b.reader, recipe) - breadthOf(a.reader, recipe) ||
        b.size - a.size,
    );
  const [best] = showing;
  const inFiles = first.files.some(({ calls }) => calls.length > 0);
  // A listing shows the names of files and not what is in them.
  const worksOnFiles = first.files.length > 0 && recipe.values.some(([{ name }]) => isPath(name));
  const byItself = writesToApi(first) || ((worksOnFiles || !best?.hasToken) && inFiles);
  const reader = byItself ? undefined : best?.reader;
  const isDecodable = first.files.some(({ form }) => form !== "opaque");
  if (!reader && !writesToApi(first) && !isDecodable) return undefined;

  const second = await scene.call(scene.newToken());
  const showsToken = reader
    ? best?.hasToken === true
    : inFiles || first.requests.some(({ write, carries }) => write && carries.length > 0);
  const rewritten = second.files.filter(({ name }) => first.files.some((file) => file.name === name));
  const later = reader && (await scene.ask(reader, token));
  const isStillThere = later ? timesIn(later, token) > 0 : writesToApi(first) || prober.filesHold(token);
  const changesAgain = later
    ? later.text !== after[readers.indexOf(reader)]?.text
    : second.files.length > 0 || writesToApi(second);
  return {
    reader,
    showsToken,
    accumulates: second.ok && (showsToken ? isStillThere : changesAgain),
    sharesFile: rewritten.length > 0,
    refusesSecond: !second.ok && !second.isSilent,
    refusesRepeat: second.ok && !(await scene.call(token)).ok,
    isRemote: writesToApi(first) && first.files.length === 0,
  };
}
