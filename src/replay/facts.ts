import type { Crd } from "../kube/crd.ts";
import type { KubeObject, ObjectRef } from "../kube/object.ts";
import type { Supplier } from "../kube/suppliers/supplier.ts";
import type { Plan, Step, StepOf } from "../plan/plan.ts";
import type { Bundle, Manifest, Renderer } from "../render/bundle.ts";
import type { Config } from "../repo/config.ts";
import type { Repo } from "../repo/repo.ts";
import type { Span } from "../repo/span.ts";

/** What holds for every run. */
export interface Setting {
  repo: Repo;
  config: Config;
  renderer: Renderer;
  /** From the flag or the configuration. */
  kubernetesVersion?: string;
  catalog: Catalog;
}

/** All that a rule may look at. */
export interface Facts extends Setting {
  plans: readonly Plan[];
  /** One for each cluster of each plan. A bundle that no step applies has an `implied` plan. */
  runs: readonly Run[];
  /** Each distinct bundle, once. */
  bundles: readonly Bundle[];
}

/** One plan, replayed on a model of one cluster. */
export interface Run {
  plan: Plan;
  steps: readonly Step[];
  /** The step that makes the cluster. Without it, the cluster may hold anything. */
  creation?: StepOf<"create-cluster">;
  /** Absence can be proved: the plan creates the cluster, or the configuration lists all that it holds. */
  startIsSeen: boolean;
  applies: readonly AppliedBundle[];
  /** Every object, in the order sent. */
  placed: readonly Placed[];
  /** What reaches the cluster without being seen. */
  blindSpots: readonly BlindSpot[];
  /** Wherever in the run this object is applied. A namespace that is absent or unknown on either side matches any. */
  find(ref: ObjectRef): readonly Placed[];
  ofKind(group: string, kind: string): readonly Placed[];
  /** Wherever in the run the CRD of this kind is applied. */
  crdsFor(group: string, kind: string): readonly PlacedCrd[];
  order(a: Step, b: Step): Order;
}

/** Of the first step against the second. `exclusive` steps never both run. */
export type Order = "before" | "after" | "same" | "parallel" | "exclusive";

export interface AppliedBundle {
  step: StepOf<"apply">;
  bundle: Bundle;
}

/** One object, as one step sends it. */
export interface Placed extends AppliedBundle {
  manifest: Manifest;
  object: KubeObject;
  /** With the namespace that it lands in, where that is known. */
  ref: ObjectRef;
  /** Which of the applier's stages, and where in the whole step. */
  stage: number;
  position: number;
}

export interface PlacedCrd extends Placed {
  crd: Crd;
}

export interface BlindSpot {
  step: Step;
  span: Span;
  reason: string;
  /** The only API groups that it can install, with UNKNOWN for any that is not well known. Absent if it could be anything. */
  groups?: readonly string[];
  /** The supplier table knows it, so `groups` is what it does install. */
  supplier?: Supplier;
  address?: string;
  /** A controller installs it some time after the step ends. */
  byController?: boolean;
  /** The only namespaces that it puts objects in, or creates. Absent if it could be any. */
  namespaces?: readonly string[];
}

/** What the repository's files hold anywhere, applied or not. It reads files on demand and renders nothing. */
export interface Catalog {
  /** The CRDs of this kind in the configured folders, then in the rest of the repository. */
  crdsOf(group: string, kind: string): readonly CatalogCrd[];
  /** The configuration says that every cluster has this group. */
  declares(group: string): boolean;
  supplies(group: string): GroupSupply;
  /** Some other file names this object in a way that may create it. */
  mayCreate(ref: ObjectRef): boolean;
  /** A kustomization lists this folder in a comment, as an option that is turned off. */
  isCommentedOut(dir: string): boolean;
  /** Manifests or scripts plainly target OpenShift. */
  targetsOpenShift(): boolean;
}

/**
 * `beforehand`: the configuration declares the group, or a script, helmfile or Terraform file installs it.
 * `somewhere`: a CRD, chart, URL or OLM package among the manifests supplies it.
 * `perhaps`: an operator that the supplier table does not know may.
 */
export type GroupSupply = "beforehand" | "somewhere" | "perhaps" | "nowhere";

export interface CatalogCrd {
  crd: Crd;
  manifest: Manifest;
}
