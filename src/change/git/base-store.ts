import { posix } from "node:path";
import { remember } from "../../repo/collections.ts";
import { MAX_FILE_BYTES } from "../../repo/limits.ts";
import type { EntryType, Store } from "../../repo/store.ts";
import type { Difference } from "./differences.ts";

/** The base revision: the work tree with each difference undone. So an ignored clone is the same on both sides. */
export function baseStore(disk: Store, differences: readonly Difference[]): Store {
  const byPath = new Map(differences.map((difference) => [difference.path, difference]));
  const changedNames = new Map<string, Set<string>>();
  for (const difference of differences) {
    for (let path = difference.path; path !== "."; path = posix.dirname(path)) {
      remember(changedNames, posix.dirname(path), () => new Set()).add(posix.basename(path));
    }
  }

  const listings = new Map<string, ReadonlyMap<string, EntryType>>();
  function undo(dir: string, isOnDisk: boolean): ReadonlyMap<string, EntryType> {
    const entries = new Map(isOnDisk ? disk.list(dir) : []);
    for (const name of changedNames.get(dir) ?? []) {
      const path = posix.join(dir, name);
      const holdsFiles = changedNames.has(path) && undo(path, entries.get(name) === "directory").size > 0;
      const type = byPath.get(path)?.base?.type ?? (holdsFiles ? "directory" : undefined);
      if (type) entries.set(name, type);
      else entries.delete(name);
    }
    listings.set(dir, entries);
    return entries;
  }
  undo(".", true);

  function bytes(path: string): Buffer {
    const difference = byPath.get(path);
    if (!difference?.base) return disk.bytes(path);
    const content = difference.base.bytes();
    const headHasCrlf = difference.head === "file" && disk.size(path) <= MAX_FILE_BYTES && hasCrlf(disk.bytes(path));
    // As a checkout here would write it, so that a generated ConfigMap does not differ on every line.
    return headHasCrlf && !content.includes("\r") && !content.includes(0)
      ? Buffer.from(content.toString("latin1").replaceAll("\n", "\r\n"), "latin1")
      : content;
  }

  return {
    workTree: disk,
    list: (dir) => listings.get(dir) ?? disk.list(dir),
    readLink: (path) => byPath.get(path)?.base?.bytes().toString() ?? disk.readLink(path),
    size: (path) => byPath.get(path)?.base?.size ?? disk.size(path),
    bytes,
  };
}

function hasCrlf(content: Buffer): boolean {
  return content[content.indexOf("\n") - 1] === "\r".charCodeAt(0);
}
