import { builtinKind, INITIAL_NAMESPACES } from "../kube/builtin.ts";
import { isMadeByKubernetes, type Need } from "../kube/needs.ts";
import type { ObjectRef } from "../kube/object.ts";
import { isOpenShiftNamespace, providedBy } from "../kube/platform.ts";
import { remember } from "../repo/collections.ts";
import type { ClusterConfig } from "../repo/config.ts";
import { isLiteral } from "../repo/unknown.ts";
import type { BlindSpot, Placed, Run, Setting } from "./facts.ts";
import { knownNamespace } from "./run.ts";

/** The object that a need points at, in the namespace where it must be. Undefined if a placeholder hides its name. */
export function targetOf({ ref }: Need, user: Placed): ObjectRef | undefined {
  if (!isLiteral(ref.name) || user.ref.namespace?.includes("{{")) return undefined;
  return builtinKind(ref.group, ref.kind)?.clusterScoped
    ? ref
    : { ...ref, namespace: ref.namespace ?? user.ref.namespace };
}

const DECLARED_UNDER: Readonly<Record<string, keyof ClusterConfig>> = {
  Namespace: "namespaces",
  Secret: "secrets",
  ConfigMap: "configMaps",
  ServiceAccount: "serviceAccounts",
};

/** The configuration key under which such an object can be declared. */
export function declarationKey(kind: string): string | undefined {
  return DECLARED_UNDER[kind];
}

/** Kubernetes, the tool that made the cluster, or the configuration provides it before any step. */
export function isThereAtStart({ config }: Setting, run: Run, ref: ObjectRef): boolean {
  const key = DECLARED_UNDER[ref.kind];
  const declared = key && config.cluster?.[key];
  const isDeclared = (entry: string): boolean =>
    entry === ref.name ||
    entry === `${ref.namespace}/${ref.name}` ||
    (ref.namespace === undefined && entry.endsWith(`/${ref.name}`));
  if (isMadeByKubernetes(ref) || (Array.isArray(declared) && declared.some(isDeclared))) return true;
  if (ref.kind !== "Namespace") return false;
  const isPlatforms = !run.startIsSeen && isOpenShiftNamespace(ref.name) && run.find(ref).length === 0;
  return isPlatforms || [...INITIAL_NAMESPACES, ...providedBy(run.creation?.provider).namespaces].includes(ref.name);
}

const renamable = new WeakMap<readonly Placed[], Placed[]>();

/** A rewrite or a placeholder in an object of this kind may give it any name. */
export function mayBeRenamed(run: Run, { group, kind }: ObjectRef, except?: Placed): boolean {
  const items = run.ofKind(group, kind);
  const vague = remember(renamable, items, () =>
    items.filter((item) => !isLiteral(item.ref.name) || isRewritten(item)),
  );
  return vague.some((item) => item !== except);
}

export function isRewritten({ bundle }: Pick<Placed, "bundle">): boolean {
  return bundle.source.rewrite?.kind === "opaque";
}

/** A filter on the way may keep it from the cluster. */
export function mayBeLeftOut({ bundle: { source } }: Pick<Placed, "bundle">): boolean {
  return source.rewrite?.kind === "opaque" && source.rewrite.filters === true;
}

/** A well-known chart makes objects in its release's namespace, and no namespace. */
export function mayHold({ step, supplier, namespaces }: BlindSpot, { kind, name, namespace }: ObjectRef): boolean {
  if (namespaces) {
    const home = kind === "Namespace" ? name : knownNamespace(namespace);
    return home === undefined ? namespaces.length > 0 : namespaces.includes(home);
  }
  if (!supplier || step.kind !== "apply" || step.applier !== "helm") return true;
  return (
    kind !== "Namespace" && (namespace === undefined || (knownNamespace(step.namespace) ?? namespace) === namespace)
  );
}
