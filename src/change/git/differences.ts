import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { MAX_FILE_BYTES } from "../../repo/limits.ts";
import type { EntryType, Store } from "../../repo/store.ts";
import { type Blob, openBlobs } from "./blobs.ts";
import { commitOf } from "./commit.ts";
import { type Git, openGit, withoutFilters } from "./git.ts";

/** A path at which the work tree differs from the base. */
export interface Difference {
  /** From the repository's top. */
  path: string;
  /** Absent where the base has nothing. */
  base?: Blob & { type: "file" | "symlink" };
  head?: EntryType;
}

export interface Differences {
  files: Difference[];
  /** Submodules that moved from a commit that is not here. They count as unchanged. */
  uncompared: string[];
}

interface TreeEntry {
  path: string;
  mode: string;
  id: string;
}

const MODE = { absent: "000000", symlink: "120000", submodule: "160000" };

/** Uncommitted and untracked files count. What git ignores, and any other clone inside the tree, does not. */
export async function findDifferences(git: Git, commit: string, top: string, disk: Store): Promise<Differences> {
  const typeOf = (path: string): EntryType | undefined => typeIn(disk, path);
  const found: Differences = { files: [], uncompared: [] };

  async function compare(repository: Git, revision: string, dir: string): Promise<void> {
    const within = (entry: TreeEntry): TreeEntry => ({ ...entry, path: posix.join(dir, entry.path) });
    const [doubtful, untracked, submodules] = await Promise.all([
      doubtfulEntries(repository, revision).then((entries) => entries.map(within)),
      repository.run(["ls-files", "-z", "--others", "--exclude-standard"]),
      typeOf(posix.join(dir, ".gitmodules")) ? submodulesOf(repository, revision) : [],
    ]);
    const listed = new Set(doubtful.map(({ path }) => path));
    const added = [
      ...doubtful.filter(({ mode }) => mode === MODE.absent).map(({ path }) => path),
      ...untracked
        .split("\0")
        .filter((path) => path !== "" && !path.endsWith("/"))
        .map((path) => posix.join(dir, path))
        .filter((path) => !listed.has(path)),
    ];
    const edited = doubtful.filter(
      ({ mode, path, id }) => mode !== MODE.absent && mode !== MODE.submodule && !holds(disk, path, typeOf(path), id),
    );
    const blobs = await openBlobs(
      repository,
      edited.map(({ id }) => id),
    );
    for (const path of added) if (typeOf(path)) found.files.push({ path, head: typeOf(path) });
    for (const [index, { path, mode }] of edited.entries()) {
      const type = mode === MODE.symlink ? "symlink" : "file";
      found.files.push({ path, base: { ...(blobs[index] as Blob), type }, head: typeOf(path) });
    }

    for (const { path, id } of submodules.map(within)) {
      const isCheckedOut = typeOf(path) === "directory" && existsSync(join(top, path, ".git"));
      const submodule = isCheckedOut ? await openGit(join(top, path)) : undefined;
      if (submodule && (await commitOf(submodule, id))) await compare(submodule, id, path);
      else if (listed.has(path)) found.uncompared.push(path);
    }
  }

  await compare(git, commit, ".");
  return found;
}

/** The base's side of each path that git cannot vouch for by its time stamp. */
async function doubtfulEntries(git: Git, commit: string): Promise<TreeEntry[]> {
  const flags = ["--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty"];
  const output = await git.run([...(await withoutFilters(git)), "diff-index", ...flags, commit, "--"]);
  return entriesIn(output, /:(\d+) \d+ (\w+) [^\0]+\0([^\0]+)\0/g);
}

async function submodulesOf(git: Git, commit: string): Promise<TreeEntry[]> {
  const output = await git.run(["ls-tree", "-r", "-d", "-z", commit]);
  return entriesIn(output, /(\d+) \w+ (\w+)\t([^\0]+)\0/g).filter(({ mode }) => mode === MODE.submodule);
}

function entriesIn(output: string, pattern: RegExp): TreeEntry[] {
  return Array.from(output.matchAll(pattern), ([, mode = "", id = "", path = ""]) => ({ path, mode, id }));
}

/** Whether the work tree has this blob there, line ends aside. Hashing it here keeps git's filters out of it. */
function holds(disk: Store, path: string, type: EntryType | undefined, id: string): boolean {
  const matches = (content: Buffer): boolean =>
    createHash(id.length === 40 ? "sha1" : "sha256")
      .update(`blob ${content.length}\0`)
      .update(content)
      .digest("hex") === id;
  try {
    if (type === "symlink") return matches(Buffer.from(disk.readLink(path)));
    if (type !== "file" || disk.size(path) > MAX_FILE_BYTES) return false;
    const content = disk.bytes(path);
    return matches(content) || matches(Buffer.from(content.toString("latin1").replaceAll("\r\n", "\n"), "latin1"));
  } catch {
    // Whatever reads the file later says why it cannot.
    return false;
  }
}

/** What is at a path, without following a symlink on the way to it. */
function typeIn(store: Store, path: string): EntryType | undefined {
  if (path === ".") return "directory";
  const dir = posix.dirname(path);
  return typeIn(store, dir) === "directory" ? store.list(dir).get(posix.basename(path)) : undefined;
}
