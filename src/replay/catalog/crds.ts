import { posix } from "node:path";
import { crdOf } from "../../kube/crd.ts";
import type { Manifest } from "../../render/bundle.ts";
import { withoutSchemas } from "../../render/crd-schemas.ts";
import { splitDocuments } from "../../render/parse.ts";
import { readObjects } from "../../render/read-objects.ts";
import { groupBy, memoised, once, remember, uniqueBy } from "../../repo/collections.ts";
import { FatalError } from "../../repo/errors.ts";
import type { Repo } from "../../repo/repo.ts";
import { type MappedText, mapFile } from "../../repo/span.ts";
import type { CatalogCrd } from "../facts.ts";
import { deployTexts, type FileText } from "./texts.ts";

interface CrdIndex {
  of(group: string, kind: string): CatalogCrd[];
  /** Also through a chart's template or a kubebuilder project, which `of` cannot parse. */
  defines(group: string): boolean;
  isConfigured(group: string): boolean;
}

/** Finds the files by their text, and parses only those of a kind that is asked for. */
export function crdIndex(repo: Repo, folders: readonly string[], texts: () => FileText[]): CrdIndex {
  const configured = once(() =>
    filesByGroup(
      deployTexts(
        repo,
        folders.flatMap((folder) => configuredFiles(repo, folder)),
      ),
    ),
  );
  const elsewhere = once(() => filesByGroup(texts()));
  const byKind = new Map<string, CatalogCrd[]>();
  return {
    of: (group, kind) =>
      remember(byKind, `${group}/${kind}`, () => {
        const files = [...(configured().get(group) ?? []), ...(elsewhere().get(group) ?? [])];
        return uniqueBy(files, ({ path }) => path)
          .flatMap((file) => crdsIn(repo, file, kind))
          .filter(({ crd }) => crd.group === group && crd.kind === kind);
      }),
    defines: (group) => elsewhere().has(group) || texts().some((file) => isProjectOf(file, group)),
    isConfigured: (group) => configured().has(group),
  };
}

function filesByGroup(files: readonly FileText[]): Map<string, FileText[]> {
  const found = files.flatMap((file) => groupsDefinedIn(file).map((group) => ({ group, ...file })));
  return groupBy(found, ({ group }) => group);
}

export const groupsDefinedIn = memoised(({ path, text }: FileText): string[] => {
  if (
    path.endsWith(".md") ||
    !/kind"?: *["']?(?:CustomResourceDefinition|CompositeResourceDefinition|APIService)\b/.test(text)
  )
    return [];
  // A `group` key at the depth of a CRD's spec; deeper ones belong to its schema.
  return [
    ...new Set(
      Array.from(
        text.matchAll(/group(?<=^ {1,8}"?group)"?: *["']?([a-z\d][a-z\d.-]*)/gm),
        ([, group]) => group as string,
      ),
    ),
  ].filter((group) => !path.toLowerCase().includes("kustomiz") && group !== "apiextensions.k8s.io");
});

function isProjectOf({ path, text }: FileText, group: string): boolean {
  const domain = posix.basename(path) === "PROJECT" ? /^domain: *(\S+)/m.exec(text)?.[1] : undefined;
  const own = Array.from(domain ? text.matchAll(/^ +group: *(\S+)/gm) : [], ([, name]) => `${name}.${domain}`);
  return own.includes(group);
}

/** Documents that do not name the kind are left unparsed. */
function crdsIn(repo: Repo, { path, text }: FileText, kind: string): CatalogCrd[] {
  const namesKind = (part: string): boolean => ["", '"', "'"].some((quote) => part.includes(`: ${quote}${kind}`));
  return (namesKind(text) ? splitDocuments(mapFile(path, text)) : [])
    .filter((document) => namesKind(document.text))
    .flatMap((document) => crdsInDocument(repo, path, document));
}

/** The schemas, which are nearly all of the text, are parsed only for whoever asks for the object. */
function crdsInDocument(repo: Repo, file: string, document: MappedText): CatalogCrd[] {
  const whole = once(() => readObjects(repo, document, file).manifests);
  const outlines = readObjects(repo, { ...document, text: withoutSchemas(document.text, false) }, file).manifests;
  return outlines.flatMap((outline, index) => {
    const crd = crdOf(outline.object);
    const manifest = {
      file,
      get object() {
        return (whole()[index] ?? outline).object;
      },
      locate: (path, part) => whole()[index]?.locate(path, part) ?? document.spanAt(0, 0),
    } satisfies Manifest;
    return crd ? [{ crd, manifest }] : [];
  });
}

function configuredFiles(repo: Repo, path: string): string[] {
  const kind = repo.kindOf(path);
  if (kind === "file") return [posix.normalize(path)];
  if (kind !== "directory") {
    throw new FatalError(
      `the configuration lists ${path} under cluster.crds, but it is not in the repository. Correct the path.`,
    );
  }
  return repo.list(path).flatMap((name) => {
    const child = posix.join(path, name);
    const isPlainFolder =
      repo.kindOf(child) === "directory" && repo.realPath(child) === posix.join(repo.realPath(path) ?? "", name);
    return isPlainFolder || (repo.kindOf(child) === "file" && /\.(ya?ml|json)$/.test(name))
      ? configuredFiles(repo, child)
      : [];
  });
}
