import { isUtf8 } from "node:buffer";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy, remember } from "../repo/collections.ts";
import { FatalError } from "../repo/errors.ts";
import { type Repo, repoOver } from "../repo/repo.ts";
import { diskStore } from "../repo/store.ts";
import type { Finding, TextEdit } from "../rules/rule.ts";
import { comparePositions, withEdits } from "./edits.ts";

export interface FixResult {
  /** The findings whose fix was written. */
  applied: Finding[];
  /** Those whose fix was left out, and why. */
  left: { finding: Finding; reason: string }[];
  /** The files that changed. */
  files: string[];
}

/**
 * Writes each finding's fix, whole or not at all. `repo` is the one that was checked. It still holds the old text
 * afterwards, so open the folder again to check the result.
 */
export function applyFixes(repo: Repo, findings: readonly Finding[]): FixResult {
  const result: FixResult = { applied: [], left: [], files: [] };
  const now = repoOver(diskStore(repo.top), repo.top, repo.prefix);
  const accepted = new Map<string, TextEdit[]>();
  const refusals = new Map<string, string | undefined>();
  for (const finding of findings) {
    if (!finding.fix) continue;
    const edits = finding.fix.edits.map((edit) => ({ ...edit, file: repo.realPath(edit.file) ?? edit.file }));
    // Several findings often share one fix, such as a `set -e`.
    const fresh = edits.filter((edit) => !accepted.get(edit.file)?.some((other) => isSame(edit, other)));
    const clashes = fresh.some((edit) => accepted.get(edit.file)?.some((other) => overlaps(edit, other)));
    const reason =
      edits.map(({ file }) => remember(refusals, file, () => whyUnwritable(repo, now, file))).find(Boolean) ??
      (clashes ? "it overlaps another fix; run --fix again" : undefined);
    if (reason) {
      result.left.push({ finding, reason });
      continue;
    }
    for (const [file, inFile] of groupBy(fresh, ({ file }) => file)) remember(accepted, file, () => []).push(...inFile);
    result.applied.push(finding);
  }
  for (const [file, edits] of accepted) write(repo, file, edits);
  return { ...result, files: [...accepted.keys()] };
}

function whyUnwritable(repo: Repo, now: Repo, file: string): string | undefined {
  if (repo.kindOf(file) !== "file") return `${file} is not a file inside the repository`;
  const bytes = repo.bytes(file);
  if (!isUtf8(bytes)) return `${file} is not UTF-8`;
  const isUnchanged = now.realPath(file) === file && now.bytes(file).equals(bytes);
  return isUnchanged ? undefined : `${file} changed after it was checked`;
}

/** In place, which keeps the file's mode, owner and links. `file` has no symlink in it. */
function write(repo: Repo, file: string, edits: readonly TextEdit[]): void {
  const path = join(repo.top, repo.prefix, file);
  try {
    const text = readFileSync(path, "utf8");
    const bom = text.startsWith("\ufeff") ? "\ufeff" : "";
    writeFileSync(path, bom + withEdits(text.slice(bom.length), edits));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new FatalError(`Cannot write the fix to ${file} (${code}). Make the file writable, or fix it by hand.`);
  }
}

function isSame(a: TextEdit, b: TextEdit): boolean {
  return a.text === b.text && comparePositions(a.start, b.start) === 0 && comparePositions(a.end, b.end) === 0;
}

/** Two insertions at one point count too: either may make the other needless. */
function overlaps(a: TextEdit, b: TextEdit): boolean {
  if (comparePositions(a.start, b.start) === 0) return true;
  return comparePositions(a.start, b.end) < 0 && comparePositions(b.start, a.end) < 0;
}
