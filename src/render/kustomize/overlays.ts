import { posix } from "node:path";
import { listFiles } from "../../repo/files.ts";
import type { Repo } from "../../repo/repo.ts";
import type { KustomizeSource } from "../bundle.ts";
import { type Closure, closureOf } from "./closure.ts";
import { isKustomizationFile } from "./kustomization.ts";
import { isComponent } from "./layer.ts";

/** No step gives their flags, so each gets the ones that it needs. */
export function topLevelOverlays(repo: Repo): KustomizeSource[] {
  const files = listFiles(repo).files.filter(isKustomizationFile);
  const closures = [...new Set(files.map((file) => posix.dirname(file)))].map((dir) =>
    closureOf(repo, { kind: "kustomize", dir }),
  );
  // A folder of transformers is no layer, but its kustomization is an input.
  const included = new Set(
    closures.flatMap(({ root, layers }) => [
      ...root.children.filter(({ dir }) => !leadsBack(root.kustomization.dir, dir, layers)).map(({ dir }) => dir),
      ...root.inputs
        .filter(isKustomizationFile)
        .map((path) => posix.dirname(path))
        .filter((dir) => dir !== root.kustomization.dir),
    ]),
  );
  return closures
    .filter(({ root: { kustomization } }) => !included.has(kustomization.dir) && !isComponent(kustomization))
    .filter(({ root }) => !String(root.kustomization.value.apiVersion).startsWith("kustomize.toolkit.fluxcd.io"))
    .map(({ root, layers }) => {
      const all = [...layers.values()];
      return {
        kind: "kustomize",
        dir: root.kustomization.dir,
        ...(all.some(({ outsideRoot }) => outsideRoot) && { loadRestrictionsNone: true }),
        ...(all.some(({ usesHelm }) => usesHelm) && { enableHelm: true }),
      };
    });
}

/** The members of a cycle all count as top-level, or none of them would be checked. */
function leadsBack(root: string, dir: string, layers: Closure["layers"]): boolean {
  const reached = new Set([dir]);
  for (const next of reached) for (const child of layers.get(next)?.children ?? []) reached.add(child.dir);
  return reached.has(root);
}
