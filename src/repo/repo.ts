import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, posix, relative, sep } from "node:path";
import { remember } from "./collections.ts";
import { FatalError, InputError, skipFor } from "./errors.ts";
import { MAX_FILE_BYTES, MAX_PATH_LENGTH, MAX_SYMLINK_HOPS } from "./limits.ts";
import { compareText, startOf } from "./span.ts";
import { diskStore, type EntryType, type Store } from "./store.ts";

/** `refused` is outside the repository or inside `.git`, whether by `..` or by a symlink. */
export type PathKind = "file" | "directory" | "missing" | "refused";

/**
 * The only way to read a checked repository. Paths use `/` and are relative to the checked folder; they may start with
 * `../` where that folder lies below the git root.
 */
export interface Repo {
  /** The absolute path of the git root, or of the checked folder where there is none. */
  readonly top: string;
  /** The checked folder, relative to `top`; `.` where they are the same. */
  readonly prefix: string;
  readonly store: Store;
  kindOf(path: string): PathKind;
  /** The same file with symlinks and configured clones followed. Undefined if it is missing or refused. */
  realPath(path: string): string | undefined;
  /** Sorted names; none if it is not a folder. */
  list(dir: string): string[];
  /** Throws InputError. */
  bytes(path: string): Buffer;
  /** Without a BOM and with LF line ends. Throws InputError. */
  text(path: string): string;
}

/** `clones` maps a path that a step clones into to the folder that stands in for it. */
export function openRepo(dir: string, clones: Readonly<Record<string, string>> = {}): Repo {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory()) {
    throw new FatalError(`${dir} is not a folder. Name the folder that holds the manifests or deploy steps.`);
  }
  const root = realpathSync(dir);
  const top = gitRootOf(root) ?? root;
  return repoOver(diskStore(top), top, relative(top, root).replaceAll(sep, "/") || ".", clones);
}

function gitRootOf(dir: string): string | undefined {
  if (existsSync(join(dir, ".git"))) return dir;
  return dirname(dir) === dir ? undefined : gitRootOf(dirname(dir));
}

type Resolved = { kind: "file" | "directory"; path: string } | { kind: "missing" | "refused" };

export function repoOver(
  store: Store,
  top: string,
  prefix: string,
  clones: Readonly<Record<string, string>> = {},
): Repo {
  const resolved = new Map<string, Resolved>();
  const asWritten = new Map<string, Resolved>();
  const texts = new Map<string, string>();
  const fromTop = (path: string): string => posix.join(prefix, path).replace(/(.)\/$/, "$1");
  const aliases = new Map(Object.entries(clones).map(([path, folder]) => [fromTop(path), fromTop(folder)]));

  const entriesOf = (dir: string): ReadonlyMap<string, EntryType> =>
    readOrRefuse(fromChecked(dir), () => store.list(dir));
  const fromChecked = (path: string): string =>
    prefix === "." ? path : posix.relative(`/${prefix}`, `/${path}`) || ".";

  // Remembered after a hop too: links that each name the next twice would otherwise double the work at every one.
  function follow(path: string, hops: number): Resolved {
    return remember(resolved, hops === 0 ? path : `/${hops}/${path}`, () => lookUp(path, hops));
  }

  function lookUp(path: string, hops: number): Resolved {
    if (path.length > MAX_PATH_LENGTH) return { kind: "missing" };
    if (path === ".") return { kind: "directory", path };
    const name = posix.basename(path);
    if (name === ".." || name.toLowerCase() === ".git" || hops > MAX_SYMLINK_HOPS) return { kind: "refused" };
    const alias = aliases.get(path);
    if (alias !== undefined) return follow(alias, hops + 1);
    const parent = follow(posix.dirname(path), hops);
    if (parent.kind !== "directory") return { kind: parent.kind === "refused" ? "refused" : "missing" };
    const real = parent.path === "." ? name : `${parent.path}/${name}`;
    const type = entriesOf(parent.path).get(name);
    if (type !== "symlink") return type ? { kind: type, path: real } : { kind: "missing" };
    const target = store.readLink(real);
    const next = isAbsolute(target) ? relative(top, target).replaceAll(sep, "/") : posix.join(parent.path, target);
    return isAbsolute(next) ? { kind: "refused" } : follow(posix.join(next, "."), hops + 1);
  }

  function resolve(path: string): Resolved {
    return remember(asWritten, path, () => (isAbsolute(path) ? { kind: "refused" } : follow(fromTop(path), 0)));
  }

  function bytes(path: string): Buffer {
    const found = resolve(path);
    if (found.kind !== "file") throw new InputError(startOf(path), `${path} ${WHY_UNREADABLE[found.kind]}`);
    if (readOrRefuse(path, () => store.size(found.path)) > MAX_FILE_BYTES) {
      throw new InputError(startOf(path), `${path} is over the limit of ${MAX_FILE_BYTES / 2 ** 20} MiB for one file`);
    }
    return readOrRefuse(path, () => store.bytes(found.path));
  }

  return {
    top,
    prefix,
    store,
    bytes,
    kindOf: (path) => resolve(path).kind,
    text: (path) => remember(texts, path, () => decoder.decode(bytes(path)).replaceAll("\r\n", "\n")),
    realPath(path) {
      const found = resolve(path);
      return "path" in found ? fromChecked(found.path) : undefined;
    },
    list(dir) {
      const found = resolve(dir);
      return found.kind === "directory" ? [...entriesOf(found.path).keys()].sort(compareText) : [];
    },
  };
}

/** One for all revisions and views of a repository: the key of whatever is worked out from content alone. */
export function familyOf({ store }: Repo): Store {
  return store.workTree ?? store;
}

/** Empty for a file that cannot be read, which whatever applies it reports. */
export function textOrNothing(repo: Repo, path: string): string {
  try {
    return repo.kindOf(path) === "file" ? repo.text(path) : "";
  } catch (error) {
    skipFor(error);
    return "";
  }
}

const decoder = new TextDecoder();

const WHY_UNREADABLE = {
  directory: "is a folder, not a file",
  missing: "does not exist",
  refused: "is outside the repository or in .git, so it is not read",
};

function readOrRefuse<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    throw new InputError(startOf(path), `${path} cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
}
