import { skipFor } from "../../repo/errors.ts";
import { listFiles } from "../../repo/files.ts";
import { perFile } from "../../repo/per-file.ts";
import type { Repo } from "../../repo/repo.ts";

export interface FileText {
  path: string;
  text: string;
}

const DEPLOY_FILE =
  /\.(?:ya?ml|gotmpl|tpl|tmpl|j2|sh|bash|mk|just|tf|tofu|libsonnet|jsonnet)$|(?:^|\/)(?:(?:GNU)?[mM]akefile|\.?[jJ]ustfile|Tiltfile|Kustomization|PROJECT|README\.md)$/;

/** The files whose text the catalog's answers depend on. */
export function isCatalogFile(path: string): boolean {
  return DEPLOY_FILE.test(path);
}

/** One object for each content, so that what is found in it can be remembered. */
const fileText = perFile((text, path): FileText => ({ path, text }));

/** A file that cannot be read is reported by whatever applies it. */
export function deployTexts(
  repo: Repo,
  paths: readonly string[] = listFiles(repo).files.filter(isCatalogFile),
): FileText[] {
  return paths.flatMap((path) => {
    try {
      return [fileText(repo, path)];
    } catch (error) {
      skipFor(error);
      return [];
    }
  });
}
