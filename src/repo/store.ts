import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { sep } from "node:path";
import { remember } from "./collections.ts";

export type EntryType = "file" | "directory" | "symlink";

/** Raw access to one revision. Paths are relative to the repository's top, and never pass through a symlink. */
export interface Store {
  /** The work tree, where this is another revision of it. */
  workTree?: Store;
  list(dir: string): ReadonlyMap<string, EntryType>;
  readLink(path: string): string;
  size(path: string): number;
  bytes(path: string): Buffer;
}

/** Reads everything once, so that a file which is saved during a check has one content for all of it, and for the cache. */
export function diskStore(top: string): Store {
  const at = (path: string): string => `${top}/${path}`;
  const listings = new Map<string, ReadonlyMap<string, EntryType>>();
  const contents = new Map<string, Buffer>();
  return {
    list: (dir) => remember(listings, dir, () => entriesIn(at(dir))),
    readLink: (path) => readlinkSync(at(path)).replaceAll(sep, "/"),
    size: (path) => contents.get(path)?.length ?? statSync(at(path)).size,
    bytes: (path) => remember(contents, path, () => readFileSync(at(path))),
  };
}

function entriesIn(dir: string): Map<string, EntryType> {
  const entries = new Map<string, EntryType>();
  for (const entry of readdirSync(dir, { withFileTypes: true })) {
    if (entry.isSymbolicLink()) entries.set(entry.name, "symlink");
    else if (entry.isDirectory()) entries.set(entry.name, "directory");
    else if (entry.isFile()) entries.set(entry.name, "file");
  }
  return entries;
}
