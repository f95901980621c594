import type { KubeObject, ObjectRef } from "../../kube/object.ts";
import type { BundleSource, Manifest, Renderer } from "../../render/bundle.ts";
import type { Config } from "../../repo/config.ts";
import type { FieldPath } from "../../repo/data.ts";
import type { Repo } from "../../repo/repo.ts";
import type { Apply, Step } from "../plan.ts";
import type { Origins } from "./origins.ts";
import type { Scan } from "./scan.ts";

export interface GitOpsInput {
  repo: Repo;
  config: Config;
  renderer: Renderer;
  /** Asked of a source that leads to nothing but remote charts. If true, the plans lack the steps that install those. */
  passesOver?(source: BundleSource): boolean;
}

export interface Context extends GitOpsInput {
  scan: Scan;
  origins: Origins;
}

/** A Kustomization, HelmRelease or Application that has reached a cluster. */
export interface Declared {
  manifest: Manifest;
  ref: ObjectRef;
  /** The cluster that holds it. */
  home: string;
  parent?: Sync;
  /** The script's step that it descends from. */
  start?: Step;
  underClusterRoot: boolean;
  /** An ApplicationSet makes it only if such a cluster is registered. Names that cluster. */
  ifCluster?: string;
}

/** What its controller does about it. */
export interface Work extends Pick<Apply, "applier" | "sources" | "namespace" | "createsNamespace" | "waits"> {
  /** Set where it deploys to another cluster than its own. */
  cluster?: string;
  /** The field that names a path which this repository does not have. */
  missingPath?: FieldPath;
}

export interface Sync extends Declared {
  work: Work;
}

/** What a reader may ask while it reads one declared object. */
export interface Scope extends Context {
  /** An object on the same cluster. After a miss, the reader is asked again when more has been rendered. */
  find(kind: string, name: string, namespace: string | undefined): KubeObject | undefined;
}

export function unknownSource({ manifest }: Declared, reason: string): BundleSource {
  return { kind: "unknown", reason, span: manifest.locate(["metadata", "name"], "key") };
}

/** The address has the repository and then the chart or path, without any credentials. */
export function remoteSource({ manifest }: Declared, repository: string, part = ""): BundleSource {
  const base = repository.replace(/\/\/[^/]*@/, "//").replace(/\/$/, "");
  const address = [base, part.replace(/^\.?\/|^\.$/, "")].filter(Boolean).join("/");
  return { kind: "remote", address, span: manifest.locate(["metadata", "name"], "key") };
}
