import { posix } from "node:path";
import { groupOf } from "../kube/object.ts";
import { skipFor } from "../repo/errors.ts";
import type { Repo } from "../repo/repo.ts";
import { startOf } from "../repo/span.ts";
import { isKnown } from "../repo/unknown.ts";
import { excuseFor, isGenerated, missingFailure } from "./absence.ts";
import type { Contents, FilesSource, Gap, InlineSource, RenderFailure, SourceContext } from "./bundle.ts";
import { LimitError } from "./limits.ts";
import { type Reading, readFile, readObjects } from "./read-objects.ts";

export const MANIFEST_FILE = /\.(?:ya?ml|json)$/;

interface Expansion {
  /** In the order that kubectl reads them. */
  files: string[];
  folders: string[];
  absent: string[];
}

export function expandPaths(repo: Repo, { paths, recursive }: FilesSource): Expansion {
  const found: Expansion = { files: [], folders: [], absent: [] };
  const walk = (dir: string): void => {
    found.folders.push(dir);
    for (const name of repo.list(dir)) {
      const path = posix.join(dir, name);
      const kind = repo.kindOf(path);
      if (kind !== "directory") {
        if (MANIFEST_FILE.test(name)) found[kind === "file" ? "files" : "absent"].push(path);
      } else if (recursive && repo.realPath(path) === posix.join(repo.realPath(dir) ?? dir, name)) walk(path);
    }
  };
  for (const path of paths) {
    const kind = repo.kindOf(path);
    if (kind === "directory") walk(path);
    else found[kind === "file" ? "files" : "absent"].push(path);
  }
  return found;
}

export function renderFiles(repo: Repo, source: FilesSource & SourceContext): Contents {
  const { files, absent } = expandPaths(repo, source);
  const gaps: Gap[] = [];
  const failures: RenderFailure[] = [];
  for (const path of absent) {
    const excuse = excuseFor(repo, path, source.generated);
    if (excuse) gaps.push({ span: startOf(path), reason: `${path} ${excuse}` });
    else failures.push(missingFailure(repo, path, startOf(path)));
  }
  const manifests = files.flatMap((path) => {
    try {
      const isRewritten = source.rewrite?.kind === "opaque" || isGenerated(path, source.generated);
      const contents = judge(readFile(repo, path, source.rewrite), isRewritten || isUnfilled(repo.text(path), source));
      gaps.push(...contents.gaps);
      if (contents.failure) failures.push(contents.failure);
      return contents.manifests;
    } catch (error) {
      gaps.push(skipFor(error));
      return [];
    }
  });
  const [first = "."] = source.paths;
  if (files.length + absent.length === 0) {
    const excuse = excuseFor(repo, first, source.generated);
    if (excuse) gaps.push({ span: startOf(first), reason: `${first} ${excuse}` });
    else if (source.paths.length === 1) {
      const help =
        "kubectl reads only the `.yaml`, `.yml` and `.json` files of a folder, and its subfolders only with `-R`";
      failures.push({ span: startOf(first), message: `\`${first}\` holds no manifest`, help });
    }
  }
  return { manifests, gaps, failure: failures[0] };
}

export function renderInline(repo: Repo, source: InlineSource & SourceContext): Contents {
  const { text, rewrite } = source;
  const isRewritten = rewrite?.kind === "opaque" || !isKnown(text.text) || isUnfilled(text.text, source);
  return judge(readObjects(repo, text, text.spanAt(0, 0).file, rewrite), isRewritten);
}

/** A variable whose value is not known may stand for any amount of YAML. */
function isUnfilled(text: string, { rewrite }: SourceContext): boolean {
  return rewrite?.kind === "variables" && text.includes("$");
}

/** If the text `isRewritten` before kubectl sees it, its faults prove nothing. */
function judge({ manifests, others, error }: Reading, isRewritten: boolean): Contents {
  const isKustomization = ({ object }: (typeof manifests)[number]): boolean =>
    groupOf(object) === "kustomize.config.k8s.io";
  const objects = manifests.filter((manifest) => !isKustomization(manifest));
  const kustomization = manifests.find(isKustomization);
  const [other] = others;
  const failure: RenderFailure | undefined =
    (error && { span: error.span, message: error.message, help: "fix the YAML here" }) ??
    (kustomization && {
      span: kustomization.locate(["kind"]),
      message: "a kustomization is sent as if it were an object",
      help: "apply its folder with `-k` instead of `-f`",
    }) ??
    (other && {
      span: other.span(),
      message: `this document has no ${other.lacks}`,
      help: "add what is missing, or keep the file out of what is applied",
    });
  if (!failure || !(isRewritten || error instanceof LimitError)) return { manifests: objects, gaps: [], failure };
  const reason = error instanceof LimitError ? error.message : "this text is not a manifest until a step fills it in";
  return { manifests: objects, gaps: [{ span: failure.span, reason }] };
}
