import { groupOf, type KubeObject, nameOf } from "../../kube/object.ts";
import { listAt, stringAt } from "../../repo/data.ts";

export const KUSTOMIZE_GROUP = "kustomize.toolkit.fluxcd.io";

const ROLES = {
  [`${KUSTOMIZE_GROUP}/Kustomization`]: "kustomization",
  "helm.toolkit.fluxcd.io/HelmRelease": "helm-release",
  "fluxcd.controlplane.io/FluxInstance": "flux-instance",
  "argoproj.io/Application": "application",
  "argoproj.io/ApplicationSet": "application-set",
} as const;

export type Role = (typeof ROLES)[keyof typeof ROLES];

/** Set for an object that has a controller apply more. */
export function roleOf(object: KubeObject): Role | undefined {
  return (ROLES as Record<string, Role>)[`${groupOf(object)}/${object.kind}`];
}

export function isArgoCd(object: KubeObject): boolean {
  return groupOf(object) === "argoproj.io";
}

/** The names under which a cluster's objects can be found: an ArtifactGenerator answers for its artifacts. */
export function namesOf(object: KubeObject): string[] {
  if (object.kind !== "ArtifactGenerator") return [`${object.kind}/${nameOf(object)}`];
  return listAt(object, "spec", "artifacts").map((artifact) => `ExternalArtifact/${stringAt(artifact, "name")}`);
}

const FLUX_OBJECT =
  /apiVersion"?: *["']?(kustomize\.toolkit|helm\.toolkit|source\.\w+|fluxcd)\.(fluxcd|controlplane)\.io\//;
const ARGO_OBJECT = /kind"?: *["']?Application(Set)?\b/;

/** A test of the raw text, so that files without a Flux or Argo CD object are never parsed or rendered. */
export function mayDeclare(content: string | Buffer): boolean {
  return (
    (content.includes("fluxcd.") && FLUX_OBJECT.test(content.toString())) ||
    (content.includes("argoproj.io/v1alpha1") && ARGO_OBJECT.test(content.toString()))
  );
}

/** False for a text whose only such objects are HelmReleases of charts in registries, and their sources. */
export function mayLeadToFolder(text: string): boolean {
  return /kustomize\.toolkit\.fluxcd\.io\/v\d|argoproj\.io\/v1alpha1|FluxInstance|GitRepository|ExternalArtifact|kind: *["']?HelmChart\b/.test(
    text,
  );
}
