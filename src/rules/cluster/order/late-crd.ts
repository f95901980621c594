import { annotationsOf, showRef, versionOf } from "../../../kube/object.ts";
import { skipsDryRun } from "../../../plan/gitops/control.ts";
import { type CrdSupply, crdSupplyOf, customResourcesOf } from "../../../replay/crd-supply.ts";
import type { Placed, Run, Setting } from "../../../replay/facts.ts";
import { expectsFailure } from "../../../replay/timing.ts";
import { groupBy, uniqueBy } from "../../../repo/collections.ts";
import { appliedEvidence, clusterStartEvidence, doubtEvidence, stepEvidence } from "../../evidence.ts";
import type { Outcome, Unnamed } from "../../rule.ts";
import { consequenceOf, foldRaces, reorderAdvice, retriesOnPurpose } from "./consequence.ts";

type Late = Extract<CrdSupply, { state: "late" }>;

/** One finding for each pair of steps and API group: one edit puts all of those right. */
export function* lateCrds(setting: Setting, run: Run): Iterable<Outcome> {
  if (run.plan.entry.tool === "implied" && !isForKubectl(run)) return;
  const late = customResourcesOf(run).flatMap((user) => {
    const supply =
      expectsFailure(user.step) || skipsDryRun(user.step, user.object) ? undefined : crdSupplyOf(setting, run, user);
    return supply?.state === "late" &&
      !retriesOnPurpose(run, user, supply.timing) &&
      !isWrongVersion(supply, user) &&
      !isBootstrapped(setting, run, user)
      ? [{ user, supply }]
      : [];
  });
  const byProvider = groupBy(
    late,
    ({ user, supply }) => `${supply.provider.step.id} ${user.ref.group} ${supply.timing}`,
  );
  for (const group of byProvider.values()) {
    yield* foldRaces(
      uniqueBy(group, ({ user }) => user.step),
      group[0].supply.timing,
      ({ user, supply }) => lateCrd(run, user, supply),
    );
  }
}

/** GitOps repositories often install CRDs from a bootstrap script first, and have the controller take them over. */
function isBootstrapped({ catalog }: Setting, run: Run, { step, ref }: Placed): boolean {
  return !run.startIsSeen && step.owner !== undefined && catalog.supplies(ref.group) === "beforehand";
}

/** A bundle that no step applies can still show that it is meant for Argo CD, or for building an OLM bundle. */
function isForKubectl({ placed }: Run): boolean {
  return !placed.some(
    ({ object }) =>
      object.kind === "ClusterServiceVersion" ||
      Object.keys(annotationsOf(object)).some((name) => name.startsWith("argocd.argoproj.io/")),
  );
}

/** That is crd-version's finding. */
function isWrongVersion({ provider }: Late, { object }: Placed): boolean {
  return (
    "crd" in provider &&
    provider.crd.versions.length > 0 &&
    !provider.crd.versions.some(({ name, served }) => served && name === versionOf(object))
  );
}

function lateCrd(run: Run, user: Placed, { provider, timing, doubts }: Late): Unnamed {
  const { severity, outcome } = consequenceOf(run, user, provider.step, timing, doubts.length > 0);
  const isOneStep = provider.step === user.step;
  const when =
    timing === "race" ? "with nothing to order it after" : timing === "same-batch" ? "together with" : "before";
  const crdName = "crd" in provider ? provider.ref.name : undefined;
  return {
    severity,
    message: `${showRef(user.ref)} is applied ${when} its CRD, so ${outcome}`,
    span: user.manifest.locate(["kind"]),
    label:
      timing === "same-batch"
        ? "every kind is looked up before the CRD is created"
        : `needs ${crdName ?? `a CRD of ${user.ref.group}`}`,
    related: [
      ...clusterStartEvidence(run),
      ...appliedEvidence(run, user, isOneStep ? "both are applied here" : "applied here"),
      ...("crd" in provider ? [{ span: provider.manifest.locate(["metadata", "name"], "key"), label: "its CRD" }] : []),
      ...(isOneStep
        ? []
        : [stepEvidence(provider.step, `the CRD is installed here, ${timing === "race" ? "in parallel" : "later"}`)]),
      ...doubtEvidence(doubts),
    ],
    help: isOneStep ? splitAdvice(user, crdName) : reorderAdvice(user, provider.step, "the CRD", timing),
    key: `crd ${user.ref.group}`,
  };
}

function splitAdvice({ step }: Placed, crdName: string | undefined): string {
  if (step.applier === "helm")
    return "move the CRD from templates/ to the chart's crds/ folder, which Helm installs first";
  if (step.applier === "argocd")
    return "put it in a later wave than its operator, and annotate it:\nargocd.argoproj.io/sync-options: SkipDryRunOnMissingResource=true";
  if (step.applier === "cvo")
    return "give the CRD a file name that sorts first, or move the resource to a later run level";
  if (step.applier === "kubectl-create") return "put the CRD ahead of the resource";
  return `apply the CRD in an earlier step, and wait for it:\nkubectl wait --for=condition=Established --timeout=60s crd/${crdName}`;
}
