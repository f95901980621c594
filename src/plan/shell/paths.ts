import { posix } from "node:path";
import { isWithin } from "../../repo/paths.ts";
import type { Repo } from "../../repo/repo.ts";
import { isKnown, showUnknown, UNKNOWN } from "../../repo/unknown.ts";

/** Where scripts see the repository's top, so that no plan depends on where it is checked out. */
export const ROOT = "/repository";
export const HOME = "/home/user";

/** Most paths are, and normalising them again would take a tenth of the time to read a script. */
const NORMAL = /^(?!.*\/\.{0,2}(?:\/|$))\//s;

/** The virtual absolute form of a path that is relative to the checked folder. */
export function virtualPath(repo: Repo, path: string): string {
  return posix.resolve(ROOT, repo.prefix, path);
}

/** What `path` means in the folder `cwd`. A partly unknown path is not normalised, as `..` could undo the unknown. */
export function resolvePath(cwd: string, path: string): string {
  const whole = path.startsWith("/") || path.startsWith(UNKNOWN) ? path : `${cwd}/${path}`;
  return isKnown(whole) && !NORMAL.test(whole) ? posix.resolve("/", whole) : whole;
}

/** A virtual absolute path, relative to the checked folder. Undefined if it is unknown or outside the repository. */
export function repoPath(repo: Repo, path: string): string | undefined {
  if (!isKnown(path) || !isWithin(path, ROOT)) return undefined;
  if (repo.prefix === "." && NORMAL.test(path)) return path.slice(ROOT.length + 1) || ".";
  return posix.relative(virtualPath(repo, "."), path) || ".";
}

/** Text as people read it, with virtual paths made relative again. */
export function showPaths(repo: Repo, text: string): string {
  if (!text.includes("/")) return showUnknown(text);
  const relative = text.replace(/(?<![\w./-])\/repository(?![\w.-])[^\s,:"']*/g, (path) =>
    isKnown(path) ? (repoPath(repo, resolvePath("/", path)) ?? path) : path.slice(ROOT.length + 1),
  );
  return showUnknown(relative.replaceAll(HOME, "~").replace(/\/tmp\/tmp\.\d+/g, "$(mktemp)"));
}
