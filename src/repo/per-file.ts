import { remember } from "./collections.ts";
import { familyOf, type Repo } from "./repo.ts";

/** For work that a file's path and text decide. It is done once, for all revisions that agree on those. Throws InputError. */
export function perFile<T>(compute: (text: string, path: string, repo: Repo) => T): (repo: Repo, path: string) => T {
  const families = new WeakMap<object, Map<string, { text: string; value: T }[]>>();
  return (repo, path) => {
    const text = repo.text(path);
    const files = remember(families, familyOf(repo), () => new Map<string, { text: string; value: T }[]>());
    const versions = remember(files, path, () => []);
    const known = versions.find((version) => version.text === text);
    if (known) return known.value;
    const value = compute(text, path, repo);
    versions.push({ text, value });
    return value;
  };
}
