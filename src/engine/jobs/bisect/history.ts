import { quote } from "../../base/quote.js";
import { UserError } from "../../base/user-error.js";
import { askGit, commitOf, repositoryOf } from "../../project/git.js";

export interface History {
  repository: string;
  /** Full hashes, oldest first: the good revision, then each first parent up to the bad one. */
  commits: string[];
}

export async function historyOf(root: string, good: string, bad: string): Promise<History> {
  const repository = await repositoryOf(root);
  if (!repository)
    throw new UserError(`${root} is not in a git repository, or git is not installed. Run bisect inside one.`);
  const resolve = async (name: string, revision: string): Promise<string> => {
    const commit = await commitOf(repository, revision);
    if (commit) return commit;
    throw new UserError(`The ${name} revision ${quote(revision, 80)} is no commit here. git log --oneline lists them.`);
  };
  const [first, last] = [await resolve("good", good), await resolve("bad", bad)];
  const pair = `The good revision ${quote(good, 80)} and the bad one ${quote(bad, 80)}`;
  if (first === last) throw new UserError(`${pair} are the same commit. Name an older one as good.`);
  const related = (await askGit(repository, "merge-base", "--is-ancestor", first, last)) !== undefined;
  const later = related && (await askGit(repository, "rev-list", "--first-parent", "--reverse", `${first}..${last}`));
  if (!later) throw new UserError(`${pair} are not in that order in one history. Name an ancestor of bad as good.`);
  return { repository, commits: [first, ...later.split("\n")] };
}
