import { deserialize, serialize } from "node:v8";
import { remember } from "../repo/collections.ts";
import { skipFor } from "../repo/errors.ts";
import type { Repo } from "../repo/repo.ts";
import type { Skip } from "../repo/span.ts";
import type { Inputs } from "../repo/watch.ts";
import { codeAt, digest, type RenderCache } from "./cache.ts";

/** The result of some work, for as long as the repository answers each of that work's questions as it did. */
export interface Memo<T> {
  recall(): Kept<T> | undefined;
  /** `value` must be plain data. */
  keep(value: T, inputs: Inputs): Kept<T>;
}

export interface Kept<T> {
  value: T;
  inputs: Inputs;
  /** A digest of everything that decides the value. */
  state: string;
}

/**
 * One cache entry names the files that were read. Their content is the key of a second, which holds all else: so, as
 * with a build, only someone who has those files can read it.
 *
 * `module` is the URL of the module that does the work. `settings` is whatever else decides the result.
 */
export function openMemo<T>(repo: Repo, cache: RenderCache, module: string, settings: unknown): Memo<T> {
  const indexKey = digest(JSON.stringify([codeAt(module), process.version, repo.prefix, settings]));
  const keyOf = (files: readonly string[]): string =>
    digest(JSON.stringify([indexKey, files.map((path) => [path, contentOf(repo, path)])]));
  const stateOf = (key: string, inputs: Inputs): string => digest(JSON.stringify([key, answersTo(repo, inputs)]));
  return {
    recall() {
      const index = cache.get(indexKey);
      if (!index) return undefined;
      const key = keyOf(JSON.parse(index.toString()));
      const stored = cache.get(key);
      const kept: Kept<T> | undefined = stored && deserialize(stored);
      return kept && kept.state === stateOf(key, kept.inputs) ? kept : undefined;
    },
    keep(value, asked) {
      // The questions below are noted too.
      const inputs = structuredClone(asked);
      const files = [...inputs.read].filter((path) => orRefusal(() => repo.kindOf(path)) === "file");
      const key = keyOf(files);
      const kept = { value, inputs, state: stateOf(key, inputs) };
      cache.set(key, serialize(kept));
      cache.set(indexKey, JSON.stringify(files));
      return kept;
    },
  };
}

const digests = new WeakMap<Repo, Map<string, string | Skip>>();

function contentOf(repo: Repo, path: string): string | Skip {
  const known = remember(digests, repo, () => new Map<string, string | Skip>());
  return remember(known, path, () => orRefusal(() => digest(repo.bytes(path))));
}

function answersTo(repo: Repo, { read, listed, probed }: Inputs): unknown {
  return [
    [...read, ...probed].map((path) => orRefusal(() => [repo.kindOf(path), repo.realPath(path)])),
    Array.from(listed, (dir) => orRefusal(() => repo.list(dir))),
  ];
}

function orRefusal<T>(ask: () => T): T | Skip {
  try {
    return ask();
  } catch (error) {
    return skipFor(error);
  }
}
