import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { FatalError } from "../repo/errors.ts";
import { openRepo, type Repo, repoOver } from "../repo/repo.ts";
import { compareText, type Skip, startOf } from "../repo/span.ts";
import { baseStore } from "./git/base-store.ts";
import { baseCommit } from "./git/commit.ts";
import { findDifferences } from "./git/differences.ts";
import { openGit } from "./git/git.ts";

/** The work tree and the commit that it is compared with. */
export interface Revisions {
  commit: string;
  /** The paths in `asInHead` keep their content from the work tree. */
  base(asInHead?: readonly string[]): Repo;
  head: Repo;
  /** The paths that differ, relative to the checked folder. */
  changed: ReadonlySet<string>;
  skipped: readonly Skip[];
}

export async function openRevisions(dir: string, ref: string, head = openRepo(dir)): Promise<Revisions> {
  const { top, prefix, store } = head;
  if (!existsSync(join(top, ".git"))) {
    throw new FatalError(
      `${dir} is not in a git repository, so it has no base. Run it in a clone, or leave out --base.`,
    );
  }
  const git = await openGit(top);
  const commit = await baseCommit(git, ref);
  const { files, uncompared } = await findDifferences(git, commit, top, store);
  const fromChecked = (path: string): string => posix.relative(`/${prefix}`, `/${path}`) || ".";
  const changed = new Set(files.map(({ path }) => fromChecked(path)).sort(compareText));
  return {
    commit,
    head,
    base(asInHead = []) {
      const undone = files.filter(({ path }) => !asInHead.includes(fromChecked(path)));
      const repo = repoOver(baseStore(store, undone), top, prefix);
      const isAsInHead = (path: string): boolean =>
        !changed.has(path) && [repo, head].every((side) => side.realPath(path) === path);
      return { ...repo, text: (path) => (isAsInHead(path) ? head : repo).text(path) };
    },
    changed,
    skipped: uncompared.map((path) => ({
      span: startOf(fromChecked(path)),
      reason: "this submodule changed, but its commit in the base is not fetched, so its files are not compared",
    })),
  };
}
