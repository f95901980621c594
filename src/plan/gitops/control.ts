import { hasSyncOption } from "../../kube/appliers/argocd.ts";
import { APPLIERS } from "../../kube/appliers/index.ts";
import type { KubeObject } from "../../kube/object.ts";
import type { Manifest } from "../../render/bundle.ts";
import { stringsAt } from "../../repo/data.ts";
import type { Step, StepOf } from "../plan.ts";

/** What a step of Flux or Argo CD knows beyond a plain apply. */
export interface Control {
  /** The Kustomization, HelmRelease or Application, as it reaches the cluster. */
  manifest: Manifest;
  /** The cluster that holds that object. It is not the step's where one cluster deploys to another. */
  home: string;
  /** The id of the step that applies that object. */
  parent?: number;
  /** That step's controller reports ready only when this one does. */
  awaited: boolean;
  /** It descends from the root of a whole cluster, so all its siblings are in the plan. */
  underClusterRoot: boolean;
}

export type ControllerStep = StepOf<"apply"> & { control: Control };

export function isControllerStep(step: Step): step is ControllerStep {
  return "control" in step;
}

function syncOptionsOf(step: Step): string[] {
  return isControllerStep(step) ? stringsAt(step.control.manifest.object, "spec", "syncPolicy", "syncOptions") : [];
}

export function appliesServerSide(step: StepOf<"apply">, object: KubeObject): boolean {
  if (step.applier === "argocd") return hasSyncOption(object, syncOptionsOf(step), "ServerSideApply");
  return step.applier === "server-side" || step.applier === "flux";
}

/** Whether this step stores the object in the last-applied annotation. Argo CD decides that for each object. */
export function appliesClientSide(step: StepOf<"apply">, object: KubeObject): boolean {
  if (step.applier !== "argocd") return APPLIERS[step.applier].clientSide;
  return !["ServerSideApply", "Replace"].some((option) => hasSyncOption(object, syncOptionsOf(step), option));
}

/**
 * Argo CD dry-runs a whole Application before its first wave, and a kind that neither the cluster nor the Application
 * has fails all of it. This option says that the CRD comes later on purpose.
 */
export function skipsDryRun(step: StepOf<"apply">, object: KubeObject): boolean {
  return step.applier === "argocd" && hasSyncOption(object, syncOptionsOf(step), "SkipDryRunOnMissingResource");
}
