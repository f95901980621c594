import { at, listAt, stringAt } from "../repo/data.ts";
import { guessPlural } from "./builtin.ts";
import { is, type KubeObject } from "./object.ts";

export interface Crd {
  group: string;
  kind: string;
  plural: string;
  clusterScoped: boolean;
  versions: { name: string; served: boolean }[];
}

export function isCrd(object: KubeObject): boolean {
  return is(object, "apiextensions.k8s.io", "CustomResourceDefinition");
}

/** Undefined for any other object, and for a patch of a CRD. */
export function crdOf(object: KubeObject): Crd | undefined {
  if (!isCrd(object)) return undefined;
  const group = stringAt(object, "spec", "group");
  const kind = stringAt(object, "spec", "names", "kind");
  if (!group || !kind) return undefined;
  return {
    group,
    kind,
    plural: stringAt(object, "spec", "names", "plural") ?? guessPlural(kind),
    clusterScoped: at(object, "spec", "scope") === "Cluster",
    versions: listAt(object, "spec", "versions").map((version) => ({
      name: stringAt(version, "name") ?? "",
      served: at(version, "served") === true,
    })),
  };
}
